"""What can be sent now, from the game's one list of options."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from typing import Any

from msgspec import to_builtins
from msgspec.structs import fields

from delvelog.domain import commands as cmd
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.game import Game
from delvelog.domain.rights import Rights
from delvelog.domain.rules.combat.declare import declaration_of
from delvelog.domain.rules.creatures.sides import declarers
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State
from delvelog.projections.seats.filter import tries_the_unknown
from delvelog.projections.seats.options import seat_options
from delvelog.projections.text.lines import describe

# Examples of each type in the overview, and of one type that is asked for by name.
FEW, MANY = 4, 250
# A referee's command that needs any other field takes a free amount or text, of which its options are only samples.
_LISTABLE = frozenset({"ability", "character_id", "item_id", "objective_id", "quest_id"})


class Survey:
    def __init__(self, state: State, rights: Rights | None, allowed: Container[str]) -> None:
        """`allowed` has the types that the sender may send. Only a seat has `rights`."""
        self._state, self._game, self._rights, self._allowed = state, Game(state), rights, allowed

    def result(self, only: str | None, character_id: str | None) -> dict[str, Any]:
        state, rulebook = self._state, self._game.rulebook
        accepted: dict[str, Any] = {}
        refused: dict[str, str] = {}
        fill_in: dict[str, list[str]] = {}
        found = {"seq": state.seq, "mode": state.mode, "accepted": accepted, "refused": refused, "fill_in": fill_in}
        for name, kind in rulebook.sendable(state.ruleset, by_a_seat=self._rights is not None).items():
            if only not in (None, name) or name not in self._allowed or state.mode not in rulebook.rules[kind].modes:
                continue
            if not rulebook.rules[kind].options or _needs_filling_in(kind):
                fill_in[name] = list(_required(kind))
                continue
            good: list[cmd.Command] = [option.command for option in self._options(name, character_id)]
            if kind is cmd.ResolveBattleRound:
                found["declarations"] = choices = self._declarations(character_id)
                good[:0] = self._fighting_round(choices)
            if good:
                accepted[name] = _examples(good, MANY if only else FEW)
            elif not character_id:
                refused[name] = _reason(
                    [each for option in self._game.candidates(kind) for each in self._no(option.command)]
                )
        return found

    def _options(self, command_type: str, character_id: str | None) -> Sequence[Option]:
        if self._rights is None:
            return self._game.options(character_id, command_type)
        return seat_options(self._state, self._rights, character_id, command_type)

    def _no(self, command: cmd.Command) -> tuple[Rejection, ...]:
        """What a query would answer to the same role."""
        if self._rights is None:
            return self._game.check(command)
        barred = self._rights.check(self._state, command)
        return barred if barred or tries_the_unknown(self._state, command) else self._game.check(command)

    def _declarations(self, character_id: str | None) -> dict[str, list[cmd.BattleDeclaration]]:
        """Of the moves only `close`, since the party withdraws or retreats as one."""
        choices: dict[str, list[cmd.BattleDeclaration]] = {}
        for option in self._options("declare", character_id):
            if isinstance(declare := option.command, cmd.Declare) and declare.move in (None, "close"):
                choices.setdefault(declare.character_id, []).append(declaration_of(self._state, declare))
        return choices

    def _fighting_round(self, choices: dict[str, list[cmd.BattleDeclaration]]) -> list[cmd.Command]:
        """The round in which each member makes the first of its choices, if that can be sent."""
        firsts = tuple(choices[each.id][0] for each in declarers(self._state) if each.id in choices)
        whole = cmd.ResolveBattleRound(firsts)
        return [whole] if firsts and not self._no(whole) else []


@cache
def _required(kind: type[cmd.Command]) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind) if field.required)


def _needs_filling_in(kind: type[cmd.Command]) -> bool:
    if kind is cmd.GrantItem:
        return True
    return not issubclass(kind, cmd.PlayerCommand) and not _LISTABLE.issuperset(_required(kind))


def _examples(commands: list[cmd.Command], most: int) -> dict[str, Any]:
    """Where there are too many, they are taken from all along the list, so that they differ."""
    if len(commands) <= most:
        return {"examples": to_builtins(commands)}
    spread = [commands[n * len(commands) // most] for n in range(most)]
    return {"examples": to_builtins(spread), "more": len(commands) - most}


def _reason(rejections: list[Rejection]) -> str:
    """The rarest is the nearest miss: one locked door says more than three that stand open."""
    permitted = [each for each in rejections if each.code != "session.command.not_permitted"]
    counts = Counter(each.code for each in rejections)
    rarest = min(permitted or rejections, key=lambda each: counts[each.code], default=None)
    return describe(rarest) if rarest else "There is nothing at hand to do it with."
