"""The commands that osrlib spells another way. They are logged as the engine's own."""

from delvelog.domain.base.dialects import Dialect, DocumentReader, Fields, Respelling
from delvelog.domain.commands.combat import Declare, Evade, SpawnNpcParty
from delvelog.domain.commands.dungeon import AdvanceTime, Interact, PlaceParty
from delvelog.domain.commands.hirelings import EnrolRecruit
from delvelog.domain.commands.party import CheckLoyalty, DismissRetainer, GrantCoins, GrantItem, GrantValuable
from delvelog.domain.commands.table import ClearCondition, DealDamage, Heal, SetCondition
from delvelog.domain.content.declaration import BattleDeclaration
from delvelog.domain.content.goods import UnfoundValuable
from delvelog.domain.content.osrlib.dialect import CONTENT

_ON_A_GRID = (
    "declare_tactical_round",
    "move_combatant",
    "take_tactical_action",
    "end_tactical_turn",
    "set_battlefield",
)
# Why each of these is refused.
NOT_PLAYED = dict.fromkeys(_ON_A_GRID, "delvelog has no tactical grid, and fights in ranks with `declare`")


def _placing(fields: Fields, reader: DocumentReader) -> Fields:
    """osrlib names the town within the `location`."""
    if not isinstance(place := fields.get("location"), dict) or "town_id" not in place:
        return fields
    location = {name: each for name, each in place.items() if name != "town_id"}
    return {"town_id": place["town_id"]} | fields | {"location": location}


def _npc_party(fields: Fields, reader: DocumentReader) -> Fields:
    if (count := fields.pop("count_fixed", None)) is None:
        return fields
    if type(count) is not int or count < 1 or fields.get("count_dice"):
        raise reader.fault("give `count_dice`, or a `count_fixed` of 1 or more")
    return fields | {"count_dice": str(count)}


def _renaming(theirs: str, ours: str) -> Respelling:
    return lambda fields, reader: {
        ours if name == theirs and ours not in fields else name: each for name, each in fields.items()
    }


def _optional(name: str) -> Respelling:
    """osrlib leaves out what is null here."""
    return lambda fields, reader: {name: None} | fields


def _healing(fields: Fields, reader: DocumentReader) -> Fields:
    if "character_id" in fields:
        fields.setdefault("healing_source", "magical")
    return _TARGET(fields, reader)


def _valuable(fields: Fields, reader: DocumentReader) -> Fields:
    """Its `phrase` is as that of a valuable in a cache, and a null weight is the usual one for its kind."""
    fields = {"character_id": None, "value_gp": None} | CONTENT.respellings[UnfoundValuable](fields, reader)
    if fields.get("weight_coins", 0) is None:
        fields["weight_coins"] = 1 if fields.get("kind") == "gem" else 10
    return fields


def _parting(fields: Fields, reader: DocumentReader) -> Fields:
    return fields | {"stay": True} if fields.get("command_type") == "part_ways" else fields


def _declaration(fields: Fields, reader: DocumentReader) -> Fields:
    ammunition_id = fields.pop("ammunition_id", None)
    return fields | {"item_id": ammunition_id} if ammunition_id else fields


def _enrolment(fields: Fields, reader: DocumentReader) -> Fields:
    """osrlib lists the scores that are `lowered` and `raised`, each by a positive amount."""
    trade = fields.get("adjustment") or {}
    if not isinstance(trade, dict) or not trade.keys() <= {"lowered", "raised"}:
        return fields
    sides = reader.at(".adjustment").read(trade, dict[str, dict[str, int]])
    lowered = {ability: -amount for ability, amount in sides.get("lowered", {}).items()}
    return fields | {"adjustment": lowered | sides.get("raised", {})}


_TARGET = _renaming("character_id", "target_id")

OSRLIB = Dialect(
    {
        **CONTENT.respellings,
        PlaceParty: _placing,
        SpawnNpcParty: _npc_party,
        **dict.fromkeys((DealDamage, SetCondition, ClearCondition), _TARGET),
        **dict.fromkeys((Interact, GrantItem, GrantCoins), _optional("character_id")),
        AdvanceTime: _optional("n"),
        **dict.fromkeys((CheckLoyalty, DismissRetainer), _renaming("member_id", "character_id")),
        **dict.fromkeys((BattleDeclaration, Declare), _declaration),
        EnrolRecruit: _enrolment,
        Evade: _parting,
        GrantValuable: _valuable,
        Heal: _healing,
    },
    {
        "part_ways": "evade",
        "remove_item": "take_item",
        "remove_coins": "take_coins",
        "use_feature": "interact",
        "damage_member": "deal_damage",
        "heal_member": "heal",
        "set_member_condition": "set_condition",
        "clear_member_condition": "clear_condition",
    },
)
