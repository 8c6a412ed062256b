import time
from threading import Thread


class Listener:
    """Keeps what a follower yields, and the error that ends it, in a thread of its own."""

    def __init__(self, items):
        self.heard, self.error = [], None
        self.thread = Thread(target=self._listen, args=[items], daemon=True)
        self.thread.start()

    def _listen(self, items):
        try:
            for item in items:
                self.heard.append(item)
        except Exception as error:
            self.error = error

    def until(self, is_done):
        deadline = time.monotonic() + 60
        while not is_done(self.heard):
            assert self.thread.is_alive() or is_done(self.heard), repr(self.error)
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return self.heard

    def first(self, count):
        return self.until(lambda heard: len(heard) >= count)

    def ending(self):
        self.thread.join(60)
        assert not self.thread.is_alive()
        return self.error
