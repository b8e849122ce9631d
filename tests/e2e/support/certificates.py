"""A throwaway certificate authority, made with the openssl program."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Pair:
    certificate: Path
    key: Path


def make_pair(folder, name, *options):
    pair = Pair(folder / f"{name}.crt", folder / f"{name}.key")
    subprocess.run(
        ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
         "ec_paramgen_curve:P-256", "-subj", f"/CN={name}", "-days", "2",
         "-out", pair.certificate, "-keyout", pair.key, *options], check=True, capture_output=True)
    return pair


class Authority:
    def __init__(self, folder, name):
        self.folder, self._pair = folder, make_pair(folder, name)
        self.certificate = self._pair.certificate

    def issue(self, name, hosts=None):
        """hosts is a subjectAltName value, such as "IP:127.0.0.1,DNS:api.invalid"."""
        return make_pair(
            self.folder, name, "-CA", self.certificate, "-CAkey", self._pair.key,
            "-addext", "basicConstraints=CA:FALSE",
            *(["-addext", f"subjectAltName={hosts}"] if hosts else []))
