"""Reading the words after a verb into a command's fields. They may come in any order, or as `field=value`."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice, product, takewhile
from typing import Any, NamedTuple

import msgspec.inspect as shape

from delvelog.cli.prompt import names
from delvelog.cli.prompt.names import Found, Referent
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import FILLERS, NUMBERS, Mistake, some, words
from delvelog.domain import commands as cmd
from delvelog.domain.base.spelling import nearest
from delvelog.domain.base.values import MAX_LIST, tag_of
from delvelog.domain.content.declaration import OwnRolls
from delvelog.projections.views.sheets import MemberView

CommandFields = dict[str, Any]

MOST_READINGS = 64
# These take the rest of the line as it was typed.
FREE_TEXT = ("text", "reason", "narrative", "nonce", "expression")
# Only `field=value` gives these, since a bare number or name would more likely mean another field.
_BY_NAME_ONLY = (
    "roll",
    "rolls",
    "round",
    "hit_points",
    "source",
    "replacement_id",
    "gaze_defense",
    "declarations",
    "give_to",
    "bonuses",
    "adjustment",
)
# In these, a member named after the verb is the one who is acted on.
_ACTS_ON_OTHERS = (cmd.GiveItems, cmd.CastSpell, cmd.UseItem, cmd.Declare, cmd.UseSkill, cmd.WakeMember, cmd.TakeItems)
# An author's ids that no view lists, so that any word may be one.
_ANY_WORD = ("template_id", "policy_id", "trigger_id", "adventure_id")
_NUMBER = re.compile(r"[-+]?\d{1,18}")
_COINS = re.compile(r"(\d{1,18}) ?(pp|gp|ep|sp|cp|gold|silver|copper|platinum|electrum)")
_DICE = re.compile(r"\d*d\d\S*")


class Field(NamedTuple):
    name: str
    required: bool
    type: shape.Type
    many: bool


@cache
def fields_of(kind: type[cmd.Command]) -> dict[str, Field]:
    info = shape.type_info(kind)
    assert isinstance(info, shape.StructType)
    found = {}
    for each in info.fields:
        inner = _bare(each.type)
        many = isinstance(inner, shape.VarTupleType)
        found[each.name] = Field(each.name, each.required, inner, many)
    return found


def _bare(kind: shape.Type) -> shape.Type:
    if isinstance(kind, shape.Metadata):
        return _bare(kind.type)
    return _bare(kind.types[0]) if isinstance(kind, shape.UnionType) else kind


def doer_field(kind: type[cmd.Command]) -> str | None:
    """The field for the member whose name begins a line."""
    if kind in (cmd.TakeTreasure, cmd.TakeFromBody):
        return "recipient_id"
    return next((each for each in ("character_id", "employer_id", "target_id") if each in fields_of(kind)), None)


class FieldReader:
    """A name may stand for several things, so each field collects all its possible values."""

    def __init__(
        self, kind: type[cmd.Command], settled: CommandFields, doer: MemberView | None, now: Situation
    ) -> None:
        self._kind, self._now, self._doer = kind, now, doer
        self._fields = fields_of(kind)
        self._read: list[tuple[str, tuple[object, ...]]] = [(name, (value,)) for name, value in settled.items()]
        self._names: dict[str, list[Referent]] = {}
        if doer and (field := doer_field(kind)):
            self._read.append((field, (doer.id,)))

    def read(self, tokens: Sequence[str]) -> list[CommandFields]:
        while tokens:
            tokens = tokens[self._take(tokens) :]
        return [self._assemble(each) for each in islice(product(*(each for _, each in self._read)), MOST_READINGS)]

    def _take(self, tokens: Sequence[str]) -> int:
        """Read one value, and say how many tokens it took."""
        name, equals, value = tokens[0].partition("=")
        if tokens[0] == "rolled" and (own := next((each for each in ("roll", "rolls") if each in self._fields), None)):
            numbers = list(takewhile(str.isdecimal, (each.rstrip(",") for each in tokens[1:3])))
            self._take_named(own, ",".join(numbers))
            return 1 + len(numbers)
        free = self._open_fields()
        text = next((each.name for each in free if each.name in FREE_TEXT), None)
        if equals and (name in self._fields or not text):
            self._take_named(name, value.strip('"'))
            return 1
        if self._kind is cmd.EnrolRecruit and not self._read:  # a new name comes first, and may be any word
            self._read.append(("name", (tokens[0],)))
            return 1
        if not text or any(each.required and each.name != text for each in free):
            if self._begins_with_a_number_word(tokens, free):
                return self._take([NUMBERS[tokens[0].lower()], *tokens[1:]])
            if taken := self._take_counted(tokens, free):
                return taken
            found = [(each, match) for each in free if each.name != text and (match := self._find(each, tokens))]
            if found:
                field, best = max(found, key=lambda pair: pair[1][:3])
                self._read.append((field.name, best.values))
                return best.length
            if set(words(tokens[0])) <= FILLERS | {"vs", "versus"} | set(
                words(" ".join([tag_of(self._kind), *self._fields]))
            ):
                return 1
        if text:
            self._read.append((text, (" ".join(tokens),)))
            return len(tokens)
        if unlisted := next((each.name for each in free if each.name in _ANY_WORD), None):
            self._read.append((unlisted, (tokens[0],)))
            return 1
        raise self._puzzle(tokens[0], free)

    def _begins_with_a_number_word(self, tokens: Sequence[str], free: Sequence[Field]) -> bool:
        """As `two torches` does, and `two handed sword` does not."""
        found = (self._find(each, tokens) for each in free)
        return tokens[0].lower() in NUMBERS and not any(each and (each.exact or each.length > 1) for each in found)

    def _open_fields(self) -> list[Field]:
        filled = {name for name, _ in self._read}
        free = [each for each in self._fields.values() if each.many or each.name == "coins" or each.name not in filled]
        free = [each for each in free if each.name not in _BY_NAME_ONLY]
        if ("action", ("attack",)) not in self._read:
            free = [each for each in free if each.name != "weapon_id"]
        if any(name == "action" and values[0] not in ("attack", "move") for name, values in self._read):
            free = [each for each in free if each.name != "target_group_id"]
        last = {"target_id"} if "targets" in self._fields else set()
        last |= {"character_id"} if self._kind in _ACTS_ON_OTHERS else set()
        return sorted(free, key=lambda each: (each.name in last, not each.required or each.name != "distance_feet"))

    def _take_named(self, name: str, value: str) -> None:
        field = self._fields.get(name)
        if not field:
            raise Mistake(f"There is no field {name!r} here. The fields are: {some(self._fields, 20)}.")
        if name == "rolls" and self._kind is cmd.Declare:
            if not re.fullmatch(r"\d{1,2}(,\d{1,4})?", value):
                raise Mistake("Give the d20 and then the damage, as in `attack rolled 17 5`.")
            self._read.append((name, (OwnRolls(*map(int, value.split(","))),)))
            return
        for part in value.split(",") if field.many or name == "coins" else [value]:
            tokens = part.split()
            if isinstance(field.type, shape.BoolType) and part.lower() in ("true", "yes", "false", "no"):
                self._read.append((name, (part.lower() in ("true", "yes"),)))
            elif name not in FREE_TEXT and (found := self._find(field, tokens)) and found.length == len(tokens):
                self._read.append((name, found.values))
            elif name in ("spell_id", "selections"):
                self._read.append((name, (cmd.MemorizedSpell(part),)))
            elif name == "coins":
                raise Mistake("Give coins as in coins=10gp,5sp.")
            else:
                self._read.append((name, (part,)))

    def _take_counted(self, tokens: Sequence[str], free: Sequence[Field]) -> int:
        """As in `3 torches`, for a field that lists each one."""
        listing = next((each for each in free if each.name in ("item_ids", "selections")), None)
        if not listing or not tokens[0].isdecimal() or ("coins" in self._fields and _coins(tokens)):
            return 0
        if not (found := self._find(listing, tokens[1:])):
            return 0
        if not _NUMBER.fullmatch(tokens[0]) or not 0 < int(tokens[0]) <= MAX_LIST:
            raise Mistake(f"A count is from 1 to {MAX_LIST:,}.")
        self._read.append((listing.name, tuple([value] * int(tokens[0]) for value in found.values)))
        return 1 + found.length

    def _find(self, field: Field, tokens: Sequence[str]) -> Found | None:
        if not tokens:
            return None
        if field.name == "coins":
            return _coins(tokens)
        if field.name.endswith("_dice"):
            return Found(1, True, True, (tokens[0],)) if _DICE.fullmatch(tokens[0]) else None
        if isinstance(field.type, shape.IntType):
            number = tokens[0].replace(",", "")
            in_feet = words(" ".join(tokens[1:2])) in (("feet",), ("ft",))
            if not _NUMBER.fullmatch(number) or in_feet != (field.name == "distance_feet"):
                return None
            return Found(1 + in_feet, True, True, (int(number),))
        return names.find(tokens, self._names_for(field))

    def _names_for(self, field: Field) -> list[Referent]:
        if field.name not in self._names:
            if isinstance(field.type, shape.BoolType):
                self._names[field.name] = [Referent(field.name, True)]
            elif isinstance(field.type, shape.LiteralType):
                self._names[field.name] = names.choices(field.type.values)
            else:
                self._names[field.name] = names.for_field(field.name, self._kind, self._now, self._doer)
        return self._names[field.name]

    def _assemble(self, values: Sequence[Any]) -> CommandFields:
        fields: CommandFields = {}
        for (name, _), value in zip(self._read, values, strict=True):
            if name == "coins":
                fields[name] = fields.get(name, cmd.Coins()) + value
            elif self._fields[name].many:
                fields[name] = (*fields.get(name, ()), *(value if isinstance(value, list) else [value]))
            elif name == "spell_id":
                fields[name] = value.spell_id
                fields |= {"reversed": True} if value.reversed and "reversed" in self._fields else {}
            else:
                fields[name] = value
        return fields

    def _puzzle(self, token: str, free: Sequence[Field]) -> Mistake:
        known = [name for field in free for name in self._names_for(field)]
        guess = nearest(token, {word for each in known for word in words(each.text)} - FILLERS)
        if guess:
            return Mistake(f"I don't know {token!r} here. Did you mean {guess!r}?")
        needed = next((each for each in free if each.required and each.name != "character_id"), None)
        at_hand = {
            each.value: each.text for each in reversed(self._names_for(needed) if needed else []) if each.at_hand
        }
        hint = f"It could be: {some(sorted(at_hand.values()))}." if at_hand else "See `options`."
        return Mistake(f"I don't know {token!r} here. {hint}")


def _coins(tokens: Sequence[str]) -> Found | None:
    for length in (1, 2):
        if found := _COINS.fullmatch(" ".join(tokens[:length]).replace(",", "").lower()):
            return Found(length, True, True, (cmd.Coins(**{f"{found[2][0]}p": int(found[1])}),))
    return None
