"""The fields of parties, items and rulesets that osrlib has and the engine spells another way."""

import msgspec

from delvelog.domain.base.dialects import Dialect, DocumentReader, Fields, Respelling
from delvelog.domain.content.character import Character
from delvelog.domain.content.goods import UnfoundValuable
from delvelog.domain.content.hazards import RollModifier, Slide
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.likenesses import LIKENESSES
from delvelog.domain.content.osrlib.classes import class_row
from delvelog.domain.content.osrlib.spells import spell_row
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.templates import ItemTemplate

SCHEMA_VERSIONS = range(1, 8)
_METHODS = ("3d6", "4d6_drop_lowest")


def _character(fields: Fields, reader: DocumentReader) -> Fields:
    if fields.get("kind") == "character" and isinstance(fields.get("payload"), dict):
        if fields.get("schema_version") not in SCHEMA_VERSIONS:
            raise reader.at(".schema_version").fault(f"it is not from 1 to {SCHEMA_VERSIONS[-1]}")
        fields = dict(fields["payload"])
    if (custom := fields.pop("custom_class", None)) is None:
        return fields
    kind = reader.at(".custom_class").read(custom, CharacterClass)
    brought = reader.at(".homebrew").read(fields.get("homebrew") or {}, Homebrew)
    return fields | {"homebrew": msgspec.structs.replace(brought, classes=(kind, *brought.classes))}


def _item(fields: Fields, reader: DocumentReader) -> Fields:
    """An item has one name here, and it is the one for a sentence."""
    fields = LIKENESSES[ItemTemplate](fields, reader)
    fields.pop("display_name_plural", None)
    if name := reader.at(".display_name").read(fields.pop("display_name", ""), str).strip():
        fields["name"] = name[0].upper() + name[1:]
    return fields


def _valuable(fields: Fields, reader: DocumentReader) -> Fields:
    """A `phrase` is its name again, with an article."""
    phrase = fields.pop("phrase", "")
    return fields | {"name": phrase} if phrase and not str(fields.get("name", "")).strip() else fields


def _ruleset(fields: Fields, reader: DocumentReader) -> Fields:
    if fields.get("combat_mode") == "range_track":  # its name before schema 5
        fields["combat_mode"] = "abstract"
    method = fields.pop("ability_score_method", _METHODS[0])
    if method not in _METHODS:
        raise reader.at(".ability_score_method").fault("it is '3d6' or '4d6_drop_lowest'")
    return fields if method == _METHODS[0] else fields | {"roll_4d6_drop_lowest": True}


def _without_unused(*names: str) -> Respelling:
    """osrlib writes these fields, empty, where they have no meaning."""
    return lambda fields, reader: {name: each for name, each in fields.items() if each or name not in names}


CONTENT = Dialect(
    {
        **LIKENESSES,
        Character: _character,
        CharacterClass: lambda fields, reader: class_row(LIKENESSES[CharacterClass](fields, reader), reader),
        RollModifier: _without_unused("dice", "versus_other_alignment", "melee_only", "from_item"),
        Slide: _without_unused("hidden"),
        ItemTemplate: _item,
        Ruleset: _ruleset,
        Spell: lambda fields, reader: spell_row(LIKENESSES[Spell](fields, reader), reader),
        UnfoundValuable: _valuable,
    }
)
