"""Reading a save, a campaign or a party's state of any schema as chapters."""

from functools import partial
from typing import Any

from msgspec.structs import asdict, replace

from delvelog.domain.base.dialects import Dialect, DocumentReader, Fields
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands.osrlib import OSRLIB
from delvelog.domain.content.character import CarriedValuable, Character
from delvelog.domain.loader import Report, payload_of
from delvelog.importers.saves import blocks
from delvelog.importers.saves import document as doc
from delvelog.importers.saves.blocks import SavedChapter

# Fields that osrlib writes, and that repeat another, or serve only its own workings or its screens.
_PASSED_OVER: dict[type, tuple[str, ...]] = {
    blocks.SavedAbsentee: ("left_round", "player_effect_ids", "treasure_baseline_cp"),
    blocks.SavedAdventureState: ("concluded_round", "parked_player_effect_ids"),
    blocks.SavedCampaign: ("from_party_state", "id", "name"),
    blocks.SavedCampaignRun: ("number", "opened_round", "opening_digest", "outcome"),
    blocks.SavedPartyState: ("player_effect_ids", "provisions_day"),
    blocks.SavedRun: ("master_seed", "opening", "player_handle_key", "rng_streams"),
    blocks.SavedTownState: ("items", "spells"),
    doc.SavedBattle: ("arrived_round", "concentration", "melee_engagements", "morale", "range_scale", "started_round"),
    doc.SavedDefeat: ("monster_id", "outcome", "template_id"),
    doc.SavedDefinition: (
        "duration_amount",
        "duration_dice",
        "duration_unit",
        "permanent",
        "stacking",
        "tick_interval_rounds",
    ),
    doc.SavedDoor: ("known_not_locked",),
    doc.SavedDungeons: ("entry_checked_area", "trap_doors"),
    doc.SavedEncounter: (
        "description",
        "evading",
        "hostile_deadline",
        "kind",
        "monsters_surprised",
        "party_surprised",
        "round",
    ),
    doc.SavedExploration: ("provisions_day",),
    doc.SavedGroup: ("label_plural",),
    doc.SavedModifier: ("from_item",),
    doc.SavedMonster: ("disguise_ended", "last_damaged_round", "missiles_day", "stat_modifiers"),
    doc.SavedNote: ("pile", "sites"),
    doc.SavedRegion: ("items", "sites", "spells"),
    doc.SavedOwnDrops: ("coins", "valuable_ids"),
    doc.SavedRecruit: ("dropped", "rolls", "sub_par"),
    doc.SavedRetainer: ("adventure_share_cp", "treasure_baseline_cp"),
    doc.SavedTreasure: ("lair_area_ref", "origin"),
}
_WORKINGS = {"master_seed", "player_effect_ids", "player_handle_key", "rng_streams"}


def _without(names: tuple[str, ...], fields: Fields, reader: DocumentReader) -> Fields:
    return {name: each for name, each in fields.items() if name not in names}


def _only(kind: Any, fields: Fields, reader: DocumentReader) -> Fields:
    return {name: fields[name] for name in kind.__struct_fields__ if name in fields}


def _battle(fields: Fields, reader: DocumentReader) -> Fields:
    """Each thrown weapon is a list of three."""
    thrown = reader.at(".thrown_weapons").read(fields.get("thrown_weapons", []), list[tuple[Any, Any, Any]])
    named = [dict(zip(doc.SavedThrow.__struct_fields__, each, strict=True)) for each in thrown]
    return _without(_PASSED_OVER[doc.SavedBattle], fields, reader) | {"thrown_weapons": named}


def _valuable(fields: Fields, reader: DocumentReader) -> Fields:
    """Outside its adventure, osrlib calls it `@KEY/ID`."""
    named = fields.get("authored_id")
    return fields | {"authored_id": named.partition("/")[2]} if isinstance(named, str) and named[:1] == "@" else fields


SAVES = Dialect(
    {
        **OSRLIB.respellings,
        **{kind: partial(_without, names) for kind, names in _PASSED_OVER.items()},
        # The catalog has the rest of a monster's figures, and the import itself names what else these leave.
        **{kind: partial(_only, kind) for kind in (doc.SavedTemplate, doc.SavedSheet, doc.SavedHeld, doc.Save)},
        CarriedValuable: _valuable,
        doc.SavedBattle: _battle,
    },
    OSRLIB.tags,
)


def chapters_in(document: object, what: str, report: Report) -> list[SavedChapter]:
    given = document if isinstance(document, dict) else {}
    kind, body = given.get("kind"), given.get("payload", given)
    if kind == "campaign":
        chapters = blocks.chapters_of_campaign(payload_of(document, kind, blocks.SavedCampaign, what, report, SAVES)[0])
    elif kind == "party_state":
        chapters = blocks.chapters_of_party_state(
            payload_of(document, kind, blocks.SavedPartyState, what, report, SAVES)[0]
        )
    elif isinstance(body, dict) and "run" in body:
        chapters = blocks.chapters_of_save(payload_of(document, "save", blocks.SavedBlocks, what, report, SAVES)[0])
    else:
        chapters = [SavedChapter(**asdict(payload_of(document, "save", doc.Save, what, report, SAVES)[0]))]
        if unknown := sorted(body.keys() - {*doc.Save.__struct_fields__, *_WORKINGS}):
            chapters[0].omissions = (("parts of the save that this release does not know", *unknown),)
    last = chapters[-1]
    if last.mode == "tactical" or (last.battle and last.battle.grid):
        raise InputError(
            f"{what} was made in a battle on the tactical grid, and delvelog has none: "
            "finish the battle in osrlib, and save again"
        )
    last.party = replace(last.party, members=tuple(_rearmed(each, last.battle) for each in last.party.members))
    last.npcs = tuple(_rearmed(each, last.battle) for each in last.npcs)
    return chapters


def _rearmed(character: Character, battle: doc.SavedBattle | None) -> Character:
    """Here a weapon that has been thrown stays in its owner's inventory."""
    wielded = list(character.inventory.wielded)
    for each in reversed(battle.thrown_weapons) if battle else ():
        if each.thrower_id == character.id:
            wielded.insert(each.index, each.weapon)
    return replace(character, inventory=replace(character.inventory, wielded=tuple(wielded)))
