"""Loopback servers that stand between a client and a test cluster, to watch and to misbehave.

FaultProxy speaks HTTP/1.1 and can change any request or reply. Relay passes bytes on unread, so it
can break an HTTP/2 connection, or be the HTTP or SOCKS proxy that a client is told to use.
Whatever a client asks for, each connects only to the server that it was made with.
"""

import contextlib
import http.client
import http.server
import json
import select
import socket
import socketserver
import ssl
import struct
import threading
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit


class LoopbackServer(socketserver.ThreadingTCPServer):
    """A context manager. It serves TLS if given a `pair` of certificate and key."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, handler, pair):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.closing = threading.Event()
        self.tls = None
        if pair:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(pair.certificate, pair.key)
            self.tls.sni_callback = lambda peer, name, _: setattr(peer, "server_name", name)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Clients hang up and refuse certificates on purpose here.
        with contextlib.suppress(OSError), self.secure(request) as connection:
            super().finish_request(connection, client_address)

    def secure(self, connection):
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection


def reset_on_close(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: http.client.HTTPMessage
    body: bytes
    certificate_name: str
    server_name: str


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut_at: int = None  # how much of the body to send; negative for not even the headers
    ending: str = "close"  # what follows a cut: close, reset or stall
    states_length: bool = True


def status_reply(code, reason, message, **headers):
    status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code,
              "reason": reason, "message": message}
    return Reply(code, json.dumps(status).encode(), {"Content-Type": "application/json", **headers})


class ProxyHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def read_request(self):
        url = urlsplit(self.path)
        secure = isinstance(self.connection, ssl.SSLSocket)
        certificate = self.connection.getpeercert() if secure else None
        return Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers,
                       self.rfile.read(int(self.headers.get("Content-Length", 0))),
                       certificate["subject"][0][0][1] if certificate else None,
                       getattr(self.connection, "server_name", None))

    def write_reply(self, reply):
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if reply.states_length:
            self.send_header("Content-Length", len(reply.body))
        else:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply.body[:reply.cut_at])

    def do_GET(self):
        request = self.read_request()
        self.server.requests.append(request)
        reply = self.server.fault(request) or self.server.forward(request)
        if (reply.cut_at or 0) >= 0:
            self.write_reply(reply)
        if reply.cut_at is not None:
            self.close_connection = True
            if reply.ending == "reset":
                reset_on_close(self.connection)
            elif reply.ending == "stall":
                self.server.closing.wait()

    do_POST = do_PATCH = do_GET


class FaultProxy(LoopbackServer):
    """Records `requests`, and forwards them as the administrator, whoever the client says it is.

    Set `fault` to a function of a Request, which may change it, and may return a Reply to send in
    place of the cluster's.
    """

    def __init__(self, cluster, pair=None, client_authority=None, prefix=""):
        super().__init__(ProxyHandler, pair)
        self.cluster, self.prefix = cluster, prefix
        self.url = f"{'https' if pair else 'http'}://127.0.0.1:{self.port}{prefix}"
        self.requests = []
        self.fault = lambda request: None
        self._upstream_tls = ssl.create_default_context(cafile=cluster.authority)
        if client_authority:
            self.tls.load_verify_locations(client_authority)
            self.tls.verify_mode = ssl.CERT_OPTIONAL

    def forward(self, request):
        if not request.path.startswith(self.prefix + "/"):
            return Reply(404, b"outside the prefix")
        headers = {name: request.headers[name] for name in
                   ("Accept", "Accept-Encoding", "Content-Type") if name in request.headers}
        headers["Authorization"] = f"Bearer {self.cluster.tokens['admin']}"
        target = f"{request.path.removeprefix(self.prefix)}?{urlencode(request.query)}"
        upstream = http.client.HTTPSConnection(urlsplit(self.cluster.server).netloc,
                                               context=self._upstream_tls)
        with contextlib.closing(upstream):
            upstream.request(request.method, target, request.body, headers)
            response = upstream.getresponse()
            kept = ("Content-Type", "Content-Encoding", "Retry-After", "Warning")
            return Reply(response.status, response.read(),
                         {name: value for name, value in response.getheaders() if name in kept})


class RelayHandler(socketserver.StreamRequestHandler):
    rbufsize = 0  # What follows a proxy's greeting must stay in the socket.

    def greet_http(self):
        line = self.rfile.readline()
        if not line:
            raise ConnectionAbortedError
        target = line.split()[1].decode()
        login = http.client.parse_headers(self.rfile)["Proxy-Authorization"]
        self.wfile.write(f"HTTP/1.1 {self.server.tunnel_status} Tunnel\r\n\r\n".encode())
        return target, login

    def greet_socks(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        is_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0]).decode() if is_name else \
            socket.inet_ntoa(self.rfile.read(4))
        port, = struct.unpack("!H", self.rfile.read(2))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return f"{host}:{port}", None

    def pass_bytes(self, upstream, allowance):
        """Returns True once `allowance` bytes have gone to the client, and False at a close."""
        while allowance > 0:
            source = select.select([self.connection, upstream], [], [])[0][0]
            data = source.recv(min(allowance, 65536) if source is upstream else 65536)
            if not data:
                return False
            (self.connection if source is upstream else upstream).sendall(data)
            allowance -= len(data) if source is upstream else 0
        return True

    def handle(self):
        relay = self.server
        greet = self.greet_socks if relay.protocol == "socks5" else self.greet_http
        relay.connections.append(relay.protocol and greet())
        allowance = relay.cuts.pop(0) if relay.cuts else float("inf")
        with socket.create_connection(("127.0.0.1", relay.upstream_port)) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.pass_bytes(upstream, allowance):
                reset_on_close(self.connection)
                if relay.stalls:
                    relay.closing.wait()


class Relay(LoopbackServer):
    """`connections` has an item for each: a proxy's (target, login), else None.

    Each connection in turn takes a number from `cuts`, and is reset, or `stalls`, after that many
    bytes from the server.
    """

    def __init__(self, upstream_url, protocol=None, cuts=(), stalls=False, tunnel_status=200,
                 pair=None):
        super().__init__(RelayHandler, pair)
        self.upstream_port, self.protocol = urlsplit(upstream_url).port, protocol
        self.cuts, self.stalls, self.tunnel_status = list(cuts), stalls, tunnel_status
        self.url = f"{protocol or 'https'}://127.0.0.1:{self.port}"
        self.connections = []
