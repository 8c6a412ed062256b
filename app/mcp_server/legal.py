"""What can be sent now. Each answer is the game's own check, just as a query would give it to the same role."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from msgspec import to_builtins

from delvelog.domain import commands as cmd
from delvelog.domain.game import Game
from delvelog.domain.rules.play import Rejection
from delvelog.domain.rules.rulebook import RULES
from delvelog.domain.state import State
from delvelog.mcp_server.candidates import Candidates, fields_of
from delvelog.projections.narration import describe
from delvelog.projections.rights import Rights
from delvelog.projections.seat import forbidden, tries_the_unknown
from delvelog.projections.views import player_view, referee_view

MOST_TRIED = 5_000
# Examples of each type in the overview, and of one type that is asked for by name.
FEW, MANY = 4, 250


def commands_for(seat: bool) -> dict[str, type[cmd.Command]]:
    return {name: kind for name, kind in cmd.COMMANDS.items() if not seat or issubclass(kind, cmd.PlayerCommand)}


class Survey:
    def __init__(self, state: State, seat: bool, members: Collection[str] | None) -> None:
        self._game, self._seat, self._members = Game(state), seat, members
        self._view = player_view(state) if seat else referee_view(state)
        self._candidates = Candidates(self._view)

    def result(self, only: str | None) -> dict[str, Any]:
        view = self._view
        accepted: dict[str, Any] = {}
        refused: dict[str, str] = {}
        fill_in: dict[str, list[str]] = {}
        found = {"seq": view.seq, "mode": view.mode, "accepted": accepted, "refused": refused, "fill_in": fill_in}
        for name, kind in commands_for(self._seat).items():
            if only not in (None, name) or view.mode not in RULES[kind].modes:
                continue
            tried: Iterable[cmd.Command] | None
            if kind is cmd.ResolveBattleRound:
                found["declarations"], tried = self._battle_round()
            else:
                tried = self._candidates.commands(kind)
            if tried is None:
                fill_in[name] = [field.name for field in fields_of(kind) if field.required]
                continue
            checked = [(command, self._check(command)) for command in islice(tried, MOST_TRIED)]
            if good := [to_builtins(command) for command, rejections in checked if not rejections]:
                accepted[name] = _examples(good, MANY if only else FEW)
            else:
                refused[name] = _reason([rejections[0] for _, rejections in checked])
        return found

    def _check(self, command: cmd.Command) -> tuple[Rejection, ...]:
        return (
            self._seat
            and forbidden(
                self._game.state, command, Rights(None if self._members is None else frozenset(self._members))
            )
        ) or self._foresee(command)

    def _foresee(self, command: cmd.Command) -> tuple[Rejection, ...]:
        return () if self._seat and tries_the_unknown(self._game.state, command) else self._game.check(command)

    def _battle_round(self) -> tuple[dict[str, list[cmd.BattleDeclaration]], list[cmd.ResolveBattleRound]]:
        """What each member may declare while the others hold, and some whole rounds."""
        declarers = self._view.encounter.declarers if self._view.encounter else ()
        holding = {each: cmd.BattleDeclaration(each, "hold") for each in declarers}
        choices = {
            member: [
                declaration
                for declaration in islice(self._candidates.declarations(member), MOST_TRIED // len(declarers))
                if not self._foresee(cmd.ResolveBattleRound(tuple((holding | {member: declaration}).values())))
            ]
            for member in declarers
            if self._members is None or member in self._members
        }
        rounds = [
            [next(iter(choices.get(each, ())), holding[each]) for each in declarers],
            [cmd.BattleDeclaration(each, "move", move="fighting_withdrawal") for each in declarers],
            [cmd.BattleDeclaration(each, "move", move="retreat") for each in declarers],
        ]
        return choices, [cmd.ResolveBattleRound(tuple(each)) for each in rounds]


def _examples(commands: list[dict[str, Any]], most: int) -> dict[str, Any]:
    """Where there are too many, they are taken from all along the list, so that they differ."""
    if len(commands) <= most:
        return {"examples": commands}
    return {"examples": [commands[n * len(commands) // most] for n in range(most)], "more": len(commands) - most}


def _reason(rejections: list[Rejection]) -> str:
    """The rarest is the nearest miss: one locked door says more than three walls."""
    permitted = [each for each in rejections if each.code != "session.command.not_permitted"]
    counts = Counter(each.code for each in rejections)
    rarest = min(permitted or rejections, key=lambda each: counts[each.code], default=None)
    return describe(rarest) if rarest else "There is nothing at hand to do it with."
