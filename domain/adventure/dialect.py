"""What an adventure's file may say in another way than a log holds it, and what osrlib's later schemas mean."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from delvelog.domain.adventure.document import Adventure, Described, Dungeon, Setting, Wandering
from delvelog.domain.adventure.drawn_levels import with_maps_read
from delvelog.domain.base.dialects import Dialect, DocumentReader, Fields
from delvelog.domain.commands.osrlib import OSRLIB
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.likenesses import like_earlier_rows


def _with_rows_like_others(fields: Fields, reader: DocumentReader) -> Fields:
    return fields | {name: like_earlier_rows(fields[name]) for name in Homebrew.__struct_fields__ if name in fields}


def _wandering(fields: Fields, reader: DocumentReader) -> Fields:
    is_enabled = reader.at(".enabled").read(fields.pop("enabled", True), bool)
    return fields if is_enabled else fields | {"chance_in_six": 0}


ADVENTURES = Dialect(
    {
        **OSRLIB.respellings,
        Adventure: _with_rows_like_others,
        Setting: _with_rows_like_others,
        Dungeon: with_maps_read,
        Wandering: _wandering,
    },
    OSRLIB.tags,
)


def as_meant_in(schema_version: int, adventure: Adventure, payload: Fields) -> Adventure:
    """The same fields mean other things from schema 5 on. `payload` is the adventure as it was written."""
    if schema_version >= 5:
        adventure = replace(adventure, town=_since_5(adventure.town), dungeons=_since_5(adventure.dungeons))
        adventure = replace(adventure, setting=adventure.setting and with_towns_read_aloud(adventure.setting))
    if schema_version >= 6:
        quests = zip(adventure.quests, payload.get("quests", ()), strict=True)
        meant = (quest if "wins_on" in written else replace(quest, wins_on="return") for quest, written in quests)
        adventure = replace(adventure, quests=tuple(meant))
    return adventure


def with_towns_read_aloud(setting: Setting) -> Setting:
    """As osrlib means a setting."""
    return replace(setting, towns=tuple(replace(each, town=_since_5(each.town)) for each in setting.towns))


def _since_5(part: Any) -> Any:
    """A `description` is read aloud."""
    if isinstance(part, tuple) and part and isinstance(part[0], Struct):
        return tuple(map(_since_5, part))
    if not isinstance(part, Described):
        return part
    fields = {name: _since_5(each) for name, each in asdict(part).items()}
    if not part.read_aloud:
        fields["read_aloud"], fields["description"] = fields["description"], ""
    return replace(part, **fields)
