"""Bringing monsters and NPC adventurers into an encounter."""

from typing import Literal, get_args

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Equipped, Inventory, slot_for
from delvelog.domain.content.rows.adventurers import adventurer_rows, kits
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.sheets import Sheet
from delvelog.domain.content.terms import Ability, Alignment
from delvelog.domain.rules.monsters.magic import give_adventurer_magic, give_monster_magic, with_magic_items
from delvelog.domain.rules.party.experience import level_hit_points
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member
from delvelog.domain.state.party import member_from

PartyKind = Literal["basic", "expert"]


class Band(Frozen):
    """One group that is about to be met: a template id for each monster, or a party of adventurers."""

    template_ids: tuple[str, ...] = ()
    alignment: Alignment | None = None
    npc_party: PartyKind | None = None
    npc_count: int = 0
    carries_treasure: bool = True


def spawn(play: Play, band: Band, distance_feet: int) -> None:
    group_id, monsters = play.new_id("group"), play.state.catalog.monsters
    if band.npc_party:
        npc_ids = tuple(play.new_id("npc") for _ in range(band.npc_count))
        play.emit(ev.GroupAppearedEvent(group_id, "Adventurers", npc_ids, distance_feet))
        alignment = play.pick("spawn", get_args(Alignment))
        sheets = {npc_id: _adventurer(play, band.npc_party, alignment) for npc_id in npc_ids}
        for npc_id, sheet in sheets.items() if band.npc_party == "expert" else ():
            sheets[npc_id] = replace(sheet, inventory=with_magic_items(play, member_from(npc_id, sheet)))
        play.emit(ev.NpcPartySpawnedEvent(group_id, band.npc_party, sheets))
        for npc_id in npc_ids:
            if isinstance(npc := play.state.foes[npc_id], Member):
                give_adventurer_magic(play, npc)
        return
    kinds = {play.new_id("monster"): monsters[template_id] for template_id in band.template_ids}
    play.emit(ev.GroupAppearedEvent(group_id, monsters[band.template_ids[0]].name, tuple(kinds), distance_feet))
    for kind in (monsters[template_id] for template_id in dict.fromkeys(band.template_ids)):
        hit_points = {monster_id: _hit_points(play, kind) for monster_id, each in kinds.items() if each is kind}
        alignment = band.alignment or play.pick("spawn", kind.alignments)
        play.emit(ev.MonstersSpawnedEvent(group_id, kind.id, kind.name, alignment, hit_points, band.carries_treasure))
        for monster_id in hit_points if kind.id in play.state.catalog.monster_powers else ():
            if isinstance(monster := play.state.foes[monster_id], Foe):
                give_monster_magic(play, monster)


def _hit_points(play: Play, kind: Monster) -> int:
    return kind.fixed_hp or max(
        1, sum([play.die("hit_points", kind.hit_die) for _ in range(kind.hit_dice)]) + kind.hp_bonus
    )


def _adventurer(play: Play, party_kind: PartyKind, alignment: Alignment) -> Sheet:
    row = play.pick("spawn", adventurer_rows())
    kind = play.state.catalog.classes[row.class_id]
    level = min(play.roll("spawn", row.basic_level if party_kind == "basic" else row.expert_level), len(kind.ranks))
    scores = {ability: play.roll("spawn", "3d6") for ability in get_args(Ability)}
    hp = sum(level_hit_points(play, "hit_points", kind, each, scores["con"]) for each in range(1, level + 1))
    kit = tuple(
        Equipped(item_id, 1, slot)
        for item_id in kits()[kind.id]
        if (slot := slot_for(play.state.catalog.equipment[item_id]))
    )
    return Sheet(
        name=f"NPC {kind.name.lower()}",
        class_id=kind.id,
        race=kind.race,
        level=level,
        xp=kind.ranks[level - 1].xp,
        scores=scores,
        alignment=alignment,
        max_hp=hp,
        current_hp=hp,
        inventory=Inventory(equipped=kit),
    )
