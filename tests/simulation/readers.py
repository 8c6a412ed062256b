"""Readers of a simulated store. Each must have exactly what the store holds, or be told that it went back."""

import time

import delvelog
from tests.following.listeners import Listener


def is_told(error):
    return isinstance(error, delvelog.StoreError) and "went back" in str(error)


def marks(items, names):
    """By session, the hashes in the order in which they came."""
    found = {}
    for item in items:
        if item.session in names:
            found.setdefault(item.session, []).append(item.entry.hash)
    return found


class Reader:
    def __init__(self):
        # Whether the store has gone back since this reader began.
        self.may_be_told = False
        # The sessions that it is not held to.
        self.excused = set()

    def went_back(self, revived):
        self.may_be_told = True

    def is_exact(self, items, logs):
        """What it has of a deleted session doesn't count, but all that it has of a lost one does."""
        names = (logs.live.keys() | {item.session for item in items}) - logs.deleted - self.excused
        return marks(items, names) == {name: logs.live[name] for name in names & logs.live.keys()}


class Resumer(Reader):
    """It saves its position, and reads on from there through its `home` engine, or else through any."""

    def __init__(self, home=None, reminders=0):
        super().__init__()
        self.home, self.items = home, []
        # An engine that gave a position before a session came back tells of that once, to whoever next brings it.
        self.reminders = reminders

    def went_back(self, revived):
        """Only the engine that gave a position knows that it passed over a session: the number is the same anyway."""
        super().went_back(revived)
        self.reminders += len(revived) * (1 if self.home else 3)
        if not self.home:
            self.excused |= revived

    def poll(self, engine):
        try:
            self.items += (self.home or engine).feed(self.items[-1].position if self.items else None)
        except delvelog.StoreError as error:
            is_reminder = "before a deletion" in str(error) and self.reminders > 0
            assert is_told(error) and (self.may_be_told or is_reminder), f"a saved position was refused: {error}"
            self.__init__(self.home, self.reminders - is_reminder)
            self.poll(engine)

    def check(self, engine, logs):
        self.poll(engine)
        assert self.is_exact(self.items, logs), "a reader that resumed from a saved position is wrong, and was not told"


class Follower(Reader):
    """Of the feed, or of one session."""

    def __init__(self, engine, name=None):
        super().__init__()
        self.engine, self.name = engine, name
        self.listener = Listener(engine.session(name).follow() if name else engine.follow())

    def check(self, logs, patience):
        """Whether it is still following."""
        deadline = time.monotonic() + patience
        while self.listener.thread.is_alive():
            heard = list(self.listener.heard)
            if [each.hash for each in heard] == logs.live.get(self.name) if self.name else self.is_exact(heard, logs):
                return True
            assert time.monotonic() < deadline, f"a follower is wrong or stalled: {self._account(heard, logs)}"
            time.sleep(0.005)
        error = self.listener.error
        is_gone = isinstance(error, delvelog.SessionNotFoundError) and (self.may_be_told or self.name in logs.deleted)
        assert is_gone or (is_told(error) and self.may_be_told), f"a follower failed: {error!r}"
        return False

    def _account(self, heard, logs):
        """The seqs that it has, and the length of each log."""
        seqs = [each.seq if self.name else f"{each.session}:{each.entry.seq}" for each in heard]
        return self.name, seqs, {name: len(hashes) for name, hashes in logs.live.items()}, logs.deleted
