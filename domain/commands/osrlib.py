"""The commands that osrlib spells another way. They are logged as the engine's own."""

from collections.abc import Callable

from delvelog.domain.base.dialects import Dialect, Fields, Reader
from delvelog.domain.commands.combat import SpawnNpcParty
from delvelog.domain.commands.dungeon import Location, PlaceParty
from delvelog.domain.content.osrlib.dialect import CONTENT

NEEDS_A_SETTING = "this needs a setting, which is a map of the wilderness, and delvelog does not play those"


def without_setting(*names: str) -> Callable[[Fields, Reader], Fields]:
    """These fields must be empty."""

    def respell(fields: Fields, reader: Reader) -> Fields:
        for name in names:
            if fields.pop(name, None) is not None:
                raise reader.at(f".{name}").fault(NEEDS_A_SETTING)
        return fields

    return respell


def _npc_party(fields: Fields, reader: Reader) -> Fields:
    if (count := fields.pop("count_fixed", None)) is None:
        return fields
    if type(count) is not int or count < 1 or fields.get("count_dice"):
        raise reader.fault("give `count_dice`, or a `count_fixed` of 1 or more")
    return fields | {"count_dice": str(count)}


OSRLIB = Dialect(
    {
        **CONTENT.respellings,
        Location: without_setting("town_id"),
        PlaceParty: without_setting("hex"),
        SpawnNpcParty: _npc_party,
    },
    {"remove_item": "take_item", "remove_coins": "take_coins"},
)
