"""Blows, saves, wounds, and the effects that linger."""

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.sheets import Effect
from delvelog.domain.values import Condition, SaveCategory


class AttackEvent(PublicEvent):
    attacker_id: str
    defender_id: str
    attack_name: str


class AttackHitEvent(AttackEvent, tag="combat.attack.hit"):
    roll: int
    modifier: int
    required: int


class AttackMissedEvent(AttackEvent, tag="combat.attack.missed"):
    roll: int
    modifier: int
    required: int


class AutoHitEvent(AttackEvent, tag="combat.attack.auto_hit"):
    pass


class SaveEvent(PublicEvent):
    target_id: str
    category: SaveCategory
    roll: int
    modifier: int
    required: int


class SavePassedEvent(SaveEvent, tag="combat.save.passed"):
    pass


class SaveFailedEvent(SaveEvent, tag="combat.save.failed"):
    pass


class DamageDealtEvent(PublicEvent, tag="combat.damage.dealt"):
    target_id: str
    attacker_id: str | None
    amount: int
    keys: tuple[str, ...]


class DamageAbsorbedEvent(PublicEvent, tag="combat.damage.absorbed"):
    target_id: str
    attacker_id: str | None


class HealingAppliedEvent(PublicEvent, tag="combat.healing.applied"):
    target_id: str
    amount: int


class HitPointsEvent(SecretEvent, tag="combat.state.hit_points"):
    """Follows every wound and cure. It is secret because a monster's hit points are."""

    target_id: str
    current_hp: int
    max_hp: int


class DeathEvent(PublicEvent, tag="combat.death.died"):
    target_id: str
    cause: str


class RevivedEvent(PublicEvent, tag="combat.death.revived"):
    target_id: str


class EffectAttachedEvent(SecretEvent, tag="effects.effect.attached"):
    # A creature's id, or a cell's place.
    target_id: str
    effect: Effect


class EffectEnded(SecretEvent):
    target_id: str
    effect_id: str
    kind: str


class EffectExpiredEvent(EffectEnded, tag="effects.effect.expired"):
    pass


class EffectReleasedEvent(EffectEnded, tag="effects.effect.released"):
    pass


class ConditionGainedEvent(PublicEvent, tag="effects.condition.gained"):
    target_id: str
    condition: Condition


class ConditionRemovedEvent(PublicEvent, tag="effects.condition.removed"):
    target_id: str
    condition: Condition
