"""Sitting the bot and its referee down at a session."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Protocol, cast

from msgspec.structs import replace

from delvelog.domain.commands import Command
from delvelog.domain.entry import Entry, StartSession
from delvelog.projections.views.game import PlayerView
from delvelog.replay.bot.player import Bot, BotReceipt
from delvelog.replay.bot.referee import BotReferee
from delvelog.replay.history import History, reading_of

BOT, REFEREE = "bot", "bot:referee"


class Chair(Protocol):
    def view(self) -> PlayerView: ...
    def execute(self, command: Command) -> BotReceipt: ...


class BotSession(Protocol):
    """What is needed of a `Session`."""

    def player(self, actor: str) -> Chair: ...
    def execute(self, command: Command, *, actor: str) -> BotReceipt: ...
    def log(self) -> Iterator[Entry]: ...


def autoplay(
    session: BotSession,
    commands: int,
    *,
    referee: bool = True,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
) -> int:
    """Play until `commands` have been accepted, the referee's among them, and return how many were.

    It stops early at victory, and without a referee when the party is dead or can do nothing.
    """
    done = 0
    for _ in islice(_accepted(session, referee, seed), max(0, commands)):
        done += 1
        if progress:
            progress(done)
    return done


def _as_it_stands(session: BotSession) -> StartSession:
    """The session's start, with the adventure that is in play now."""
    start = cast(StartSession, next(session.log()).command)
    if isinstance(session, History):
        return replace(start, adventure=reading_of(session).read(None, lambda state: state.world.adventure))
    return start


def _accepted(session: BotSession, refereed: bool, seed: int) -> Iterator[Command]:
    seat, bot = session.player(BOT), Bot(seed)
    referee = BotReferee(_as_it_stands(session), seat.view, seed) if refereed else None
    while (view := seat.view()).mode != "victory":
        ruled = False
        for ruling in referee.rulings(view, bot.sweeps) if referee else ():
            if session.execute(ruling, actor=REFEREE).accepted:
                ruled = True
                yield ruling
        if ruled:
            continue
        if command := bot.choose(view):
            bot.observe(command, receipt := seat.execute(command))
            if receipt.accepted:
                yield command
        elif referee and session.execute(ruling := referee.rescue(view), actor=REFEREE).accepted:
            yield ruling
        else:
            return
