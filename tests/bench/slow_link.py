"""A loopback TCP relay with the delay and the bandwidth of a distant cluster."""

import contextlib
import queue
import socket
import threading
import time


def carry(source, target, delay, bytes_per_second, sizes):
    in_flight = queue.SimpleQueue()

    def deliver():
        with contextlib.suppress(OSError):
            while True:
                due, data = in_flight.get()
                time.sleep(max(0, due - time.monotonic()))
                if not data:
                    return target.shutdown(socket.SHUT_WR)
                target.sendall(data)

    threading.Thread(target=deliver, daemon=True).start()
    link_free, data = 0, True
    while data:
        try:
            data = source.recv(65536)
        except OSError:
            data = b""
        sizes.append(len(data))
        link_free = max(link_free, time.monotonic()) + len(data) / bytes_per_second
        in_flight.put((link_free + delay, data))


@contextlib.contextmanager
def relay(port, round_trip=0.0, megabits=float("inf")):
    """Gives the URL at which that port is now reached, and the sizes of what was carried."""
    sizes = []

    def accept(listener):
        with contextlib.suppress(OSError):
            while True:
                client, _ = listener.accept()
                time.sleep(round_trip)  # TCP's own handshake
                server = socket.create_connection(("127.0.0.1", port))
                for ends in [(client, server), (server, client)]:
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=carry, daemon=True,
                                     args=(*ends, round_trip / 2, megabits * 125000, sizes)).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        yield f"https://127.0.0.1:{listener.getsockname()[1]}", sizes
