"""A loopback relay to the test's own PostgreSQL, which counts round trips, and can lose a COMMIT or its reply."""

import socket
from contextlib import suppress
from threading import Thread

COMMITTED = b"C\x00\x00\x00\x0bCOMMIT\x00"  # the server's CommandComplete


class Relay:
    def __init__(self, server_port):
        self.server_port = server_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.replies_to_drop = 0
        self.commits_to_drop = 0
        # A write is cut off before its COMMIT, as if its sender had frozen.
        self.tails_to_hold = 0
        self.on_drop = lambda: None
        # How often a client has spoken after the server did.
        self.round_trips, self._client_spoke_last = 0, False
        Thread(target=self._accept, daemon=True).start()

    def url(self, postgres, schema):
        return postgres.url(schema, port=self.port) + "&sslmode=disable"

    def close(self):
        _hang_up(self.listener)
        self.listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self.server_port)) as server:
            upstream = Thread(target=self._pump, args=[client, server, b"COMMIT", "commits_to_drop"], daemon=True)
            upstream.start()
            self._pump(server, client, COMMITTED, "replies_to_drop")
            upstream.join()

    def _pump(self, source, sink, sign, counter):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                is_client = counter == "commits_to_drop"
                if is_client and not self._client_spoke_last:
                    self.round_trips += 1
                self._client_spoke_last = is_client
                if sign in data and getattr(self, counter):
                    setattr(self, counter, getattr(self, counter) - 1)
                    _hang_up(sink if counter == "commits_to_drop" else source)
                    self.on_drop()
                    break
                if is_client and self.tails_to_hold and b"COMMIT" in data:
                    self.tails_to_hold -= 1
                    data = data[: data.index(b"COMMIT") - 6]
                sink.sendall(data)
        _hang_up(source)
        _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
