"""The engine that the fuzzer is handed."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from delvelog.domain.commands import Command
from delvelog.domain.entry import Entry
from delvelog.domain.rulebook import STANDARD
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State
from delvelog.replay.fuzz.rig import Setup
from delvelog.replay.replayer import Replay
from delvelog.sessions import snapshots
from delvelog.sessions.engine import Engine
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.session import Session, writer_of
from delvelog.stores.pages import hashed_entries
from delvelog.stores.store import Store
from delvelog.stores.urls import open_store


class MemoryRig:
    """A `Rig` on a store in memory. Its game is a new one, or goes on from a log."""

    def __init__(self, start: Setup | Replay) -> None:
        self._rulebook = STANDARD.extended(start.extensions)
        self._open()
        if isinstance(start, Setup):
            session = self._engine.start("trial", start.adventure, start.party, seed=start.seed, ruleset=start.ruleset)
        else:
            session = self._engine.import_log(start, "trial").session
        self._sit_at(session)

    @property
    def state(self) -> State:
        """Nobody else writes to its store, so a game that the session holds is up to date."""
        game = self._writer.memory.game
        return game.state if game else self._writer.read(None, lambda state: state)

    def execute(self, command: Command, *, as_player: bool) -> Receipt:
        return (self.seat if as_player else self.session).execute(command)

    def options(self, command_type: str | None, *, as_player: bool) -> tuple[Option, ...]:
        return (self.seat if as_player else self.session).options(command_type=command_type)

    def entries(self, start: int) -> Iterator[Entry]:
        return hashed_entries(self._writer.stream, start, None)

    def log(self) -> str:
        with TemporaryDirectory() as folder:
            self.session.export(path := Path(folder, "game.jsonl"))
            return path.read_text("utf-8")

    def reload(self) -> None:
        self._writer.forget()

    def cut(self, state: State) -> None:
        """The lines are copied unread, since an import would take as long as playing a tenth of them."""
        with self._engine:
            old, store = self._writer.stream, self._open()
            copy = store.create("trial", ((lines, {}) for lines in old.read(0, state.seq + 1)))
            snapshots.inherit(copy, old, state.seq + 1)
        self._sit_at(self._engine.session("trial"))
        self._writer.memory.resume(state)

    def close(self) -> None:
        self._engine.close()

    def _open(self) -> Store:
        """A new engine, on a new store."""
        store = open_store("memory://", None)
        self._engine = Engine(store, lambda: datetime(2000, 1, 1), False, 1, self._rulebook)
        return store

    def _sit_at(self, session: Session) -> None:
        self.session, self.seat, self._writer = session, session.player("player"), writer_of(session)
