"""The checks that events record, and which of an entry's dice each was rolled with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen


class Die(Frozen):
    # The stream that it was drawn from, such as `attack` or `treasure`.
    purpose: str
    # None where they can't be told.
    sides: int | None = None
    face: int | None = None


class Check(Frozen):
    kind: str
    detail: str | None
    roller_id: str | None
    dice: str | None
    roll: int
    modifier: int = 0
    target: int | None = None
    success: bool | None = None


CHECK_EVENTS = (
    *(ev.AttackHitEvent, ev.AttackMissedEvent, ev.SaveEvent, ev.AbilityCheckedEvent, ev.InitiativeRolledEvent),
    *(ev.SurpriseRolledEvent, ev.ReactionRolledEvent, ev.MoraleCheckedEvent, ev.LoyaltyCheckedEvent, ev.TurningEvent),
    *(ev.WanderingCheckedEvent, ev.DetectionRolledEvent, ev.DiceRolledEvent, ev.DiceShownEvent),
    *(ev.WatchKeptEvent, ev.CourseRolledEvent, ev.ForageRolledEvent, ev.HuntedEvent, ev.WeatherRolledEvent),
    *(ev.EvasionRolledEvent, ev.CatchUpRolledEvent),
)
# Where the stream is not named as the kind of check is.
_PURPOSES = {"referee": "adjudication", "detection trap_spring": "trap"}
_SINGLE = {"1d20": 20, "1d6": 6, "1d100": 100}


def checks_in(event: ev.Event) -> Iterator[Check]:
    match event:
        case ev.AttackHitEvent(who, _, weapon, roll, bonus, target) | ev.AttackMissedEvent(
            who, _, weapon, roll, bonus, target
        ):
            yield Check("attack", weapon, who, "1d20", roll, bonus, target, isinstance(event, ev.AttackHitEvent))
        case ev.DetectionRolledEvent(who, kind, chance, int(roll), passed):
            yield Check("detection", kind, who, None, roll, 0, chance, passed)
        case ev.CourseRolledEvent(chance, roll, veer):
            yield Check("course", None, None, "1d6", roll, 0, chance, not veer)
        case ev.ForageRolledEvent(roll, meals):
            yield Check("foraging", None, None, "1d6", roll, 0, 1, bool(meals))
        case ev.HuntedEvent(_, int(roll), found):
            yield Check("hunting", None, None, "1d6", roll, 0, 1, found)
        case ev.WeatherRolledEvent(wind):
            yield Check("weather", "wind", None, "2d6", wind)
        case ev.EvasionRolledEvent(chance, roll):
            yield Check("evasion", None, None, "1d100", roll, 0, chance, roll <= chance)
        case ev.CatchUpRolledEvent(roll, caught):
            yield Check("evasion", "pursuit", None, "1d100", roll, 0, 50, not caught)
        case ev.WanderingCheckedEvent(chance, roll, encounter) | ev.WatchKeptEvent(chance, roll, encounter):
            yield Check("wandering", None, None, "1d6", roll, 0, chance, encounter)
        case ev.SaveEvent(who, category, roll, bonus, target):
            yield Check("save", category, who, "1d20", roll, bonus, target, isinstance(event, ev.SavePassedEvent))
        case ev.AbilityCheckedEvent(who, ability, score, bonus, roll, success):
            yield Check("ability", ability, who, "1d20", roll, bonus, score, success)
        case ev.InitiativeRolledEvent(entries):
            for each in entries:
                yield Check("initiative", None, each.key, "1d6", each.roll, each.modifier)
        case ev.SurpriseRolledEvent(side, threshold, roll, surprised):
            yield Check("surprise", None, side, "1d6", roll, 0, threshold, surprised)
        case ev.ReactionRolledEvent(roll, bonus, stance):
            yield Check("reaction", stance, None, "2d6", roll, bonus)
        case ev.MoraleCheckedEvent(group_id, occasion, score, roll, held):
            yield Check("morale", occasion, group_id, "2d6", roll, 0, score, held)
        case ev.LoyaltyCheckedEvent(who, roll, loyalty, held):
            yield Check("loyalty", None, who, "2d6", roll, 0, loyalty, held)
        case ev.TurningEvent(who, roll):
            yield Check("turning", None, who, "2d6", roll, 0, None, not isinstance(event, ev.TurningFailedEvent))
        case ev.DiceRolledEvent(expression, _, total):
            yield Check("referee", None, None, expression, total)
        case ev.DiceShownEvent(expression, _, total, _, who):
            yield Check("referee", "shown", who, expression, total)


class UnclaimedDice:
    """One entry's. Each kind of check has a stream of its own, and takes its dice from that in order."""

    def __init__(self, dice: Iterable[Die]) -> None:
        self._by_purpose = defaultdict[str, list[Die]](list)
        for die in dice:
            self._by_purpose[die.purpose].append(die)

    def claim(self, check: Check) -> list[Die]:
        """At least one. It has no sides or face if the check drew no die, as when a player brought their own."""
        purpose = _PURPOSES.get(check.kind) or _PURPOSES.get(f"{check.kind} {check.detail}", check.kind)
        dice, count = self._by_purpose[purpose], 2 if check.dice == "2d6" and check.kind != "referee" else 1
        for start in range(len(dice) - count + 1):
            run = dice[start : start + count]
            if run[0].face is None or check.kind == "referee" or sum(die.face or 0 for die in run) == check.roll:
                del dice[start : start + count]
                is_told = run[0].face is None and check.kind != "referee" and check.dice in _SINGLE
                return [Die(purpose, _SINGLE[check.dice or ""], check.roll)] if is_told else run
        return [Die(purpose)]

    def rest(self) -> list[Die]:
        found = [die for dice in self._by_purpose.values() for die in dice] if self._by_purpose else []
        self._by_purpose.clear()
        return found
