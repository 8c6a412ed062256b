"""The lines of a table's own game: talk, open rolls, saves, gems, house rules and stats."""

import re
from collections.abc import Callable, Sequence
from typing import get_args

from delvelog.cli.prompt import names
from delvelog.cli.prompt.fields import CommandFields
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import FILLERS, Misread, Mistake, some, value_of, words
from delvelog.domain import commands as cmd
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.content.ruleset import Ruleset
from delvelog.importers.documents import load_party

# Given the words after the verb, and the fields that the verb and the doer have settled.
WordReader = Callable[[Sequence[str], CommandFields, Situation], CommandFields]

USAGE: dict[type[cmd.Command], str] = {
    cmd.Say: "[MEMBER] say TEXT; [MEMBER] whisper MEMBER ...|referee: TEXT; or, for the referee, as NAME: TEXT",
    cmd.RollDice: "[MEMBER] roll [openly] DICE",
    cmd.GrantValuable: "grant MEMBER NAME worth N gp",
    cmd.RollTreasure: "treasure [LETTER] [for MEMBER]",
    cmd.SetRuleset: "house rule NAME[=VALUE] ...",
    cmd.SetStat: "stat MEMBER NAME VALUE|none",
    cmd.BringMember: "bring FILE [: NAME]",
}
_OPENLY = ("open", "openly", "public", "publicly", "table")
_GEMS = ("diamond", "emerald", "garnet", "gem", "jewel", "opal", "pearl", "ruby", "sapphire", "topaz")
_JEWELLERY = ("amulet", "bracelet", "brooch", "crown", "jewellery", "jewelry", "necklace", "ring", "tiara", "torc")


def _member(tokens: Sequence[str], now: Situation) -> tuple[str | None, Sequence[str]]:
    """The member whose name begins the tokens, after any `to` or `for`, and the rest of them."""
    start = 1 if words(" ".join(tokens[:1])) in (("to",), ("for",), ("and",)) else 0
    found = names.find(tokens[start:], names.members(now.view))
    if not found or len(found.values) > 1:
        return None, tokens
    return str(found.values[0]), tokens[start + found.length :]


def _say(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    fields = dict(settled)
    colon = next((index + 1 for index, each in enumerate(tokens) if each.endswith(":")), 0)
    if "speaker" in fields:
        if not now.is_referee:
            raise Mistake("Only the referee speaks as someone else.")
        if not colon:
            raise Misread
        fields["speaker"], tokens = " ".join(tokens[:colon]).removesuffix(":"), tokens[colon:]
    if "to" not in fields and words(" ".join(tokens[:1])) == ("to",) and _member(tokens, now)[0]:
        raise Mistake("Everyone would hear that. To speak to one member, use `whisper`; or else leave out `to`.")
    if "to" in fields:
        fields["to"], tokens = _hearers(tokens, colon, now)
    if (
        not now.is_referee
        and "character_id" not in fields
        and len(own := now.own_members) == 1
        and not own[0].conditions
    ):
        fields["character_id"] = own[0].id
    if not tokens:
        raise Misread
    return fields | {"text": " ".join(tokens)}


def _hearers(tokens: Sequence[str], colon: int, now: Situation) -> tuple[object, Sequence[str]]:
    """Several are followed by a colon. Without one only the first name counts, or `Bo Cy lies` would reach Cy."""
    start = next((index for index, each in enumerate(tokens) if each.lower() not in ("to", "the")), 0)
    if words(" ".join(tokens[start : start + 1])) in (("referee",), ("dm",), ("gm",)):
        return "referee", tokens[start + 1 :]
    hearers, rest = [], tokens[:colon]
    while rest and (found := _member(rest, now))[0]:
        hearers.append(found[0])
        rest = found[1]
    if hearers and not rest:
        return hearers, tokens[colon:]
    first, text = _member(tokens, now)
    if not first:
        raise Misread
    return [first], text


def _roll(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    dice = [each for each in tokens if each.lower() not in _OPENLY]
    is_open = len(dice) < len(tokens) or not now.is_referee or "character_id" in settled
    while dice[1:] and dice[-1].isalpha():  # what it is for
        dice.pop()
    if not dice:
        raise Misread
    fields = settled | {"expression": " ".join(dice), "visible_to": "table" if is_open else "referee"}
    if not now.is_referee and len(now.own_members) == 1:
        fields.setdefault("character_id", now.own_members[0].id)
    return fields


def _valuable(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    member_id, rest = _member(tokens, now)
    found = re.fullmatch(
        r"(?:an? )?(.+?),? (?:worth ([\d,]{1,13})(?: ?gp)?|([\d,]{1,13}) ?gp)( to .+)?", " ".join(rest)
    )
    if "name" in settled and ("character_id" in settled or not (found and found[2])):
        raise Misread  # after `give`, only its `worth` tells a new thing from one that a member hands over
    if found and found[4] and not member_id:
        member_id, _ = _member(found[4].split(), now)
    if not found or not (member_id := member_id or settled.get("character_id")):
        raise Misread
    if not found[2] and set(words(found[1])).isdisjoint(_GEMS + _JEWELLERY):
        raise Misread  # it may well be an item and some coins
    is_jewellery = any(each in _JEWELLERY for each in words(found[1]))
    figures = {"kind": "jewellery", "weight_coins": 10} if is_jewellery else {"weight_coins": 1}
    worth = int((found[2] or found[3]).replace(",", "") or 0)
    return {"character_id": member_id, "name": found[1], "value_gp": worth, **figures}


def _treasure(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    fields, rest = dict(settled), [each for each in tokens if each.lower() not in ("type", "unguarded")]
    if rest and rest[0].upper() in get_args(cmd.TreasureType):
        fields["treasure_type"], rest = rest[0].upper(), rest[1:]
    if rest:
        fields["character_id"], left = _member(rest, now)
        if left:
            raise Misread
    if not now.view.surroundings and "character_id" not in fields:
        raise Mistake("There is no floor to leave it on. Say who gets it, as in `treasure B for NAME`.")
    return fields


def _ruleset(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    known = Ruleset.__struct_fields__
    changes: CommandFields = {}
    for name, _, value in (each.partition("=") for each in tokens):
        if name not in known:
            raise Mistake(f"There is no rule {name!r}{did_you_mean(name, known)}\nThere are: {some(known, 60)}.")
        changes[name] = (
            [each for each in value.split(",") if each] if name == "extensions" else value_of(value or "true")
        )
    if not changes:
        raise Misread
    return {"changes": changes}


def _stat(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    member_id, rest = (settled["character_id"], tokens) if "character_id" in settled else _member(tokens, now)
    rest = [each for each in " ".join(rest).replace("=", " ").split() if each not in FILLERS]
    if not member_id or len(rest) < 2:
        raise Misread
    value = None if rest[-1] == "none" else value_of(rest[-1])
    return {"character_id": member_id, "name": " ".join(rest[:-1]), "value": value}


def _guest(tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    path, _, name = " ".join(tokens).partition(": ")
    if not path:
        raise Misread
    party = load_party(path.strip().strip('"'), adventure=now.adventure)
    named = [each for each in party if not name or words(each.name) == words(name)]
    if len(named) != 1:
        raise Mistake(f"That file holds {some(each.name for each in party)}. Name one, as in `bring FILE: NAME`.")
    return {"character": named[0]}


READERS: dict[type[cmd.Command], WordReader] = {
    cmd.Say: _say,
    cmd.RollDice: _roll,
    cmd.GrantValuable: _valuable,
    cmd.RollTreasure: _treasure,
    cmd.SetRuleset: _ruleset,
    cmd.SetStat: _stat,
    cmd.BringMember: _guest,
}
