"""The commands that osrlib spells another way. They are logged as the engine's own."""

from delvelog.domain.base.dialects import Dialect, Fields, Reader
from delvelog.domain.commands.combat import SpawnNpcParty
from delvelog.domain.content.osrlib.dialect import CONTENT


def _npc_party(fields: Fields, reader: Reader) -> Fields:
    if (count := fields.pop("count_fixed", None)) is None:
        return fields
    if type(count) is not int or count < 1 or fields.get("count_dice"):
        raise reader.fault("give `count_dice`, or a `count_fixed` of 1 or more")
    return fields | {"count_dice": str(count)}


OSRLIB = Dialect(
    {**CONTENT.respellings, SpawnNpcParty: _npc_party},
    {"remove_item": "take_item", "remove_coins": "take_coins"},
)
