"""Measures the browser on a pseudo-terminal. It only reads; any churn is the caller's."""

import fcntl
import os
import select
import statistics
import struct
import subprocess
import termios
import time
from pathlib import Path

PATIENCE = 120.0
KEYS = [b"j"] * 30 + [b"k"] * 30


class Screen:
    """The bytes that a running browser writes."""

    def __init__(self, terminal: int) -> None:
        self.terminal = terminal

    def read(self, timeout: float) -> bytes:
        ready, _, _ = select.select([self.terminal], [], [], timeout)
        return os.read(self.terminal, 1 << 20) if ready else b""

    def wait_for(self, phrase: bytes) -> None:
        deadline = time.monotonic() + PATIENCE
        seen = b""
        while phrase not in seen:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the browser never showed {phrase!r}")
            seen = seen[-len(phrase):] + self.read(1)

    def drain(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)

    def time_key(self, key: bytes) -> float:
        self.drain(0.05)
        started = time.monotonic()
        os.write(self.terminal, key)
        self.read(1)
        return (time.monotonic() - started) * 1000


def processor_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(process: int, field: str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


def measure(binary: Path, kubeconfig: Path, seconds: float = 10.0) -> dict[str, float]:
    """Figures for `browse -A` at 200x60, which is left alone for `seconds` once it has loaded.

    The cluster needs more than 30 namespaces with quotas, so that every key moves the cursor.
    """
    terminal, child_side = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 60, 200, 0, 0))
    screen = Screen(terminal)
    started = time.monotonic()
    process = subprocess.Popen(
        [str(binary), "browse", "-A", "--kubeconfig", str(kubeconfig)], stdin=child_side,
        stdout=child_side, start_new_session=True,
        env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
    os.close(child_side)
    try:
        screen.wait_for(b"kubectl quota")
        figures = {"first_frame_ms": (time.monotonic() - started) * 1000}
        screen.wait_for(b"live")
        figures["loaded_s"] = time.monotonic() - started
        os.write(terminal, b"g")
        keys = sorted(screen.time_key(key) for key in KEYS)
        figures.update(key_median_ms=statistics.median(keys), key_slowest_ms=keys[-1])
        screen.drain(1)
        figures["memory_before_mb"] = megabytes(process.pid, "VmRSS")
        before = processor_seconds(process.pid)
        screen.drain(seconds)
        figures["idle_cpu_percent"] = 100 * (processor_seconds(process.pid) - before) / seconds
        figures["memory_after_mb"] = megabytes(process.pid, "VmRSS")
        figures["memory_peak_mb"] = megabytes(process.pid, "VmHWM")
        return figures
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
