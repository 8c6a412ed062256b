"""A proxy on loopback that puts a server some milliseconds away: `python -m benchmarks.distance PORT SECONDS`."""

import asyncio
import selectors
import subprocess
import sys
from collections import deque
from contextlib import contextmanager


class End(asyncio.Protocol):
    """Hands what it receives to its other end, after a delay and in order."""

    def __init__(self, delay, other=None):
        self.delay, self.other, self.on_the_way = delay, other, deque()

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.on_the_way.append(data)
        asyncio.get_running_loop().call_later(self.delay, self.arrive)

    def connection_lost(self, error):
        self.data_received(None)

    def arrive(self):
        data = self.on_the_way.popleft()
        if data is None:
            self.other.transport.close()
        elif not self.other.transport.is_closing():
            self.other.transport.write(data)


class ClientEnd(End):
    def __init__(self, delay, port):
        super().__init__(delay)
        self.port = port

    def connection_made(self, transport):
        super().connection_made(transport)
        transport.pause_reading()
        self.connecting = asyncio.create_task(self.connect())

    async def connect(self):
        loop = asyncio.get_running_loop()
        _, self.other = await loop.create_connection(lambda: End(self.delay, self), "127.0.0.1", self.port)
        self.transport.resume_reading()


async def serve(port, round_trip):
    server = await asyncio.get_running_loop().create_server(lambda: ClientEnd(round_trip / 2, port), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def away(port, round_trip):
    """The port at which the server is that many seconds away, there and back."""
    command = [sys.executable, "-m", "benchmarks.distance", str(port), str(round_trip)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as proxy:
        try:
            yield int(proxy.stdout.readline())
        finally:
            proxy.kill()


if __name__ == "__main__":
    # `epoll` rounds every wait up to a whole millisecond.
    asyncio.SelectorEventLoop(selectors.SelectSelector()).run_until_complete(
        serve(int(sys.argv[1]), float(sys.argv[2]))
    )
