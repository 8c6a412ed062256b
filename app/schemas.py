"""JSON Schemas of what the engine reads and returns."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, Literal

import msgspec

from delvelog.domain.adventure.document import Adventure, Placement, Setting
from delvelog.domain.adventure.drawn_levels import DrawnArea, DrawnLevel
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import AnyCommand
from delvelog.domain.content.character import Character
from delvelog.domain.content.likenesses import LIKENESSES
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry
from delvelog.domain.events import AnyEvent
from delvelog.domain.rulebook import STANDARD, Extending, Rulebook
from delvelog.domain.rules.play import Option
from delvelog.domain.rulings import QueryReceipt
from delvelog.projections.journal import Journal
from delvelog.projections.party import Party
from delvelog.projections.seats.filter import Told
from delvelog.projections.treasure import Treasure
from delvelog.projections.triggers import Triggers
from delvelog.projections.views.game import PlayerView, RefereeView
from delvelog.projections.why import Explanation
from delvelog.replay import Verdict
from delvelog.sessions.feed import FeedItem
from delvelog.sessions.receipts import Receipt

DIALECT = "https://json-schema.org/draft/2020-12/schema"


class AdventureFile(msgspec.Struct):
    """An adventure in osrlib's envelope."""

    kind: Literal["adventure"]
    schema_version: int
    payload: Adventure


class SettingFile(msgspec.Struct):
    """A setting in osrlib's envelope."""

    kind: Literal["setting"]
    schema_version: int
    payload: Setting


class PartyDocument(msgspec.Struct):
    """A party's members, in marching order."""

    characters: list[Character]


class PartyFile(msgspec.Struct):
    """A party in osrlib's envelope."""

    kind: Literal["party"]
    schema_version: int
    payload: PartyDocument


# Each with the shapes that it may take.
SHAPES: dict[str, list[Any]] = {
    "command": [AnyCommand],
    "event": [AnyEvent],
    "entry": [Entry],
    "receipt": [Receipt],
    "option": [Option],
    "told": [Told],
    "feed_item": [FeedItem],
    "view": [PlayerView],
    "referee_view": [RefereeView],
    "party_projection": [Party],
    "journal": [Journal],
    "treasure": [Treasure],
    "triggers": [Triggers],
    "explanation": [Explanation],
    "query_receipt": [QueryReceipt],
    "verdict": [Verdict],
    "adventure": [AdventureFile, Adventure],
    "setting": [SettingFile, Setting],
    "placement": [Placement],
    "character": [Character],
    "party": [PartyFile, PartyDocument, list[Character]],
    "ruleset": [Ruleset],
}


def schema(name: str, extensions: Iterable[Extending] = ()) -> dict[str, Any]:
    """With `extensions`, wherever a command or an event may stand, theirs may too."""
    rulebook = STANDARD.extended(extensions)
    if name not in SHAPES and name not in rulebook.commands:
        raise InputError(f"there is no schema {name!r}; there are {', '.join(SHAPES)}, and one for each command type")
    roots, definitions = msgspec.json.schema_components(SHAPES.get(name) or [rulebook.commands[name]])
    if rulebook.extensions:
        _extend([*roots, definitions], definitions, rulebook)
    root = roots[0] if len(roots) == 1 else {"anyOf": list(roots)}
    if name in ("adventure", "setting", "placement"):
        _describe(definitions)
        _allow_likenesses(definitions)
        if name == "adventure":
            _allow_drawings(definitions)
        definitions[name.title()]["properties"]["$schema"] = {"type": "string", "description": "For an editor."}
    return {"$schema": DIALECT, **root, "$defs": _with_plain_tuples(definitions)}


def _extend(part: Any, definitions: dict[str, Any], rulebook: Rulebook) -> None:
    """Add the extensions' types to each union of commands or of events within `part`."""
    for each in list(part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()):
        _extend(each, definitions, rulebook)
    union = part.get("discriminator") if isinstance(part, dict) else None
    if not union or union["mapping"].keys().isdisjoint({"wait", "session.started"}):
        return
    kinds = rulebook.commands if union["propertyName"] == "command_type" else rulebook.events
    for tag in (tag for tag in kinds if "." in tag):
        template = f"#/$defs/{tag}.{{name}}"  # so that no name collides with one of the engine's
        [reference], own = msgspec.json.schema_components([kinds[tag]], ref_template=template)
        definitions.update({f"{tag}.{name}": shape for name, shape in own.items()})
        part["anyOf"].append(reference)
        union["mapping"][tag] = reference["$ref"]


def _describe(definitions: dict[str, Any]) -> None:
    descriptions = tomllib.loads(files("delvelog").joinpath("descriptions.toml").read_text("utf-8"))
    for struct, definition in definitions.items():
        known = descriptions["any"] | descriptions.get(struct, {})
        for field, shape in definition.get("properties", {}).items():
            if field in known:
                shape.setdefault("description", known[field])


def _allow_drawings(definitions: dict[str, Any]) -> None:
    _, drawn = msgspec.json.schema_components([DrawnLevel, DrawnArea])
    level, area = definitions["Level"], definitions["Area"]
    level["properties"] |= drawn["DrawnLevel"]["properties"]
    level["properties"]["doors"]["additionalProperties"] = {"$ref": "#/$defs/Door"}
    level |= {"required": ["number"], "anyOf": [{"required": ["width", "height"]}, {"required": ["map"]}]}
    area["properties"] |= drawn["DrawnArea"]["properties"]
    area["required"].remove("cells")


def _allow_likenesses(definitions: dict[str, Any]) -> None:
    """A row that is `like` another may give any part of a field, so only its fields' names are checked."""
    about = "The id of a built-in row, or of an earlier one in this list. This one then gives only what differs."
    for name in (kind.__name__ for kind in LIKENESSES if kind.__name__ in definitions):
        whole = definitions[name]
        loose = {field: {"description": shape["description"]} for field, shape in whole["properties"].items()}
        definitions[name] = {
            "title": name,
            "type": "object",
            "properties": loose | {"like": {"type": "string", "description": about}},
            "additionalProperties": False,
            "anyOf": [whole, {"required": ["id", "like"]}],
        }


def _with_plain_tuples(part: Any) -> Any:
    """Generators of TypeScript don't read `prefixItems`, and would take a position for an array that holds nothing."""
    if isinstance(part, list):
        return [_with_plain_tuples(each) for each in part]
    if not isinstance(part, dict):
        return part
    plain = {key: _with_plain_tuples(each) for key, each in part.items()}
    if places := plain.get("prefixItems"):
        alike = all(each == places[0] for each in places)
        plain["items"] = plain.pop("prefixItems")[0] if alike else {"anyOf": places}
    return plain
