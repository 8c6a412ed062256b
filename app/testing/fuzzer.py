"""The fuzzer's public face: it reads the documents, and supplies the engine."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from datetime import datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import Command
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State
from delvelog.importers.documents import load_adventure, load_party
from delvelog.replay import rebuild
from delvelog.replay.fuzz.fuzzer import FuzzReport, Plan, hunt
from delvelog.replay.fuzz.promises.leaks import marked
from delvelog.replay.fuzz.rig import Setup
from delvelog.replay.fuzz.trial import Invariant
from delvelog.sessions import engine
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.session import writer_of


def fuzz(
    *adventures: object,
    party: object = None,
    seed: int | None = None,
    seconds: float | None = None,
    games: int | None = None,
    first_game: int = 0,
    invariants: Sequence[Invariant] = (),
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Callable[[int], object] | None = None,
    player: bool = False,
) -> FuzzReport:
    """Play the adventures in turn, or generated ones, until a promise breaks or `games` or `seconds` run out.

    With neither limit it runs for ten seconds. Each invariant is called with the session after every command.
    With `player`, it sends only the commands that a player's seat may send.
    """
    if (seconds is not None and not seconds > 0) or (games is not None and games < 1) or first_game < 0:
        raise InputError("`seconds` and `games` are above 0, and games count from 0")
    loaded = tuple(marked(load_adventure(each)) for each in adventures)
    plan = Plan(
        int(seed_text(seed)) if seed is not None else Random().randrange(10**9),
        loaded,
        None if party is None else load_party(party, adventure=next(iter(loaded), None)),
        tuple(invariants),
        bool(player),
    )
    return hunt(plan, MemoryRig, seconds, games, first_game, executor, jobs, progress)


class MemoryRig:
    """The fuzzer's `Rig`, on a store in memory."""

    def __init__(self, setup: Setup) -> None:
        self._engine = _new_engine()
        self.session = self._engine.start("trial", setup.adventure, setup.party, seed=setup.seed, ruleset=setup.ruleset)
        self.seat = self.session.player("player")

    @property
    def state(self) -> State:
        """Nobody else writes to its store, so a game that the session holds is up to date."""
        writer = writer_of(self.session)
        return writer.memory.game.state if writer.memory.game else writer.read(None, lambda state: state)

    def execute(self, command: Command, *, as_player: bool) -> Receipt:
        return (self.seat if as_player else self.session).execute(command)

    def options(self, command_type: str | None, *, as_player: bool) -> tuple[Option, ...]:
        return (self.seat if as_player else self.session).options(command_type=command_type)

    def log(self) -> str:
        with TemporaryDirectory() as folder:
            self.session.export(path := Path(folder, "game.jsonl"))
            return path.read_text("utf-8")

    def reload(self) -> None:
        writer_of(self.session).forget()

    def cut(self, seq: int) -> None:
        with self._engine:
            self._engine = _new_engine()
            self.session = self._engine.import_log(rebuild(self.session, seq), "trial").session
            self.seat = self.session.player("player")

    def close(self) -> None:
        self._engine.close()


def _new_engine() -> engine.Engine:
    return engine.open("memory://", clock=lambda: datetime(2000, 1, 1))
