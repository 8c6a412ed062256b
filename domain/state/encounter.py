"""Folding an encounter, from first sight to its end."""

from delvelog.domain import events as ev
from delvelog.domain.state.model import Encounter, Foe, Group, State
from delvelog.domain.state.party import member_from
from delvelog.domain.state.registry import evolves, note_id


@evolves(ev.EncounterStartedEvent)
def started(state: State, event: ev.EncounterStartedEvent) -> None:
    surprised: ev.Side | None = None
    if event.party_surprised != event.monsters_surprised:
        surprised = "party" if event.party_surprised else "monsters"
    state.encounter = Encounter(event.encounter_id, event.area_id, state.clock, surprised)
    state.mode = "encounter"
    note_id(state, event.encounter_id)


@evolves(ev.GroupAppearedEvent)
def group_appeared(state: State, event: ev.GroupAppearedEvent) -> None:
    state.fight.groups[event.group_id] = Group(event.group_id, event.label, event.distance_feet, event.monster_ids)
    note_id(state, event.group_id)


@evolves(ev.MonstersSpawnedEvent)
def monsters_spawned(state: State, event: ev.MonstersSpawnedEvent) -> None:
    state.fight.groups[event.group_id].carries_treasure = event.carry_treasure
    for foe_id, hp in event.hit_points.items():
        state.foes[foe_id] = Foe(
            id=foe_id,
            name=event.name,
            alignment=event.alignment,
            max_hp=hp,
            current_hp=hp,
            template_id=event.template_id,
        )
        note_id(state, foe_id)


@evolves(ev.NpcPartySpawnedEvent)
def npcs_spawned(state: State, event: ev.NpcPartySpawnedEvent) -> None:
    state.fight.groups[event.group_id].carries_treasure = True
    for npc_id, sheet in event.sheets.items():
        state.foes[npc_id] = member_from(npc_id, sheet)
        note_id(state, npc_id)


@evolves(ev.StanceChangedEvent)
def stance_changed(state: State, event: ev.StanceChangedEvent) -> None:
    state.fight.stance = event.stance


@evolves(ev.EncounterRoundEvent)
def round_passed(state: State, event: ev.EncounterRoundEvent) -> None:
    state.fight.surprised = None


@evolves(ev.PursuedEvent)
def pursued(state: State, event: ev.PursuedEvent) -> None:
    state.fight.chase = 0
    state.fight.surprised = None


@evolves(ev.PursuitRoundEvent)
def pursuit_round(state: State, event: ev.PursuitRoundEvent) -> None:
    state.fight.chase = event.round
    for group in state.fight.groups.values():
        group.distance_feet = event.gap_feet


@evolves(ev.EncounterEndedEvent)
def ended(state: State, event: ev.EncounterEndedEvent) -> None:
    state.mode = "exploring"
    state.encounter = None
    state.foes = {}
    state.pace = 0


@evolves(ev.BattleStartedEvent)
def battle_started(state: State, event: ev.BattleStartedEvent) -> None:
    state.mode = "battle"
    state.fight.chase = None


@evolves(ev.BattleFledEvent)
def battle_fled(state: State, event: ev.BattleFledEvent) -> None:
    state.mode = "encounter"


@evolves(ev.BattleRoundEvent)
def battle_round(state: State, event: ev.BattleRoundEvent) -> None:
    state.fight.round = event.round
    state.fight.surprised = None


@evolves(ev.GroupMovedEvent)
def group_moved(state: State, event: ev.GroupMovedEvent) -> None:
    state.fight.groups[event.group_id].distance_feet = event.distance_feet


@evolves(ev.WeaponSpentEvent)
def weapon_spent(state: State, event: ev.WeaponSpentEvent) -> None:
    state.fight.ready_rounds[event.character_id] = event.ready_round


@evolves(ev.DamageDealtEvent)
def damage_dealt(state: State, event: ev.DamageDealtEvent) -> None:
    if "fire" in event.keys and event.target_id in state.foes:
        state.fight.fire_seen = True


@evolves(ev.MoraleCheckedEvent)
def morale_checked(state: State, event: ev.MoraleCheckedEvent) -> None:
    state.fight.groups[event.group_id].morale_checks += (event.occasion,)


@evolves(ev.GroupFledEvent)
def group_fled(state: State, event: ev.GroupFledEvent) -> None:
    state.fight.groups[event.group_id].fleeing = True


@evolves(ev.MonstersLeftBehindEvent, ev.GroupSplitEvent)
def split(state: State, event: ev.MonstersLeftBehindEvent | ev.GroupSplitEvent) -> None:
    groups = state.fight.groups
    runners = groups[event.source_group_id]
    runners.foe_ids = tuple(foe_id for foe_id in runners.foe_ids if foe_id not in event.monster_ids)
    groups[event.group_id] = Group(
        event.group_id, runners.label, runners.distance_feet, event.monster_ids, runners.carries_treasure
    )
    note_id(state, event.group_id)


@evolves(ev.GroupRoutedEvent)
def group_routed(state: State, event: ev.GroupRoutedEvent) -> None:
    state.fight.groups[event.group_id].routed = True
