"""Retelling the encounter that a save was made in."""

from typing import Literal, cast

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import KeyedEncounter
from delvelog.domain.content.character import Character
from delvelog.domain.content.character_faults import character_faults
from delvelog.domain.content.terms import DAY, MAX_MONSTERS
from delvelog.domain.rules.combat.encounter import leadership
from delvelog.domain.rules.combat.morale import morale
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.items.magic_items import update_worn_effects
from delvelog.domain.rules.monsters.magic import give_monster_magic
from delvelog.domain.rules.party.members import sheet_from
from delvelog.domain.rules.places.layout import known_doors
from delvelog.domain.state import Foe, Member
from delvelog.importers.saves.document import SavedBattle, SavedEncounter, SavedGroup, SavedMonster
from delvelog.importers.saves.lairs import CARRIED, kind_of, scars
from delvelog.importers.saves.retelling import Retelling


def retell_encounter(telling: Retelling, encounter: SavedEncounter) -> None:
    save, state = telling.save, telling.state
    foes: dict[str | None, SavedMonster | Character] = {each.id: each for each in save.monsters}
    foes |= {each.id: each for each in save.npcs}
    foe_ids = [foe_id for group in encounter.groups for foe_id in group.monster_ids]
    ids = [*foe_ids, *state.party, *(group.id for group in encounter.groups)]
    if len(set(ids)) < len(ids) or not all(each in foes for each in foe_ids):
        raise telling.fault("encounter.groups", "a monster is missing, or two things share an id")
    if len(foe_ids) > MAX_MONSTERS:
        raise telling.fault("encounter.groups", "more than the limit of 1,000 monsters")
    area = None if state.outdoors else state.floor.areas.get(state.cell)
    in_lair = area and telling.level_of(encounter.area_ref or "") == (state.level, area.id)
    surprised = bool(save.battle.monsters_hold_rounds if save.battle else encounter.monsters_skip_rounds)
    area_id = area.id if area and in_lair else None
    telling.emit(ev.EncounterStartedEvent(telling.new_id("encounter"), area_id, False, surprised))
    for group in encounter.groups:
        _group(telling, group, [foes[each] for each in group.monster_ids])
    keyed = area.encounter if area and in_lair else None
    if keyed:
        _retell_lair(telling, encounter, keyed)
    for group in encounter.groups:
        if group.morale_ruling:
            telling.emit(ev.MoraleSetEvent(group.id, group.morale_ruling))
    telling.emit(ev.StanceChangedEvent(encounter.stance or "uncertain"))
    if encounter.stance_fixed:
        telling.emit(ev.StanceFixedEvent())
    telling.leave_unused(encounter)
    if save.battle:
        _battle(telling, save.battle)
    elif encounter.pursuit:
        telling.emit(ev.PursuedEvent(encounter.pursuit.gap_feet))
        telling.emit(ev.PursuitRoundEvent(encounter.pursuit.round, encounter.pursuit.gap_feet))
        if not state.outdoors and encounter.fled_through and encounter.fled_through in known_doors(state):
            telling.emit(ev.DoorwayTakenEvent(encounter.fled_through))
        telling.leave_unused(encounter.pursuit)


def _retell_lair(telling: Retelling, encounter: SavedEncounter, keyed: KeyedEncounter) -> None:
    """The morale that monsters have at home, and under their leaders."""
    state = telling.state
    for group in telling.save.dungeon_state.keyed_groups.get(encounter.area_ref or "", ()):
        for foe in filter(None, map(state.foes.get, group.monster_ids)):
            for effect in leadership(state, keyed, group.line) if foe.current_hp and group.line is not None else ():
                attach(telling, foe, effect)
    for each in encounter.groups if keyed.in_lair else ():
        first = state.foes[each.monster_ids[0]]
        if isinstance(first, Foe) and (score := state.catalog.monsters[first.template_id].morale_in_lair):
            telling.emit(ev.MoraleSetEvent(each.id, score))


def _group(telling: Retelling, group: SavedGroup, foes: list[SavedMonster | Character]) -> None:
    label = group.label[:1].upper() + group.label[1:]
    telling.leave_unused(group)
    telling.emit(ev.GroupAppearedEvent(group.id, label, group.monster_ids, group.distance_feet))
    carries = bool(group.member_treasure or group.group_treasure)
    if carries:
        telling.leave(CARRIED)
    if npcs := [each for each in foes if isinstance(each, Character)]:
        for npc in npcs:
            character_faults(npc, "npcs", telling.state.catalog).raise_any(telling.what)
        kind: Literal["basic", "expert"] = "expert" if any(each.level > 3 for each in npcs) else "basic"
        telling.emit(ev.NpcPartySpawnedEvent(group.id, kind, {str(npc.id): sheet_from(telling, npc) for npc in npcs}))
        for npc in npcs:
            update_worn_effects(telling, cast(Member, telling.state.foes[str(npc.id)]))
    for monster in (each for each in foes if isinstance(each, SavedMonster)):
        _monster(telling, group, monster, carries)
    if group.fleeing or group.fled:
        telling.emit(ev.GroupFledEvent(group.id))
    if group.fled:
        telling.emit(ev.GroupRoutedEvent(group.id))


def _monster(telling: Retelling, group: SavedGroup, monster: SavedMonster, carries: bool) -> None:
    kind = kind_of(telling, monster)
    alignment, hit_points = monster.alignment or kind.alignments[0], {monster.id: monster.max_hp}
    telling.emit(ev.MonstersSpawnedEvent(group.id, kind.id, kind.name, alignment, hit_points, carries))
    dead = any(each.condition == "dead" for each in monster.conditions)
    if dead or monster.current_hp < monster.max_hp:
        telling.emit(ev.HitPointsEvent(monster.id, 0 if dead else monster.current_hp, monster.max_hp))
    foe = telling.state.foes[monster.id]
    if isinstance(foe, Foe) and foe.current_hp:
        give_monster_magic(telling, foe)
        for effect in scars(monster):
            attach(telling, foe, effect)
        is_today = monster.breath_day in (None, telling.save.clock_rounds // DAY)
        for _ in range(monster.breath_uses_today if is_today else 0):
            telling.emit(ev.PowerUsedEvent(foe.id, "breath_weapon"))


def _battle(telling: Retelling, battle: SavedBattle) -> None:
    state = telling.state
    telling.emit(ev.BattleStartedEvent())
    telling.leave_unused(battle)
    for each in battle.thrown_weapons:
        if each.thrower_id in state.party or each.thrower_id in state.foes:
            telling.emit(ev.WeaponThrownEvent(each.thrower_id, each.weapon.item_id))
    if any(battle.advance_feet.values()):
        telling.leave("how far each member has advanced: the party stands together")
    if battle.hiding:
        telling.leave("who is hiding in the battle", *battle.hiding)
    if battle.round:
        telling.emit(ev.BattleRoundEvent(battle.round))
    for group in state.fight.groups.values():
        for reason in battle.morale_acted.get(group.id, ()):
            occasion: Literal["first_death", "half_down"] = "first_death" if reason == "first_death" else "half_down"
            telling.emit(ev.MoraleCheckedEvent(group.id, occasion, morale(state, group), 0, not group.fleeing))
    for member_id in battle.fired_last_round if state.ruleset.weapon_reload else ():
        telling.emit(ev.WeaponSpentEvent(member_id, battle.round + 2))
