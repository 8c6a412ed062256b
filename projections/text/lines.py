"""Filling in the English line of an event or a rejection. `narration` adds the names of things."""

import re
from collections.abc import Mapping
from functools import lru_cache
from string import Formatter
from typing import Any, ClassVar

import msgspec
from msgspec.structs import asdict

from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.formulas import with_brackets
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen, tag_of
from delvelog.domain.commands import BARS, REJECTION_LINES, SHORTFALLS, BattleDeclaration
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.goods import GP, Coins, Goods, Lot, Valuable
from delvelog.domain.content.sheets import Applicant, Effect, Enchantment
from delvelog.domain.content.terms import DAY, TURN, Ability
from delvelog.domain.rules.combat.initiative import ALWAYS
from delvelog.domain.rulings import Policy
from delvelog.projections.glossary import Glossary
from delvelog.projections.text.travel import travel_words

# Fields that hold the game's own words in snake case. Any other text is a user's, and is left as it is.
_VOCABULARY = frozenset(
    {
        "answer",
        "category",
        "class_id",
        "condition",
        "item_id",
        "kind",
        "mode",
        "move",
        "power",
        "sense",
        "service",
        "spell_id",
        "template_id",
        "why",
    }
)
_NAMING = frozenset({"character", "expected", "order", "target", "targets", "to"})
# Whitespace that holds a line break; and other control characters, with those that turn text around.
_BREAKS = re.compile(r"[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]\s*")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def on_one_line(text: str) -> str:
    """So that what a user wrote can't pass for a line of the engine's, nor drive a terminal."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], _BREAKS.sub(" ", text))


def game_time(rounds: int) -> str:
    day, rest = divmod(rounds, DAY)
    turn, round_ = divmod(rest, TURN)
    return f"day {day + 1}, turn {turn}" + (f", round {round_}" if round_ else "")


def money(value_cp: int) -> str:
    gp, cp = divmod(abs(value_cp), GP)
    sign = "-" if value_cp < 0 else ""
    return f"{sign}{gp:,}.{cp:02} gp" if cp else f"{sign}{gp:,} gp"


def scores_in_words(scores: Mapping[Ability, int]) -> str:
    return ", ".join(f"{ability.upper()} {score}" for ability, score in scores.items())


def applicant_in_words(each: Applicant) -> str:
    terms = f"{money(each.wage_cp_per_day)} a day and {each.treasure_share_pct}% of a share"
    return f"{each.name}, a level {each.level} {each.class_id.replace('_', ' ')}, at {terms}"


class Verbatim(Frozen):
    """Words that go into a line as they are, whatever their field."""

    text: str


_TALK = ev.SaidEvent, ev.WhisperedEvent
_UNKNOWN = Verbatim("that")
# Those that have a case in `Lines._line` or `Lines._fields`, besides a journey's.
WITH_A_CASE = (
    *(ev.ClockMovedEvent, ev.FactRecordedEvent, ev.SecretFactRecordedEvent, ev.RulesetChangedEvent, ev.DiceRolledEvent),
    *(ev.DiceShownEvent, ev.AbilityCheckedEvent, ev.InitiativeRolledEvent, ev.SpellsPreparedEvent, ev.SensedEvent),
    *(ev.LocationEnteredEvent, ev.DeathEvent, ev.StatSetEvent, ev.ColumnsSetEvent, ev.MemberRejoinedEvent, *_TALK),
)


@lru_cache(1024)
def _blanks(line: str) -> tuple[str, ...]:
    return tuple({re.split(r"[.\[]", name)[0]: None for _, name, _, _ in Formatter().parse(line) if name})


class Lines:
    """With no glossary it learns who is who from the events that it is called with, and can name no more."""

    _with_a_case: ClassVar[tuple[type[ev.Event], ...]] = WITH_A_CASE
    _reworded: ClassVar[dict[type[ev.Event], str]] = {}

    def __init__(self, glossary: Glossary | None = None) -> None:
        self.glossary = glossary or Glossary()

    def __call__(self, told: ev.Event | Rejection) -> str:
        if isinstance(told, ev.Event):
            self.glossary.learn(told)
        return self.say(told)

    def say(self, told: ev.Event | Rejection) -> str:
        """The line, with nothing learnt from it."""
        if line := self._plain_line(type(told)):
            return self._fill(line, asdict(told))
        if isinstance(told, ev.Event):
            return self._fill(self._line(told), self._fields(told))
        if not isinstance(told, Rejection):
            raise InputError(f"expected an event or a rejection, and got {type(told).__name__}")
        return self._fill(self._refusal(told), self._params(told))

    @classmethod
    @lru_cache(1024)
    def _plain_line(cls, kind: type) -> str | None:
        """For an event that its own fields tell. Trying each case on it would be half of the work of telling."""
        if not issubclass(kind, ev.Event) or issubclass(kind, cls._with_a_case) or tag_of(kind).startswith("travel."):
            return None
        return cls._reworded.get(kind) or kind.line

    def _line(self, event: ev.Event) -> str:
        if line := self._reworded.get(type(event)):
            return line
        if isinstance(event, ev.InitiativeRolledEvent) and event.entries:
            return "Initiative goes to the {first} ({dice})."
        if isinstance(event, ev.DeathEvent) and event.cause in ("poison", "disease"):
            return "{target_id} dies of {cause}."
        if isinstance(event, ev.DiceRolledEvent) and event.dropped:
            return "The referee rolls {expression}: {total}, from {rolls}, dropping {dropped}."
        if isinstance(event, ev.DiceShownEvent):
            return _doer(event) + " rolls {expression}: {total}" + (", from {rolls}." if len(event.rolls) > 1 else ".")
        if isinstance(event, _TALK):
            return _line_of_talk(event)
        if isinstance(event, ev.StatSetEvent) and event.value is None:
            return "{character_id} no longer has {name}."
        if isinstance(event, ev.ColumnsSetEvent) and event.columns is None:
            return "The party stands as many abreast as fit."
        if isinstance(event, ev.MemberRejoinedEvent) and event.to_leave:
            return "{character_id} no longer waits in town."
        return event.line

    def _refusal(self, rejection: Rejection) -> str:
        """An extension's refusal brings its own message."""
        if "message" in rejection.params:
            return "{message}"
        cause, plain = rejection.params.get("cause", ""), rejection.code.replace("{", "{{").replace("}", "}}")
        return SHORTFALLS.get(cause) or BARS.get(cause) or REJECTION_LINES.get(rejection.code, plain)

    def _params(self, rejection: Rejection) -> dict[str, Any]:
        return rejection.params

    def _fields(self, event: ev.Event) -> dict[str, Any]:
        fields = asdict(event)
        match event:
            case ev.ClockMovedEvent(rounds):
                fields["time"] = Verbatim(game_time(rounds))
            case ev.FactRecordedEvent(_, data) | ev.SecretFactRecordedEvent(_, data):
                fields["data"] = msgspec.json.encode(data).decode()
                fields["kind"] = Verbatim(event.kind)
            case ev.RulesetChangedEvent(changes):
                shown = (f"{name} is {msgspec.json.encode(each).decode()}" for name, each in changes.items())
                fields["changes"] = ", ".join(shown).replace('"', "") or "nothing"
            case ev.DiceRolledEvent(expression) | ev.DiceShownEvent(expression):
                fields["expression"] = with_brackets(expression)
            case ev.AbilityCheckedEvent(ability=ability, success=success):
                fields["ability"], fields["success"] = ability.upper(), "passes" if success else "fails"
            case ev.InitiativeRolledEvent(entries):
                rolls = (f"{self._words('character_id', each.key)} {_initiative(each)}" for each in entries)
                fields["dice"] = Verbatim(", ".join(rolls))
            case ev.SpellsPreparedEvent(prepared=()):
                fields["prepared"] = "nothing"
            case ev.SensedEvent(findings=()):
                fields["findings"] = "nothing"
            case ev.LocationEnteredEvent(kind, name, _, number):
                plain = {"town": "town", "wilderness": "the wilderness", "area": f"area {name}"}
                fields["location"] = plain.get(kind, f"{name}, level {number}")
            case _ if event.code.startswith("travel."):
                fields |= travel_words(event)
        return fields

    def _fill(self, line: str, fields: dict[str, object]) -> str:
        words: dict[str, object] = {}
        for name in _blanks(line):
            value = fields.get(name, _UNKNOWN)
            if type(value) is str:
                words[name] = self._text(name, value)
            elif type(value) is Verbatim:
                words[name] = value.text
            else:
                words[name] = value if type(value) is int and name != "amount_cp" else self._words(name, value)
        return on_one_line(line.format_map(words).strip())

    def _text(self, field: str, text: str) -> str:
        if field in _VOCABULARY:
            return text.replace("_", " ")
        if field in _NAMING or field.endswith(("_id", "_ids")):
            return self.glossary.creature(text) or text
        return text

    def _words(self, field: str, value: object) -> str:
        match value:
            case Effect(kind) | Enchantment(kind):
                return kind.replace("_", " ")
            case str():
                return self._text(field, value)
            case Verbatim(text):
                return text
            case None:
                return "" if field == "narrative" else "none"
            case bool():
                return str(value).lower()
            case int() if field == "amount_cp":
                return money(value)
            case tuple() | list():
                return ", ".join(self._words(field, each) for each in value)
            case dict() if field == "scores":
                return scores_in_words(value)
            case dict():
                return self._words(field, list(value.values()))
            case Goods(items, coins, valuables):
                return self._words(field, [*items, *([coins] if coins.count else []), *valuables]) or "nothing"
            case Coins():
                return ", ".join(f"{count:,} {coin}" for coin, count in asdict(value).items() if count)
            case Lot(item_id, quantity):
                return (f"{quantity} " if quantity > 1 else "") + self._words("item_id", item_id)
            case Rejection():
                return self.say(value)
            case BattleDeclaration():
                return value.action.replace("_", " ")
            case Policy():
                return f"{value.id}, on {value.query.type}: {value.decision.outcome}"
            case Applicant():
                return applicant_in_words(value)
            case Valuable():
                return f"{value.name or value.kind} ({value.value_gp:,} gp)"
            case MemorizedSpell(spell_id, reverse):
                return self._words("spell_id", spell_id) + (" (reversed)" if reverse else "")
            case ev.Finding(what, direction, feet):
                return what + (f" {feet} feet" if feet else "") + (f" {direction}" if direction else "")
        return str(value)


def _initiative(rolled: ev.Initiative) -> str:
    if abs(rolled.modifier) >= ALWAYS:
        return "always first" if rolled.modifier > 0 else "always last"
    return f"{rolled.roll}{rolled.modifier:+}" if rolled.modifier else str(rolled.roll)


def _doer(event: ev.SaidEvent | ev.WhisperedEvent | ev.DiceShownEvent) -> str:
    return "{character_id}" if event.character_id else "A player" if event.by_player else "The referee"


def _line_of_talk(talk: ev.SaidEvent | ev.WhisperedEvent) -> str:
    who = "{speaker}" if talk.speaker else _doer(talk)
    if not talk.to:
        return f"{who} says: {{text}}"
    whom = "the referee" if talk.to == "referee" else "{to}"
    return f"{who} whispers to {whom}: {{text}}"


def describe(told: ev.Event | Rejection) -> str:
    """One line of English. It gives ids, where a session's or a seat's `describe` gives names."""
    return Lines()(told)
