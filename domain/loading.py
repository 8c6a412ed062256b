"""Reading adventures and parties out of parsed documents."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Generic, TypeVar, get_args

from msgspec import Meta, Struct

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.story import Consequence
from delvelog.domain.adventure.validation import AdventureFaults, Faults
from delvelog.domain.adventure.world import World
from delvelog.domain.catalog.classes import classes
from delvelog.domain.catalog.equipment import equipment
from delvelog.domain.catalog.magic_items import magic_items
from delvelog.domain.catalog.spells import spells
from delvelog.domain.character import CarriedItem, Character
from delvelog.domain.dice import seed_text
from delvelog.domain.documents import as_json, convert
from delvelog.domain.entry import StartSession
from delvelog.domain.errors import InputError
from delvelog.domain.goods import Slot
from delvelog.domain.rules.creatures import slot_for
from delvelog.domain.ruleset import Ruleset
from delvelog.domain.templates import ItemTemplate
from delvelog.domain.values import MAX_LIST, MAX_PARTY, tag_of

T = TypeVar("T")

SCHEMA_VERSIONS = (2, 3, 4)


class _Envelope(Struct, Generic[T]):
    payload: T


class _Party(Struct):
    characters: Annotated[tuple[Character, ...], Meta(min_length=1, max_length=MAX_LIST)]


def payload_of(document: object, kind: str, shape: type[T], what: str) -> tuple[T, str]:
    """Read an osrlib document, or its bare payload. Also returns the path at which the payload stands."""
    if not (isinstance(document, dict) and "payload" in document):
        return convert(document, shape, what), "$"
    if document.get("kind") != kind:
        raise InputError(f"{what}: its `kind` is {str(document.get('kind'))[:40]!r}, not {kind!r}")
    if document.get("schema_version") not in SCHEMA_VERSIONS:
        raise InputError(f"{what}: its `schema_version` is {document.get('schema_version')!r:.40}, not 2, 3 or 4")
    return convert(document, _Envelope[shape], what).payload, "$.payload"  # type: ignore[valid-type]


def parse_adventure(document: object, what: str = "the adventure") -> Adventure:
    document = as_json(document, what)
    _refuse_other_consequences(document, what)
    adventure, root = payload_of(document, "adventure", Adventure, what)
    AdventureFaults(World(adventure), root).raise_any(what)
    return adventure


def parse_party(document: object, what: str = "the party") -> tuple[Character, ...]:
    if isinstance(document, list | tuple):
        document = {"characters": document}
    party, root = payload_of(document, "party", _Party, what)
    faults = Faults()
    placed = [(f"{root}.characters[{index}]", each) for index, each in enumerate(party.characters)]
    living = sum(each.current_hp > 0 for each in party.characters)
    faults.unless(living <= MAX_PARTY, f"{root}.characters", "more than the limit of 100 living members")
    faults.unless_unique((f"{path}.id", each.id) for path, each in placed if each.id)
    faults.unless_unique((f"{path}.inventory", name) for path, each in placed for name in instance_ids(each))
    for path, character in placed:
        faults += character_faults(character, path)
    faults.raise_any(what)
    return party.characters


def instance_ids(character: Character) -> Iterator[str]:
    yield from (valuable.instance_id for valuable in character.inventory.valuables)
    yield from (item.item_id for item, _ in character.inventory.by_slot() if item.template is None)


def character_faults(character: Character, path: str) -> Faults:
    faults = Faults()
    faults.unless_known(character.class_id, classes(), f"{path}.class_id", "class")
    if kind := classes().get(character.class_id):
        faults.unless(character.level <= len(kind.ranks), f"{path}.level", f"a {kind.id} has {len(kind.ranks)} levels")
    for spell_id in (*character.spell_book, *(each.spell_id for each in character.memorized_spells)):
        faults.unless_known(spell_id, spells(), path, "spell")
    place = f"{path}.inventory"
    for item, _ in character.inventory.by_slot():
        if isinstance(item.template, ItemTemplate):
            faults.unless_item(item.template, place)
        elif item.template:
            faults.unless_known(item.template, equipment(), place, "item")
        else:
            faults.unless_known(str(item.template_id), magic_items(), place, "magic item")
            faults.unless(item.base_item_id in (None, *equipment()), place, "`base_item_id` names no item")
            faults.unless(item.item_id not in equipment(), place, f"{item.item_id!r} is already in use")
    for item, slot in () if faults else character.inventory.by_slot():
        faults.unless(slot in (None, "wielded", _slot_of(item)), place, f"{item.item_id!r} is no {slot}")
    return faults


def _slot_of(item: CarriedItem) -> Slot | None:
    if item.template:
        return slot_for(equipment()[item.template] if isinstance(item.template, str) else item.template.as_row())
    magic = magic_items()[str(item.template_id)]
    return slot_for(equipment().get(item.base_item_id or magic.base or ""), magic)


def _refuse_other_consequences(document: Any, what: str) -> None:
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
                    not isinstance(name, str) or name in allowed,
                    f"{root}.{holders}[{index}].{field}[{position}]",
                    f"{str(name)[:40]!r} is no authored consequence{why}; those are {', '.join(allowed)}",
                )
    faults.raise_any(what)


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
    rules = convert({} if ruleset is None else ruleset, Ruleset, "the ruleset")
    return StartSession(name, seed_text(seed), rules, parse_party(party), parse_adventure(adventure), campaign_id)
