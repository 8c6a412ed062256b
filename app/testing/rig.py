"""The engine that the fuzzer is handed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from delvelog.domain.commands import Command
from delvelog.domain.entry import Entry
from delvelog.domain.rulebook import Extending
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State
from delvelog.replay.fuzz.rig import Setup
from delvelog.replay.replayer import Replay, rebuild
from delvelog.sessions import engine
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.session import Session, writer_of
from delvelog.stores.pages import hashed_entries


class MemoryRig:
    """A `Rig` on a store in memory. Its game is a new one, or goes on from a log."""

    def __init__(self, start: Setup | Replay) -> None:
        self._extensions: Sequence[Extending] = start.extensions
        self._engine = self._new_engine()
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

    def cut(self, seq: int) -> None:
        with self._engine:
            self._engine = self._new_engine()
            self._sit_at(self._engine.import_log(rebuild(self.session, seq), "trial").session)

    def close(self) -> None:
        self._engine.close()

    def _new_engine(self) -> engine.Engine:
        return engine.open("memory://", clock=lambda: datetime(2000, 1, 1), extensions=self._extensions)

    def _sit_at(self, session: Session) -> None:
        self.session, self.seat, self._writer = session, session.player("player"), writer_of(session)
