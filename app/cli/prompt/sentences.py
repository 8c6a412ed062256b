"""A referee's plain sentence, such as `the goblins run away`, put into the prompt's own lines."""

import re
from collections.abc import Callable
from typing import get_args

from delvelog.cli.prompt import names
from delvelog.cli.prompt.parser import EVERYONE
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import NUMBERS, plurals, words
from delvelog.domain import commands as cmd
from delvelog.domain.content.terms import TURN, Condition, Stance

# Given the parts that a pattern matched. It gives no line if they name nobody who is here.
Rewording = Callable[[dict[str, str], Situation], list[str]]

LONGEST_SENTENCE = 200
_THE_FOES = ("monsters", "they", "them")
_NUMBER = rf"\d{{1,9}}|{'|'.join(NUMBERS)}"
_AMOUNT = rf"(?P<amount>\d*d\d\S*|{_NUMBER})"
_WHO = r"(?:the )?(?P<who>.+?)"
_HP = r"(?:hp|hit points?|(?:points? of )?(?P<element>\w+ )?damage)"
_IS = r"(?:is|are|becomes?|turns?|falls?|go|goes)(?: now)?"
_GETS = r"(?:gets|gains?|earns?|receives?|finds?)"
_CONDITION = rf"(?P<what>{'|'.join(get_args(Condition))})"
_STANCE = rf"(?P<what>{'|'.join(get_args(Stance))})"
_SPAN = rf"(?P<amount>{_NUMBER}|an?) (?P<unit>round|minute|turn|hour|day|week)s?"
# Each unit of time, in one that the game counts.
_UNITS = {"minute": (TURN // 10, "round"), "hour": (6, "turn"), "week": (7, "day")}


def reworded(line: str, now: Situation) -> list[str]:
    """A line for each command that the sentence means. For any other line, and for a player's, nothing."""
    if not now.is_referee or len(line) > LONGEST_SENTENCE:
        return []
    sentence = " ".join(line.rstrip(".!").split())
    for pattern, reword in _FORMS:
        if found := re.fullmatch(pattern, sentence, re.IGNORECASE):
            parts = found.groupdict("")
            if amount := parts.get("amount", "").lower():
                parts["amount"] = "1" if amount in ("a", "an") else NUMBERS.get(amount, amount)
            if lines := reword(parts, now):
                return lines
    return []


def _named(who: str, field: str, kind: type[cmd.Command], now: Situation) -> list[str]:
    """The ids of all that answer to the whole of `who`."""
    found = names.find(who.split(), names.for_field(field, kind, now, None))
    return list(map(str, found.values)) if found and found.length == len(who.split()) else []


def _creatures(who: str, now: Situation) -> list[str]:
    """A plural stands for each of them. `goblin`, among several, is left for the prompt to ask about."""
    typed = words(who)
    if " ".join(typed) in EVERYONE:
        return [each.id for each in now.commanded]
    if who.lower() in _THE_FOES and now.view.encounter:
        return [each.id for group in now.view.encounter.groups for each in group.monsters]
    ids = _named(who, "target_id", cmd.DealDamage, now)
    is_plural = any(typed[-1] in plurals(word) for each in ids for word in words(now.names.get(each, "")))
    return ids if len(ids) < 2 or is_plural else [who]


def _groups(who: str, now: Situation) -> list[str]:
    """A member's name or class wins, so `elf attack` is an order even against elves."""
    if who.lower() in EVERYONE or _named(who, "character_id", cmd.Declare, now):
        return []
    if who.lower() in _THE_FOES and now.view.encounter:
        return [each.id for each in now.view.encounter.groups]
    return _named(who, "group_id", cmd.SetStance, now)


def _for_each(form: str) -> Rewording:
    def reword(parts: dict[str, str], now: Situation) -> list[str]:
        return [form.format_map(parts | {"who": each}) for each in _creatures(parts["who"], now)]

    return reword


def _stance(parts: dict[str, str], now: Situation) -> list[str]:
    """All the monsters share one."""
    return [f"stance {each} {parts.get('what', 'attacks')}" for each in _groups(parts["who"], now)[:1]]


def _flight(parts: dict[str, str], now: Situation) -> list[str]:
    """In a battle they break and run. Before one they just go, unless others stay."""
    groups, encounter = _groups(parts["who"], now), now.view.encounter
    if now.view.mode == "battle":
        return [f"set group morale {each} 2" for each in groups]
    return ["end"] if encounter and len(groups) == len(encounter.groups) else []


def _arrival(parts: dict[str, str], now: Situation) -> list[str]:
    if not _named(parts["who"], "template_id", cmd.SpawnMonsters, now):
        return []
    return ["spawn {amount} {who} {rest}".format_map(parts)]


def _time(parts: dict[str, str], now: Situation) -> list[str]:
    unit = parts["unit"].lower()
    times, counted = _UNITS.get(unit, (1, unit))
    return [f"advance {int(parts['amount']) * times} {counted}"]


# The first that fits is taken.
_FORMS: list[tuple[str, Rewording]] = [
    (rf"{_WHO} (?:takes?|suffers?|loses?) {_AMOUNT} {_HP}", _for_each("damage {who} {amount} {element}")),
    (rf"{_WHO} (?:heals?|regains?|recovers?) {_AMOUNT}(?: {_HP})?", _for_each("heal {who} {amount}")),
    (rf"{_WHO} (?:get|{_GETS}) {_AMOUNT} (?:hp|hit points?)(?: back)?", _for_each("heal {who} {amount}")),
    (rf"{_WHO} (?:get|{_GETS}) {_AMOUNT} ?xp", _for_each("award {who} {amount}")),
    (rf"give {_WHO} {_AMOUNT} ?xp", _for_each("award {who} {amount}")),
    (rf"{_WHO} loses? {_AMOUNT} ?xp", _for_each("adjust {who} -{amount} The referee ruled so.")),
    # With `the`, it is a thing that lies here already, and a grant would make a second.
    (rf"{_WHO} {_GETS} (?!the )(?P<what>.+)", _for_each("grant {who} {what}")),
    (rf"{_WHO} loses? (?:his |her |their |its )?(?P<what>.+)", _for_each("take away {who} {what}")),
    (rf"{_WHO} (?:is|are) no longer {_CONDITION}", _for_each("clear {who} {what}")),
    (rf"{_WHO} {_IS} {_CONDITION}(?P<rest> for \w+ rounds?)?", _for_each("mark {who} {what}{rest}")),
    (rf"make {_WHO} {_CONDITION}(?P<rest> for \w+ rounds?)?", _for_each("mark {who} {what}{rest}")),
    (rf"{_WHO} dies?", _for_each("mark {who} dead")),
    (rf"{_WHO} wakes? up", _for_each("clear {who} asleep")),
    (rf"{_WHO} {_IS} {_STANCE}", _stance),
    (rf"make {_WHO} {_STANCE}", _stance),
    (rf"{_WHO} attacks?", _stance),
    (rf"{_WHO} (?:flees?|runs? (?:away|off))", _flight),
    (rf"(?:(?P<amount>\d*d\d\S*|{_NUMBER}|an?) )?{_WHO} (?:appears?|arrives?|shows? up)(?P<rest> at .+)?", _arrival),
    (rf"{_SPAN} (?:pass|passes|(?:go|goes) by|later)", _time),
    (rf"advance {_SPAN}", _time),
]
