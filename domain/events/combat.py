"""Meeting monsters, the course of a battle, and the wounds and effects that it leaves."""

from typing import Literal

from delvelog.domain.base.grid import Direction
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.declaration import BattleDeclaration, BattleMove
from delvelog.domain.content.occupants import Occupants
from delvelog.domain.content.sheets import Effect, Sheet
from delvelog.domain.content.terms import Alignment, Condition, SaveCategory, Stance
from delvelog.domain.events.base import PublicEvent, SecretEvent

EncounterOutcome = Literal["victory", "evaded", "escaped", "ended"]
Hindrance = Literal["in_melee", "out_of_reach", "noticed", "empty_handed"]
Side = Literal["party", "monsters"]


class SurpriseRolledEvent(SecretEvent, tag="encounter.surprise.rolled"):
    side: Side
    threshold: int
    roll: int
    surprised: bool
    line = "Surprise for the {side}: {roll}, on {threshold} or less."


class EncounterStartedEvent(PublicEvent, tag="encounter.started"):
    encounter_id: str
    area_id: str | None
    party_surprised: bool
    monsters_surprised: bool
    line = "The party is not alone."


class GroupAppearedEvent(PublicEvent, tag="encounter.group.appeared"):
    group_id: str
    label: str
    monster_ids: tuple[str, ...]
    distance_feet: int
    line = "In sight, {distance_feet} feet away: {group_id}."


class MonstersSpawnedEvent(SecretEvent, tag="session.monsters.spawned"):
    group_id: str
    template_id: str
    name: str
    alignment: Alignment
    # By monster id.
    hit_points: dict[str, int]
    carry_treasure: bool
    line = "Hit points of {group_id}: {hit_points}."


class NpcPartySpawnedEvent(SecretEvent, tag="encounter.npc_party.spawned"):
    group_id: str
    party_kind: Literal["basic", "expert"]
    # By NPC id.
    sheets: dict[str, Sheet]
    line = "{group_id} are a party of {party_kind} adventurers."


class LeaderSeenEvent(PublicEvent, tag="encounter.leader.seen"):
    monster_id: str
    title: str
    line = "{monster_id} stands out from the rest: a {title}."


class AreaHeldEvent(SecretEvent, tag="encounter.area.held"):
    """The monsters that are left in a keyed room, in place of any that it had before."""

    area_id: str
    occupants: Occupants
    line = "Area {area_id} keeps the monsters that are left."


class ReactionRolledEvent(SecretEvent, tag="encounter.reaction.rolled"):
    roll: int
    modifier: int
    result: Stance
    line = "The reaction roll is {roll}{modifier:+}: {result}."


class StanceChangedEvent(PublicEvent, tag="encounter.stance.changed"):
    stance: Stance
    line = "The monsters' stance: {stance}."


class StanceFixedEvent(SecretEvent, tag="encounter.stance.fixed"):
    line = "No talk will change the monsters' stance."


class MoraleSetEvent(SecretEvent, tag="encounter.morale.set"):
    group_id: str
    score: int | None
    line = "The morale of {group_id} is set to {score}."


class TruceEvent(PublicEvent, tag="encounter.truce"):
    """A battle or a pursuit stops, and the encounter goes on."""

    line = "The monsters break off."


class EncounterRoundEvent(PublicEvent, tag="encounter.round.passed"):
    line = "A round passes."


class EvadedEvent(PublicEvent, tag="encounter.evasion.succeeded"):
    line = "The party gets away."


class DoorwayTakenEvent(PublicEvent, tag="encounter.evasion.doorway"):
    direction: Direction

    line = "The party makes for the door to the {direction}."


class PursuedEvent(PublicEvent, tag="encounter.evasion.pursuit"):
    gap_feet: int
    line = "The party runs, with monsters {gap_feet} feet behind."


class PursuitRoundEvent(PublicEvent, tag="encounter.pursuit.round"):
    round: int
    gap_feet: int
    line = "The pursuers are {gap_feet} feet behind."


class PursuersDistractedEvent(PublicEvent, tag="encounter.pursuit.distracted"):
    line = "The pursuers stop for the bait."


class CaughtEvent(PublicEvent, tag="encounter.pursuit.caught"):
    line = "The party is caught."


class EscapedEvent(PublicEvent, tag="encounter.pursuit.escaped"):
    line = "The pursuers give up."


class EncounterEndedEvent(PublicEvent, tag="encounter.ended"):
    outcome: EncounterOutcome
    line = "The encounter is over: {outcome}."


class BattleStartedEvent(PublicEvent, tag="battle.started"):
    line = "Battle is joined."


class DeclaredEvent(PublicEvent, tag="battle.declaration.made"):
    """It replaces the member's earlier one."""

    character_id: str
    declaration: BattleDeclaration
    line = "{character_id} means to {declaration}."


class DeclarationRetractedEvent(PublicEvent, tag="battle.declaration.retracted"):
    character_id: str
    line = "{character_id} takes back the declaration."


class RoundReadyEvent(PublicEvent, tag="battle.round.ready"):
    line = "Everyone has declared."


class RoundStalledEvent(PublicEvent, tag="battle.round.stalled"):
    rejections: tuple[Rejection, ...]
    line = "Everyone has declared, but the round can't be fought. {rejections}"


class ActionLostEvent(PublicEvent, tag="battle.action.lost"):
    character_id: str
    item_id: str
    line = "{character_id} tries {item_id}, and can't make it work."


class BattleRoundEvent(PublicEvent, tag="battle.round.started"):
    round: int
    line = "Round {round}."


class Initiative(Frozen):
    # "party", "monsters", or a creature's id.
    key: str
    roll: int
    modifier: int


class InitiativeRolledEvent(PublicEvent, tag="combat.initiative.rolled"):
    entries: tuple[Initiative, ...]
    first: Side
    line = "Initiative goes to the {first}."


class GroupMovedEvent(PublicEvent, tag="battle.group.moved"):
    group_id: str
    distance_feet: int
    line = "The distance to {group_id} is now {distance_feet} feet."


class PartyManoeuvredEvent(PublicEvent, tag="battle.party.moved"):
    move: BattleMove
    feet: int
    # How much of the clear space behind it the party has now used.
    ground_given: int
    line = "The party moves {feet} feet ({move})."


class WeaponThrownEvent(PublicEvent, tag="battle.weapon.thrown"):
    """It is out of its owner's hands until the encounter ends."""

    character_id: str
    item_id: str
    line = "{character_id} throws {item_id}."


class AttackLostEvent(PublicEvent, tag="battle.attack.lost"):
    character_id: str
    why: Hindrance
    line = "{character_id} can't make the attack ({why})."


class BackStabEvent(PublicEvent, tag="battle.back_stab"):
    character_id: str
    target_id: str
    line = "{character_id} strikes at {target_id} from behind."


class WeaponSpentEvent(PublicEvent, tag="battle.weapon.spent"):
    character_id: str
    # The first round in which it can fire again.
    ready_round: int
    line = "{character_id} must reload."


class MoraleCheckedEvent(SecretEvent, tag="combat.morale.checked"):
    group_id: str
    occasion: Literal["first_death", "half_down", "called"]
    score: int
    roll: int
    held: bool
    line = "Morale for {group_id}: {roll} against {score}."


class GroupFledEvent(PublicEvent, tag="battle.side.fled"):
    group_id: str
    line = "Panic takes {group_id}."


class MonstersLeftBehindEvent(PublicEvent, tag="battle.group.left_behind"):
    group_id: str
    source_group_id: str
    monster_ids: tuple[str, ...]
    line = "Left behind by {source_group_id}: {monster_ids}."


class GroupRoutedEvent(PublicEvent, tag="battle.group.routed"):
    group_id: str
    line = "The party loses sight of {group_id}."


class MonsterDefeatedEvent(PublicEvent, tag="battle.monster.defeated"):
    monster_id: str
    template_id: str
    outcome: Literal["slain", "routed"]
    xp: int
    line = "{monster_id} was {outcome}, for {xp} XP."


class BattleWonEvent(PublicEvent, tag="battle.ended.victory"):
    line = "The party wins the fight."


class BattleFledEvent(PublicEvent, tag="battle.ended.fled"):
    line = "The party breaks off the fight."


class BattleLostEvent(PublicEvent, tag="battle.ended.defeat"):
    line = "The party is beaten."


class AttackEvent(PublicEvent):
    attacker_id: str
    defender_id: str
    attack_name: str


class AttackHitEvent(AttackEvent, tag="combat.attack.hit"):
    roll: int
    modifier: int
    required: int
    line = "{attacker_id} hits {defender_id} ({attack_name}, {roll}{modifier:+} vs {required})."


class AttackMissedEvent(AttackEvent, tag="combat.attack.missed"):
    roll: int
    modifier: int
    required: int
    line = "{attacker_id} misses {defender_id} ({attack_name}, {roll}{modifier:+} vs {required})."


class AutoHitEvent(AttackEvent, tag="combat.attack.auto_hit"):
    line = "{attacker_id} can't miss {defender_id} ({attack_name})."


class CriticalHitEvent(PublicEvent, tag="combat.attack.critical"):
    attacker_id: str
    line = "{attacker_id}'s hit is critical."


class ShieldSplinteredEvent(PublicEvent, tag="combat.shield.splintered"):
    character_id: str
    line = "{character_id}'s shield takes the blow, and splinters."


class SaveEvent(PublicEvent):
    target_id: str
    category: SaveCategory
    roll: int
    modifier: int
    required: int


class SavePassedEvent(SaveEvent, tag="combat.save.passed"):
    line = "{target_id} saves against {category} ({roll}{modifier:+} vs {required})."


class SaveFailedEvent(SaveEvent, tag="combat.save.failed"):
    line = "{target_id} fails to save against {category} ({roll}{modifier:+} vs {required})."


class DamageDealtEvent(PublicEvent, tag="combat.damage.dealt"):
    target_id: str
    attacker_id: str | None
    amount: int
    keys: tuple[str, ...]
    line = "{target_id} takes {amount} damage."


class DamageAbsorbedEvent(PublicEvent, tag="combat.damage.absorbed"):
    target_id: str
    attacker_id: str | None
    line = "{target_id} is unharmed."


class HealingAppliedEvent(PublicEvent, tag="combat.healing.applied"):
    target_id: str
    amount: int
    line = "{target_id} regains {amount} hp."


class LaidLowEvent(SecretEvent, tag="combat.state.laid_low"):
    """In place of a death, under a house rule. Its bearer has 1 hit point in the state, and is unconscious."""

    target_id: str
    hit_points: int
    line = "{target_id} is down, at {hit_points} hp."


class HitPointsEvent(SecretEvent, tag="combat.state.hit_points"):
    """Follows every wound and cure. It is secret because a monster's hit points are."""

    target_id: str
    current_hp: int
    max_hp: int
    line = "{target_id} has {current_hp} of {max_hp} hp."


class DeathEvent(PublicEvent, tag="combat.death.died"):
    target_id: str
    cause: str
    line = "{target_id} dies."


class RevivedEvent(PublicEvent, tag="combat.death.revived"):
    target_id: str
    line = "{target_id} lives again."


class EffectAttachedEvent(SecretEvent, tag="effects.effect.attached"):
    # A creature's id, or a cell's place.
    target_id: str
    effect: Effect
    line = "{target_id} comes under {effect}."


class EffectEnded(SecretEvent):
    target_id: str
    effect_id: str
    kind: str


class EffectExpiredEvent(EffectEnded, tag="effects.effect.expired"):
    line = "The {kind} on {target_id} runs out."


class EffectReleasedEvent(EffectEnded, tag="effects.effect.released"):
    line = "The {kind} on {target_id} ends."


class ConditionGainedEvent(PublicEvent, tag="effects.condition.gained"):
    target_id: str
    condition: Condition
    line = "{target_id} is {condition}."


class ConditionRemovedEvent(PublicEvent, tag="effects.condition.removed"):
    target_id: str
    condition: Condition
    line = "{target_id} is no longer {condition}."
