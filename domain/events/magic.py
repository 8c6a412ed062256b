"""Spells, magic items and monsters' powers. What they do to creatures is told by the events of harm."""

from delvelog.domain.character import MemorizedSpell
from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.grid import Cell, Direction
from delvelog.domain.values import Frozen


class SpellsPreparedEvent(PublicEvent, tag="magic.memorize.prepared"):
    caster_id: str
    prepared: tuple[MemorizedSpell, ...]


class SpellsKnownEvent(SecretEvent, tag="magic.memorize.known"):
    """What a monster or an NPC has in mind when it is met."""

    caster_id: str
    prepared: tuple[MemorizedSpell, ...]


class SpellEvent(PublicEvent):
    caster_id: str
    spell_id: str


class SpellLearnedEvent(SpellEvent, tag="magic.book.added"):
    pass


class SpellDeclaredEvent(SpellEvent, tag="battle.spell.declared"):
    reversed: bool


class SpellCastEvent(SpellEvent, tag="magic.cast.cast"):
    reversed: bool
    mode: str
    targets: tuple[str, ...]
    # The scroll or ring that it came from, if not from memory.
    item_id: str | None


class SpellDisruptedEvent(SpellEvent, tag="magic.cast.disrupted"):
    reversed: bool


class SpellForgottenEvent(SpellEvent, tag="magic.memory.forgotten"):
    reversed: bool


class NoEffectEvent(PublicEvent, tag="magic.cast.no_effect"):
    caster_id: str


class MagicDeflectedEvent(PublicEvent, tag="magic.cast.deflected"):
    target_id: str


class MagicDispelledEvent(PublicEvent, tag="magic.dispel.resolved"):
    caster_id: str
    ended: int


class TurningEvent(PublicEvent):
    caster_id: str
    roll: int
    affected_ids: tuple[str, ...]


class TurningFailedEvent(TurningEvent, tag="magic.turning.failed"):
    pass


class UndeadTurnedEvent(TurningEvent, tag="magic.turning.turned"):
    pass


class UndeadDestroyedEvent(TurningEvent, tag="magic.turning.destroyed"):
    pass


class Finding(Frozen):
    what: str
    # None for something at hand.
    direction: Direction | None = None
    distance_feet: int | None = None


class SensedEvent(PublicEvent, tag="magic.sense.found"):
    character_id: str
    sense: str
    findings: tuple[Finding, ...]


class CellsSeenEvent(PublicEvent, tag="magic.sense.mapped"):
    cells: tuple[Cell, ...]


class ItemIdentifiedEvent(PublicEvent, tag="items.item.identified"):
    instance_id: str
    template_id: str


class ItemUsedEvent(PublicEvent):
    character_id: str
    instance_id: str


class CurseRevealedEvent(ItemUsedEvent, tag="items.curse.revealed"):
    template_id: str


class PotionDrunkEvent(ItemUsedEvent, tag="items.potion.drunk"):
    pass


class PotionsMixedEvent(ItemUsedEvent, tag="items.potion.mixed"):
    pass


class ScrollReadEvent(ItemUsedEvent, tag="items.scroll.read"):
    pass


class DeviceActivatedEvent(ItemUsedEvent, tag="items.device.activated"):
    pass


class ItemTarnishedEvent(ItemUsedEvent, tag="items.item.tarnished"):
    pass


class HealingPurchasedEvent(PublicEvent, tag="town.healing.purchased"):
    character_id: str
    service: str
    cost_gp: int


class HealingBlockedEvent(PublicEvent, tag="combat.healing.blocked"):
    target_id: str


class LevelDrainedEvent(PublicEvent, tag="combat.drain.drained"):
    target_id: str
    levels_lost: int
    hp_lost: int
    # None for a monster.
    level_after: int | None
    xp_after: int | None


class PowerUsedEvent(PublicEvent, tag="combat.power.used"):
    monster_id: str
    power: str


class ImageStruckEvent(PublicEvent, tag="combat.attack.image_struck"):
    attacker_id: str
    defender_id: str


class TransformedEvent(PublicEvent, tag="magic.form.changed"):
    target_id: str
    template_id: str
    name: str


class SummonedEvent(PublicEvent, tag="magic.summoning.answered"):
    caster_id: str
    group_id: str


class GroupSplitEvent(PublicEvent, tag="battle.group.split"):
    group_id: str
    source_group_id: str
    monster_ids: tuple[str, ...]
