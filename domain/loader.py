"""Reading adventures and parties out of parsed documents."""

import re
import warnings
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Generic, TypeVar, get_args

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import replace

from delvelog.domain.adventure.dialect import ADVENTURES, as_meant_in, with_towns_read_aloud
from delvelog.domain.adventure.document import Adventure, Placement, Setting
from delvelog.domain.adventure.setting_faults import PlacementFaults, SettingFaults
from delvelog.domain.adventure.story import Consequence
from delvelog.domain.adventure.validation import PartFaults
from delvelog.domain.adventure.wiring_faults import NEEDS_A_SETTING
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dialects import Dialect, read, read_parsed
from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.documents import as_json, with_integers
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.paths import path_of, steps_of
from delvelog.domain.base.shape_faults import Mender
from delvelog.domain.base.values import MAX_LIST, tag_of
from delvelog.domain.commands.osrlib import OSRLIB
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.character import Character
from delvelog.domain.content.character_faults import character_faults, instance_ids
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.osrlib.dialect import SCHEMA_VERSIONS
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.terms import MAX_PARTY
from delvelog.domain.entry import StartSession

T = TypeVar("T")

# Given a document's name, and the paths of its unknown fields.
Report = Callable[[str, list[str]], None]

# Of the documents that are written here.
SCHEMA_VERSION = 4
_READABLE = {
    "adventure": SCHEMA_VERSIONS[1:],
    "setting": SCHEMA_VERSIONS[1:],
    "party": SCHEMA_VERSIONS,
    "save": SCHEMA_VERSIONS[1:],
    "campaign": SCHEMA_VERSIONS[5:],
    "party_state": SCHEMA_VERSIONS[5:],
}
# In a document from a later osrlib than this, an unknown field is reported and is no error.
LATEST_OSRLIB = (2, 11, 0)
MOST_NAMED = 50


class _Envelope(Struct, Generic[T]):
    payload: T


class _Party(Struct):
    characters: Annotated[tuple[Character, ...], Meta(min_length=1, max_length=MAX_LIST)]


def is_from_later_osrlib(document: object) -> bool:
    version = re.match(r"(\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?", str(_part(document, "engine_version")))
    return version is not None and tuple(map(int, version.groups("0"))) > LATEST_OSRLIB


def is_map(document: object) -> bool:
    return isinstance(document, dict) and "rects" in document and "dungeons" not in document


def _warn(what: str, paths: list[str]) -> None:
    more = f", and {len(paths) - MOST_NAMED:,} more" if len(paths) > MOST_NAMED else ""
    named = ", ".join(path[-300:] for path in paths[:MOST_NAMED]) + more
    warnings.warn(f"{what} is from a later osrlib, and these unknown fields were left out: {named}", stacklevel=2)


def payload_of(
    document: object, kind: str, shape: type[T], what: str, report: Report = _warn, dialect: Dialect = OSRLIB
) -> tuple[T, str]:
    """Read a parsed osrlib document, or its bare payload. Also returns the path at which the payload stands.

    An unknown field is an error, unless a later osrlib wrote the document: then it is left out, and reported.
    """
    if is_map(document):
        raise InputError(f"{what} is a One Page Dungeon map: `delvelog convert` makes an adventure of it")
    if not (isinstance(document, dict) and "payload" in document):
        return read_parsed(_without_schema(document), shape, what, dialect), "$"
    if document.get("kind") != kind:
        raise InputError(f"{what}: its `kind` is {str(document.get('kind'))[:40]!r}, not {kind!r}")
    if problem := _version_problem(document, kind):
        raise InputError(f"{what}: {problem}")
    unknown: list[str] | None = [] if is_from_later_osrlib(document) else None
    envelope = read_parsed({"payload": document["payload"]}, _Envelope[shape], what, dialect, unknown)  # type: ignore[valid-type]
    if unknown:
        # One path for each name, since a new field is on every part of its kind.
        report(what, list({path.rpartition(".")[2]: path for path in reversed(unknown)}.values())[::-1])
    return envelope.payload, "$.payload"


def _without_schema(document: object) -> object:
    """An editor finds a file's schema by this key."""
    if isinstance(document, dict):
        return {key: value for key, value in document.items() if key != "$schema"}
    return document


def _version_problem(document: dict[str, Any], kind: str) -> str | None:
    readable, version = _READABLE[kind], document.get("schema_version")
    if version is not True and version in readable:
        return None
    return f"its `schema_version` is {version!r:.40}, not from {readable[0]} to {readable[-1]}"


def parse_setting(source: object, what: str = "the setting") -> Setting:
    setting, root = payload_of(as_json(source, what), "setting", Setting, what, dialect=ADVENTURES)
    SettingFaults(setting, root).raise_any(what)
    return setting if root == "$" else with_towns_read_aloud(setting)


def parse_placement(source: object, what: str = "the placement") -> Placement:
    """It is checked with its adventure."""
    return read(_without_schema(as_json(source, what)), Placement, what, ADVENTURES)


def parse_adventure(
    source: object,
    what: str = "the adventure",
    report: Report = _warn,
    *,
    setting: Setting | None = None,
    placement: Placement | None = None,
    in_play: Adventure | None = None,
) -> Adventure:
    """A `setting` or a `placement` stands in for the document's own. What is still lacking is kept from `in_play`."""
    document: Any = as_json(source, what)
    _other_consequences(document).raise_any(what)
    adventure, root = payload_of(document, "adventure", Adventure, what, report, ADVENTURES)
    if root != "$":
        adventure = as_meant_in(document["schema_version"], adventure, document["payload"])
    if setting and adventure.setting and adventure.setting.id != setting.id and adventure.placement and not placement:
        raise InputError(f"{what} is placed in the setting {adventure.setting.id!r}: place it in {setting.id!r}")
    kept = in_play or adventure
    adventure = replace(
        adventure,
        setting=setting or adventure.setting or kept.setting,
        placement=placement or adventure.placement or kept.placement,
    )
    _faults_of(adventure, root).raise_any(what)
    return adventure


def _faults_of(adventure: Adventure, root: str) -> Faults:
    """The setting's come first and then the placement's, since each check leans on the one before."""
    world, setting, placement = World(adventure), adventure.setting, adventure.placement
    if setting and (unsound := SettingFaults(setting, f"{root}.setting")):
        return unsound
    if setting and placement and (misplaced := PlacementFaults(world, setting, placement, root)):
        return misplaced
    faults = PartFaults(world)
    faults.unless(setting or not placement, f"{root}.placement", NEEDS_A_SETTING)
    faults.adventure(root)
    return faults


def every_fault(document: Any) -> list[Fault]:
    """Those of shape and of reference, for a parsed adventure that won't load. Empty, if it is another kind of file."""
    is_wrapped = isinstance(document, dict) and "payload" in document
    root, body = (("payload",), document["payload"]) if is_wrapped else ((), _without_schema(document))
    is_mislabelled = is_wrapped and document.get("kind") != "adventure"
    if is_map(document) or (is_mislabelled and not _part(body, "dungeons")):
        return []
    faults = [Fault("its `kind` is not 'adventure'", "$.kind")] if is_mislabelled else []
    if is_wrapped and (problem := _version_problem(document, "adventure")):
        faults.append(Fault(problem, "$.schema_version"))
    mender = Mender(ADVENTURES, allow_unknown=is_wrapped and is_from_later_osrlib(document))
    mended = mender.mend(with_integers(body), Adventure, root)
    faults += mender.faults
    try:
        adventure = convert(mended, Adventure)
    except ValidationError:
        return faults
    if any(mender.is_made_up((*root, "dungeons", index)) for index in range(len(adventure.dungeons))):
        return faults  # all that names a part of that dungeon would seem to be at fault too
    for fault in _faults_of(adventure, path_of(root)):
        if not mender.is_doubtful(place := steps_of(fault.path)):
            faults.append(replace(fault, path=path_of(mender.as_written(place))))
    return faults


def parse_party(document: object, what: str = "the party", catalog: Catalog | None = None) -> tuple[Character, ...]:
    """`catalog` is that of the adventure in which it starts."""
    if _part(document, "kind") == "character":
        document = [document]
    if isinstance(document, list | tuple):
        document = {"characters": document}
    party, root = payload_of(as_json(document, what), "party", _Party, what)
    faults = Faults()
    placed = [(f"{root}.characters[{index}]", each) for index, each in enumerate(party.characters)]
    living = sum(each.current_hp > 0 for each in party.characters)
    faults.unless(living <= MAX_PARTY, f"{root}.characters", "more than the limit of 100 living members")
    faults.unless_unique((f"{path}.id", each.id) for path, each in placed if each.id)
    faults.unless_unique((f"{path}.inventory", name) for path, each in placed for name in instance_ids(each))
    for path, character in placed:
        faults += character_faults(character, path, catalog or srd())
    faults.raise_any(what)
    races = {each.race for each in (catalog or srd()).classes.values()}
    return tuple(_with_plain_race(each, races) for each in party.characters)


def _with_plain_race(character: Character, races: set[str]) -> Character:
    """Any race is allowed, so `Dwarf` would pass for one of its own, which no rule for dwarves reaches."""
    plain = character.race.strip().lower()
    return replace(character, race=plain) if character.race not in races and plain in races else character


def party_document(party: tuple[Character, ...]) -> dict[str, object]:
    return {"kind": "party", "schema_version": SCHEMA_VERSION, "payload": {"characters": party}}


def _other_consequences(document: Any) -> Faults:
    """Say which commands a document may issue, where the decoder would only call the name invalid."""
    allowed = [tag_of(kind) for kind in get_args(Consequence)]
    root, body = ("$.payload", document["payload"]) if _part(document, "payload") else ("$", document)
    faults = Faults()
    for holders, field in (("triggers", "consequences"), ("quests", "rewards")):
        for index, holder in _listed(body, holders):
            for position, command in _listed(holder, field):
                name = _part(command, "command_type")
                why = " (a document carries no characters)" if name == "add_member" else ""
                faults.unless(
                    not isinstance(name, str) or OSRLIB.tags.get(name, name) in allowed,
                    f"{root}.{holders}[{index}].{field}[{position}]",
                    f"{str(name)[:40]!r} is no authored consequence{why}; those are {', '.join(allowed)}",
                )
    return faults


def _part(parent: object, key: str) -> object:
    return parent.get(key) if isinstance(parent, dict) else None


def _listed(parent: object, key: str) -> "enumerate[object]":
    part = _part(parent, key)
    return enumerate(part if isinstance(part, list) else [])


def start_command(
    name: str,
    adventure: object,
    party: object,
    seed: int | None = None,
    ruleset: Ruleset | Mapping[str, Any] | None = None,
    campaign_id: str | None = None,
) -> StartSession:
    """Entry 0's command, from parsed documents or loaded ones."""
    rules = read({} if ruleset is None else ruleset, Ruleset, "the ruleset", OSRLIB)
    loaded = parse_adventure(adventure)
    members = parse_party(party, catalog=World(loaded).catalog)
    return StartSession(name, seed_text(seed), rules, members, loaded, campaign_id)
