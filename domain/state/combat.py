"""Folding an encounter from first sight to its end, and what befalls any creature."""

from delvelog.domain import events as ev
from delvelog.domain.base.grid import TOWN
from delvelog.domain.state.model import Encounter, Foe, Group, State
from delvelog.domain.state.party import member_from
from delvelog.domain.state.registry import Folds, note_id

folds = Folds()


@folds.on(ev.EncounterStartedEvent)
def started(state: State, event: ev.EncounterStartedEvent) -> None:
    """Frozen: when both sides are surprised, neither loses a round."""
    surprised: ev.Side | None = None
    if event.party_surprised != event.monsters_surprised:
        surprised = "party" if event.party_surprised else "monsters"
    state.encounter = Encounter(event.encounter_id, event.area_id, state.clock, surprised)
    state.mode = "encounter"
    note_id(state, event.encounter_id)


@folds.on(ev.GroupAppearedEvent)
def group_appeared(state: State, event: ev.GroupAppearedEvent) -> None:
    state.fight.groups[event.group_id] = Group(event.group_id, event.label, event.distance_feet, event.monster_ids)
    note_id(state, event.group_id)


@folds.on(ev.MonstersSpawnedEvent)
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


@folds.on(ev.NpcPartySpawnedEvent)
def npcs_spawned(state: State, event: ev.NpcPartySpawnedEvent) -> None:
    """Frozen: adventurers always carry treasure."""
    state.fight.groups[event.group_id].carries_treasure = True
    for npc_id, sheet in event.sheets.items():
        state.foes[npc_id] = member_from(npc_id, sheet)
        note_id(state, npc_id)


@folds.on(ev.StanceChangedEvent)
def stance_changed(state: State, event: ev.StanceChangedEvent) -> None:
    state.fight.stance = event.stance


@folds.on(ev.TruceEvent)
def truce(state: State, event: ev.TruceEvent) -> None:
    state.mode, state.fight.chase = "encounter", None
    state.fight.declared.clear()


@folds.on(ev.StanceFixedEvent)
def stance_fixed(state: State, event: ev.StanceFixedEvent) -> None:
    state.fight.stance_fixed = True


@folds.on(ev.MoraleSetEvent)
def morale_set(state: State, event: ev.MoraleSetEvent) -> None:
    state.fight.groups[event.group_id].morale = event.score


@folds.on(ev.EncounterRoundEvent)
def round_passed(state: State, event: ev.EncounterRoundEvent) -> None:
    """Frozen: surprise lasts until a round passes, a battle's round starts or a pursuit does."""
    state.fight.surprised = None


@folds.on(ev.PursuedEvent)
def pursued(state: State, event: ev.PursuedEvent) -> None:
    state.fight.chase = 0
    state.fight.surprised = None


@folds.on(ev.PursuitRoundEvent)
def pursuit_round(state: State, event: ev.PursuitRoundEvent) -> None:
    """Frozen: every group is at the gap, whether it pursues or not."""
    state.fight.chase = event.round
    for group in state.fight.groups.values():
        group.distance_feet = event.gap_feet


@folds.on(ev.EncounterEndedEvent)
def ended(state: State, event: ev.EncounterEndedEvent) -> None:
    """Frozen: the foes leave the state, and the turn's movement starts afresh."""
    state.mode = "traveling" if state.outdoors else "town" if state.level == TOWN else "exploring"
    state.encounter = None
    state.foes = {}
    state.pace = 0


@folds.on(ev.BattleStartedEvent)
def battle_started(state: State, event: ev.BattleStartedEvent) -> None:
    state.mode = "battle"
    state.fight.chase = state.fight.doorway = None


@folds.on(ev.DoorwayTakenEvent)
def doorway_taken(state: State, event: ev.DoorwayTakenEvent) -> None:
    state.fight.doorway = event.direction


@folds.on(ev.BattleFledEvent)
def battle_fled(state: State, event: ev.BattleFledEvent) -> None:
    state.mode = "encounter"


@folds.on(ev.BattleRoundEvent)
def battle_round(state: State, event: ev.BattleRoundEvent) -> None:
    state.fight.round = event.round
    state.fight.surprised = None
    state.fight.declared.clear()


@folds.on(ev.DeclaredEvent)
def declared(state: State, event: ev.DeclaredEvent) -> None:
    state.fight.declared[event.character_id] = event.declaration


@folds.on(ev.DeclarationRetractedEvent)
def declaration_retracted(state: State, event: ev.DeclarationRetractedEvent) -> None:
    del state.fight.declared[event.character_id]


@folds.on(ev.GroupMovedEvent)
def group_moved(state: State, event: ev.GroupMovedEvent) -> None:
    state.fight.groups[event.group_id].distance_feet = event.distance_feet


@folds.on(ev.PartyManoeuvredEvent)
def party_manoeuvred(state: State, event: ev.PartyManoeuvredEvent) -> None:
    state.fight.ground_given = event.ground_given


@folds.on(ev.WeaponThrownEvent)
def weapon_thrown(state: State, event: ev.WeaponThrownEvent) -> None:
    thrown = state.fight.thrown
    thrown[event.character_id] = (*thrown.get(event.character_id, ()), event.item_id)


@folds.on(ev.AreaHeldEvent)
def area_held(state: State, event: ev.AreaHeldEvent) -> None:
    state.here.occupants[event.area_id] = event.occupants


@folds.on(ev.WeaponSpentEvent)
def weapon_spent(state: State, event: ev.WeaponSpentEvent) -> None:
    state.fight.ready_rounds[event.character_id] = event.ready_round


@folds.on(ev.DamageDealtEvent)
def damage_dealt(state: State, event: ev.DamageDealtEvent) -> None:
    """Frozen: damage by fire to any foe shows fire to them all."""
    if "fire" in event.keys and event.target_id in state.foes:
        state.fight.fire_seen = True


@folds.on(ev.MoraleCheckedEvent)
def morale_checked(state: State, event: ev.MoraleCheckedEvent) -> None:
    state.fight.groups[event.group_id].morale_checks += (event.occasion,)


@folds.on(ev.GroupFledEvent)
def group_fled(state: State, event: ev.GroupFledEvent) -> None:
    state.fight.groups[event.group_id].fleeing = True


@folds.on(ev.MonstersLeftBehindEvent, ev.GroupSplitEvent)
def split(state: State, event: ev.MonstersLeftBehindEvent | ev.GroupSplitEvent) -> None:
    """Frozen: the new group has the old one's distance and treasure, and has made no morale check."""
    groups = state.fight.groups
    runners = groups[event.source_group_id]
    runners.foe_ids = tuple(foe_id for foe_id in runners.foe_ids if foe_id not in event.monster_ids)
    groups[event.group_id] = Group(
        event.group_id, runners.label, runners.distance_feet, event.monster_ids, runners.carries_treasure
    )
    note_id(state, event.group_id)


@folds.on(ev.GroupRoutedEvent)
def group_routed(state: State, event: ev.GroupRoutedEvent) -> None:
    state.fight.groups[event.group_id].routed = True


@folds.on(ev.HitPointsEvent)
def hit_points(state: State, event: ev.HitPointsEvent) -> None:
    creature = state.creature(event.target_id)
    creature.current_hp = event.current_hp
    creature.max_hp = event.max_hp


@folds.on(ev.LaidLowEvent)
def laid_low(state: State, event: ev.LaidLowEvent) -> None:
    state.creature(event.target_id).current_hp = 1


@folds.on(ev.DeathEvent)
def died(state: State, event: ev.DeathEvent) -> None:
    creature = state.creature(event.target_id)
    creature.died_at = state.clock
    creature.died_of = event.cause


@folds.on(ev.RevivedEvent)
def revived(state: State, event: ev.RevivedEvent) -> None:
    creature = state.creature(event.target_id)
    creature.died_at = creature.died_of = None


@folds.on(ev.EffectAttachedEvent)
def effect_attached(state: State, event: ev.EffectAttachedEvent) -> None:
    note_id(state, event.effect.effect_id)
    state.effect_kinds[event.effect.kind] = None
    if bearer := state.find_creature(event.target_id):
        bearer.effects += (event.effect,)
    else:
        state.cell_effects[event.target_id] = (*state.cell_effects.get(event.target_id, ()), event.effect)


@folds.on(ev.EffectExpiredEvent, ev.EffectReleasedEvent)
def effect_ended(state: State, event: ev.EffectEnded) -> None:
    bearer = state.find_creature(event.target_id)
    effects = bearer.effects if bearer else state.cell_effects.pop(event.target_id)
    kept = tuple([effect for effect in effects if effect.effect_id != event.effect_id])
    if bearer:
        bearer.effects = kept
    elif kept:
        state.cell_effects[event.target_id] = kept
