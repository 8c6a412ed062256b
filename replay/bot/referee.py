"""A referee for the bot, who keeps the game going with logged commands."""

from collections.abc import Callable, Iterator
from random import Random

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.story import FlagEquals, FlagSet
from delvelog.domain.base.values import FlagValue, parts_of
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.goods import GP
from delvelog.domain.content.terms import DAY
from delvelog.domain.entry import StartSession
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.bot import roster
from delvelog.replay.bot.combat import STALEMATE
from delvelog.replay.bot.recruits import CLASSES, NAMES, recruit

HOME = cmd.PlaceParty(cmd.Location("town"))
WAGE_CHEST_CP = 100 * GP


class BotReferee:
    def __init__(self, start: StartSession, look: Callable[[], PlayerView], seed: int) -> None:
        self._adventure, self._look, self._seed = start.adventure, look, seed
        self._least_level = min(character.level for character in start.party)
        self._sweeps = 0
        self._next_applicant = 0

    def rulings(self, view: PlayerView, sweeps: int) -> Iterator[cmd.Command]:
        """What is due before the players go on."""
        if view.mode == "game_over":
            yield HOME
        elif view.mode == "town":
            yield from self._replace_the_lost(view)
            yield from self._find_a_retainer(view)
        elif view.mode == "battle" and view.encounter and view.encounter.round >= 2 * STALEMATE:
            yield cmd.EndEncounter()
        if sweeps > self._sweeps and view.mode in ("town", "exploring"):
            # The players have tried everything, so they are taken to have pulled the lever or spoken the word.
            self._sweeps = sweeps
            for key, values in host_flags(self._adventure).items():
                if sweeps <= len(values):
                    yield cmd.SetFlag(key, values[sweeps - 1])

    def rescue(self, view: PlayerView) -> cmd.Command:
        """For a party that can do nothing."""
        if view.encounter:
            return cmd.EndEncounter()
        if view.mode != "town":
            return HOME
        return cmd.AddMember(recruit(self._dice(view), NAMES[view.seq % len(NAMES)], CLASSES[0], self._least_level))

    def _dice(self, view: PlayerView) -> Random:
        return Random(f"{self._seed}:{view.seq}")

    def _replace_the_lost(self, view: PlayerView) -> Iterator[cmd.Command]:
        """One at a time. Keys and quest items pass to an heir, so that the adventure can still be won."""
        lost = [member for member in view.party if roster.is_lost(member) or _is_an_invalid(member)]
        if not lost:
            return
        member, dice = min(lost, key=lambda each: bool(each.retainer)), self._dice(view)
        if not member.retainer:
            level = max(self._least_level, member.level - 1)
            yield cmd.AddMember(recruit(dice, _unused_name(dice, view), member.class_id, level))
        heir = next((each for each in self._look().party if each not in lost and not each.retainer), None)
        for item in member.inventory.items + member.inventory.wielded:
            if heir and not item.magical and item.item_id not in srd().equipment:
                yield cmd.GrantItem(heir.id, item.item_id, item.quantity)
        yield cmd.RemoveMember(member.id)

    def _find_a_retainer(self, view: PlayerView) -> Iterator[cmd.Command]:
        """One applicant a week, for a party that has no retainer and can pay one."""
        if view.clock_rounds < self._next_applicant or any(member.retainer for member in view.party):
            return
        if employers := [each for each in roster.able(view) if each.inventory.purse.value_cp >= WAGE_CHEST_CP]:
            self._next_applicant, dice = view.clock_rounds + 7 * DAY, self._dice(view)
            employer = max(employers, key=lambda member: member.scores["cha"])
            yield cmd.HireRetainer(employer.id, recruit(dice, _unused_name(dice, view), "fighter", 1))


def _unused_name(dice: Random, view: PlayerView) -> str:
    return dice.choice([name for name in NAMES if all(name != each.name for each in view.party)] or NAMES)


def _is_an_invalid(member: MemberView) -> bool:
    """One whom the party could not take along."""
    return not member.movement_rate and bool(member.conditions)


def host_flags(adventure: Adventure) -> dict[str, list[FlagValue]]:
    """The flags that an adventure waits on and never sets, which its author has left to the referee."""
    parts = list(parts_of(adventure))
    authored = {part.key for part in parts if isinstance(part, cmd.SetFlag | cmd.IncrementFlag | cmd.RollFlag)}
    wanted: dict[str, list[FlagValue]] = {}
    for part in parts:
        if isinstance(part, FlagEquals | FlagSet) and part.key not in authored:
            values, value = wanted.setdefault(part.key, []), True if part.value is None else part.value
            values += [] if value in values else [value]
    return wanted
