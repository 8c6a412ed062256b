"""Bringing monsters and NPC adventurers into an encounter."""

from typing import Literal, get_args

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Equipped, Inventory, slot_for
from delvelog.domain.content.occupants import Occupant
from delvelog.domain.content.rows.adventurers import adventurer_rows, kits
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.sheets import Effect, Sheet
from delvelog.domain.content.terms import DAY, Ability, Alignment
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import has, trait
from delvelog.domain.rules.monsters.leaders import choose_leaders, promote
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
    # At home, where a large group has its chief.
    in_lair: bool = False
    # Those who have been met before, and how long ago the party left them.
    occupants: tuple[Occupant, ...] = ()
    rounds_away: int = 0
    # What they are known as, in place of their kind's name.
    name: str | None = None
    # In place of rolls, in order.
    hit_points: tuple[int, ...] = ()
    # Whether it has the leaders that its kind usually has.
    finds_leaders: bool = True
    # Laid on each of them.
    effects: tuple[Effect, ...] = ()
    morale: int | None = None


def spawn(play: Play, band: Band, distance_feet: int) -> None:
    group_id = play.new_id("group")
    if band.npc_party:
        _spawn_adventurers(play, group_id, band.npc_party, band.npc_count, distance_feet)
    elif band.occupants:
        _bring_back(play, group_id, band, distance_feet)
    else:
        _spawn_monsters(play, group_id, band, distance_feet)
    if band.morale:
        play.emit(ev.MoraleSetEvent(group_id, band.morale))


def _spawn_adventurers(play: Play, group_id: str, party_kind: PartyKind, count: int, distance_feet: int) -> None:
    npc_ids = tuple(play.new_id("npc") for _ in range(count))
    play.emit(ev.GroupAppearedEvent(group_id, "Adventurers", npc_ids, distance_feet))
    alignment = play.pick("spawn", get_args(Alignment))
    sheets = {npc_id: _adventurer(play, party_kind, alignment) for npc_id in npc_ids}
    for npc_id, sheet in sheets.items() if party_kind == "expert" else ():
        sheets[npc_id] = replace(sheet, inventory=with_magic_items(play, member_from(npc_id, sheet)))
    play.emit(ev.NpcPartySpawnedEvent(group_id, party_kind, sheets))
    for npc_id in npc_ids:
        if isinstance(npc := play.state.foes[npc_id], Member):
            give_adventurer_magic(play, npc)


def _spawn_monsters(play: Play, group_id: str, band: Band, distance_feet: int) -> None:
    """Leaders stand at the back, the greatest last."""
    state, monsters = play.state, play.state.catalog.monsters
    kinds = {play.new_id("monster"): monsters[template_id] for template_id in band.template_ids}
    label = band.name or monsters[band.template_ids[0]].name
    play.emit(ev.GroupAppearedEvent(group_id, label, tuple(kinds), distance_feet))
    stated = dict(zip(kinds, band.hit_points, strict=False))
    for kind in (monsters[template_id] for template_id in dict.fromkeys(band.template_ids)):
        hit_points = {
            monster_id: stated.get(monster_id) or _hit_points(play, kind)
            for monster_id, each in kinds.items()
            if each is kind
        }
        alignment = band.alignment or play.pick("spawn", kind.alignments)
        is_led = kind.leaders and band.finds_leaders and not stated
        chosen = choose_leaders(play, kind, len(hit_points), in_lair=band.in_lair) if is_led else []
        leaders = dict(zip(reversed(hit_points), chosen, strict=False))
        hit_points |= {monster_id: leader.hit_points for monster_id, leader in leaders.items()}
        name = band.name or kind.name
        play.emit(ev.MonstersSpawnedEvent(group_id, kind.id, name, alignment, hit_points, band.carries_treasure))
        if kind.looks and not band.name:
            play.emit(ev.NarratedEvent(kind.looks))
        for monster_id in hit_points:
            if isinstance(monster := state.foes[monster_id], Foe):
                if kind.id in state.catalog.monster_powers:
                    give_monster_magic(play, monster)
                if monster_id in leaders:
                    promote(play, monster, leaders[monster_id])
                for effect in band.effects:
                    attach(play, monster, effect)


def _bring_back(play: Play, group_id: str, band: Band, distance_feet: int) -> None:
    """The same monsters, with their wounds, their spells and whatever still lies on them."""
    state = play.state
    label = state.catalog.monsters[band.template_ids[0]].name
    play.emit(ev.GroupAppearedEvent(group_id, label, tuple(each.id for each in band.occupants), distance_feet))
    for each in band.occupants:
        hit_points = {each.id: each.max_hp}
        play.emit(ev.MonstersSpawnedEvent(group_id, each.template_id, each.name, each.alignment, hit_points, True))
        foe = state.foes[each.id]
        for effect in each.effects:
            if "returning" not in effect.traits and (effect.ends_at is None or effect.ends_at > state.clock):
                if effect.condition and not has(foe, effect.condition):
                    play.emit(ev.ConditionGainedEvent(foe.id, effect.condition))
                play.emit(ev.EffectAttachedEvent(foe.id, effect))
        if each.memorized_spells:
            play.emit(ev.SpellsKnownEvent(foe.id, each.memorized_spells))
        if (hp := _mended(play, foe, each.current_hp, band.rounds_away)) < foe.max_hp:
            play.emit(ev.HitPointsEvent(foe.id, hp, foe.max_hp))


def _mended(play: Play, foe: Foe | Member, hp: int, rounds: int) -> int:
    """Its hit points after regenerating, and 1d3 for each full day of rest."""
    if regenerates := trait(foe, "regenerates"):
        hp = max(1, hp, min(hp + regenerates * rounds, foe.max_hp - trait(foe, "burns")))
    days = min(rounds // DAY, foe.max_hp - hp)
    return max(1, hp + sum(play.die("healing", 3) for _ in range(days)))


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
