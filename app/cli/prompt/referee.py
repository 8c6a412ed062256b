"""The referee's commands that hold a document, a ruling or a place, each with a form of its own."""

import re
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, get_args

from delvelog.cli.common import adventure_at
from delvelog.cli.prompt import names, table_talk
from delvelog.cli.prompt.fields import CommandFields, FieldReader, fields_of
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import Misread, Mistake, value_of, words
from delvelog.domain import commands as cmd
from delvelog.domain.adventure.editions import as_document
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import STEPS
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import Character
from delvelog.domain.content.terms import SaveCategory
from delvelog.domain.queries import QUESTIONS
from delvelog.domain.rulings import import_manifest
from delvelog.domain.rulings.policy import ScopeKind
from delvelog.importers.documents import load_party
from delvelog.replay.bot.recruits import HIGHEST_LEVEL, recruit
from delvelog.replay.history import reading_of
from delvelog.sessions.session import Session
from delvelog.stores.documents import read_document

USAGE: dict[type[cmd.Command], str] = {
    **table_talk.USAGE,
    cmd.RecordRuling: "rule TOPIC [FIELD=VALUE ...] [secret] [encounter|session|campaign]: OUTCOME [because REASON]",
    cmd.RecordManifest: "manifest FILE",
    cmd.SetFlag: "flag KEY [VALUE]",
    cmd.IncrementFlag: "increment flag KEY [by=N]",
    cmd.RollFlag: "roll flag KEY DICE",
    cmd.ApplyHazard: "apply hazard MEMBER ... DICE [SAVE]",
    cmd.RecordFact: "fact KIND [table|MEMBER ...] [KEY=VALUE ...] [: TEXT]",
    cmd.PlaceParty: "place town, or place DUNGEON LEVEL X Y [FACING]",
    cmd.AddMember: "join NAME CLASS [LEVEL], or join FILE",
    cmd.HireRetainer: "MEMBER hire NAME CLASS [LEVEL] [wage_gp=N] [share_percent=N] [offer_modifier=N]",
    cmd.BeginAdventure: "begin FILE [adventure_id=ID]",
    cmd.AmendAdventure: "amend FILE",
}


def read(kind: type[cmd.Command], tokens: Sequence[str], settled: CommandFields, now: Situation) -> CommandFields:
    """The fields of one of the commands in `USAGE`."""
    named = [each for each in tokens if each.partition("=")[0] in fields_of(kind) and "=" in each]
    if kind in (cmd.RecordRuling, cmd.RecordFact):
        named = []
    try:
        if kind in table_talk.READERS:
            return table_talk.READERS[kind](tokens, settled, now)
        if not (rest := [each for each in tokens if each not in named]):
            raise Misread
        return FieldReader(kind, settled, None, now).read(named)[0] | _READERS[kind](rest, now)
    except Misread:
        raise Mistake(f"Write it as: {USAGE[kind]}") from None


def _head_and_text(tokens: Sequence[str]) -> tuple[list[str], dict[str, Any], str]:
    """The words and the `key=value` pairs before the first word that ends in a colon, and the text after it."""
    end = next((index + 1 for index, each in enumerate(tokens) if each.endswith(":")), len(tokens))
    head = [each.removesuffix(":") for each in tokens[:end]]
    pairs = {key: value_of(value) for key, equals, value in (each.partition("=") for each in head) if equals}
    return [each for each in head if each and "=" not in each], pairs, " ".join(tokens[end:])


def _ruling(tokens: Sequence[str], now: Situation) -> CommandFields:
    head, pairs, text = _head_and_text(tokens)
    scope = next((each for each in head[1:] if each in get_args(ScopeKind)), "session")
    topic = "_".join(each for each in head if each not in (scope, "secret")).lower()
    outcome, _, reason = text.partition(" because ")
    if not topic or not outcome or scope == "once":
        raise Misread
    topics = [*now.commands, *QUESTIONS]
    if topic not in topics:
        raise Mistake(
            f"A ruling is on a command's type or a query, and {topic!r} is neither{did_you_mean(topic, topics)}"
        )
    assert isinstance(now.game, Session)
    scope_id = reading_of(now.game).read(
        None, lambda state: state.campaign_id if scope == "campaign" else state.session_id
    )
    if scope == "encounter":
        scope_id = now.view.encounter.id if now.view.encounter else None
    if not scope_id:
        raise Mistake(f"There is no {scope} for the ruling to last through.")
    known = {each.name.casefold(): each.id for each in now.view.party}
    match = {f"/{key}": known.get(str(value).casefold(), value) for key, value in pairs.items()}
    policy = {
        "id": f"ruling-{now.view.seq + 1}",
        "author": {"kind": "dm"},
        "reason": reason or "The referee ruled so at the table.",
        "query": {"type": topic, "match": match},
        "decision": {"kind": "ruling", "outcome": outcome},
        "scope": {"kind": scope, "id": scope_id},
        "visibility": "dm-only" if "secret" in head else "table",
        "reversible": True,
    }
    return {"policy": policy}


def _fact(tokens: Sequence[str], now: Situation) -> CommandFields:
    head, pairs, text = _head_and_text(tokens)
    if not head:
        raise Misread
    fields: CommandFields = {"kind": head[0], "data": pairs | ({"text": text} if text else {})}
    if head[1:] in ([], ["table"]):
        return fields | {"visible_to": "table" if head[1:] else "referee"}
    found = [names.find([each], names.members(now.view)) for each in head[1:]]
    if not all(each and len(each.values) == 1 for each in found):
        raise Misread
    return fields | {"visible_to": [each.values[0] for each in found if each]}


def _counter(tokens: Sequence[str], now: Situation) -> CommandFields:
    if len(tokens) > 1:
        raise Misread
    return {"key": tokens[0]}


def _rolled_flag(tokens: Sequence[str], now: Situation) -> CommandFields:
    if len(tokens) != 2:
        raise Misread
    return {"key": tokens[0], "expression": tokens[1]}


def _hazard(tokens: Sequence[str], now: Situation) -> CommandFields:
    """Damage, which a save negates."""
    save = {"category": tokens[-1]} if tokens[-1] in get_args(SaveCategory) else None
    *victims, dice = (tokens[:-1] if save else tokens) or [""]
    found = [names.find([each], names.members(now.view)) for each in victims]
    if not found or not all(each and len(each.values) == 1 for each in found):
        raise Misread
    return {"character_ids": [each.values[0] for each in found if each], "effect": {"damage_dice": dice, "save": save}}


def _flag(tokens: Sequence[str], now: Situation) -> CommandFields:
    return {"key": tokens[0], "value": value_of(" ".join(tokens[1:]) or "true")}


def _place(tokens: Sequence[str], now: Situation) -> CommandFields:
    if words(" ".join(tokens))[-1:] == ("town",):
        return {"location": {"kind": "town"}}
    dungeon = names.find(tokens, names.for_field("dungeon_id", cmd.EnterDungeon, now, None))
    rest = " ".join(tokens[dungeon.length if dungeon else 0 :]).lower()
    found = re.fullmatch(
        rf"(?:level )?(\d{{1,9}})[ ,]+(?:at )?(\d{{1,9}})[ ,]+(\d{{1,9}})(?: ({'|'.join(STEPS)}))?", rest
    )
    if not dungeon or not found:
        raise Misread
    level, x, y = map(int, found.groups()[:3])
    where = {"dungeon_id": dungeon.values[0], "level_number": level, "position": (x, y), "facing": found[4] or "north"}
    return {"location": {"kind": "dungeon", **where}}


def _newcomer(tokens: Sequence[str], now: Situation) -> CommandFields:
    if tokens[-1].strip('"').endswith(".json"):
        return {"character": _only_member(_path(tokens))}
    level = 1
    if len(tokens[-1]) < 9 and tokens[-1].isdecimal():
        level, tokens = int(tokens[-1]), tokens[:-1]
    if not 1 <= level <= HIGHEST_LEVEL:
        raise Mistake(f"A level is from 1 to {HIGHEST_LEVEL}.")
    classes = (World(now.adventure).catalog if now.adventure else srd()).classes.values()
    class_ids = {words(name): each.id for each in classes for name in (each.name, each.id)}
    for start in range(1, len(tokens)):
        if class_id := class_ids.get(words(" ".join(tokens[start:]))):
            name = " ".join(tokens[:start]).strip('"')
            return {"character": recruit(Random(), name, class_id, level, now.adventure)}
    raise Mistake(f"Give a name and then a class: {', '.join(dict.fromkeys(class_ids.values()))}.")


def _only_member(path: str) -> Character:
    first, *others = load_party(path)
    if others:
        raise Mistake(f"{path} holds {len(others) + 1} characters, and one joins at a time.")
    return first


def _path(tokens: Sequence[str]) -> str:
    return " ".join(tokens).strip('"')


def _adventure(tokens: Sequence[str], now: Situation) -> CommandFields:
    return {"adventure": as_document(adventure_at(_path(tokens)))}


def _manifest(tokens: Sequence[str], now: Situation) -> CommandFields:
    document = read_document(_path(tokens))
    if not isinstance(document, dict):
        raise Mistake("A manifest is a JSON object.")
    return {"manifest": import_manifest(document)}


_READERS: dict[type[cmd.Command], Callable[[Sequence[str], Situation], CommandFields]] = {
    cmd.RecordRuling: _ruling,
    cmd.RecordManifest: _manifest,
    cmd.SetFlag: _flag,
    cmd.IncrementFlag: _counter,
    cmd.RollFlag: _rolled_flag,
    cmd.ApplyHazard: _hazard,
    cmd.RecordFact: _fact,
    cmd.PlaceParty: _place,
    cmd.AddMember: _newcomer,
    cmd.HireRetainer: _newcomer,
    cmd.BeginAdventure: _adventure,
    cmd.AmendAdventure: _adventure,
}
