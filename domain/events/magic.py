"""Spells, magic items and monsters' powers. What they do to creatures is told by the events of combat."""

from typing import Literal

from delvelog.domain.base.grid import Cell, Direction
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.sheets import Enchantment
from delvelog.domain.events.base import PublicEvent, SecretEvent


class SpellsPreparedEvent(PublicEvent, tag="magic.memorize.prepared"):
    caster_id: str
    prepared: tuple[MemorizedSpell, ...]
    line = "{caster_id} prepares {prepared}."


class StudyBeganEvent(PublicEvent, tag="magic.study.began"):
    caster_id: str
    purpose: Literal["memorizing", "learning"]
    # Earlier than now for one who shares another caster's time.
    began_at: int
    line = "{caster_id} settles down to {purpose} spells."


class StudyInterruptedEvent(PublicEvent, tag="magic.study.interrupted"):
    caster_id: str

    line = "{caster_id}'s hour of study is broken off, and no spell is memorized."


class SpellsKnownEvent(SecretEvent, tag="magic.memorize.known"):
    """What a monster or an NPC has in mind when it is met."""

    caster_id: str
    prepared: tuple[MemorizedSpell, ...]
    line = "{caster_id} has in mind {prepared}."


class SpellEvent(PublicEvent):
    caster_id: str
    spell_id: str


class SpellLearnedEvent(SpellEvent, tag="magic.book.added"):
    line = "{caster_id} learns {spell_id}."


class SpellDeclaredEvent(SpellEvent, tag="battle.spell.declared"):
    reversed: bool
    line = "{caster_id} begins to cast {spell_id}."


class SpellCastEvent(SpellEvent, tag="magic.cast.cast"):
    reversed: bool
    mode: str
    targets: tuple[str, ...]
    # The scroll or ring that it came from, if not from memory.
    item_id: str | None
    line = "{caster_id} casts {spell_id} ({mode})."


class SpellDisruptedEvent(SpellEvent, tag="magic.cast.disrupted"):
    reversed: bool
    line = "{caster_id} loses {spell_id}."


class SpellForgottenEvent(SpellEvent, tag="magic.memory.forgotten"):
    reversed: bool
    line = "{caster_id} forgets {spell_id}."


class NoEffectEvent(PublicEvent, tag="magic.cast.no_effect"):
    caster_id: str
    line = "Nothing comes of it."


class MagicDeflectedEvent(PublicEvent, tag="magic.cast.deflected"):
    target_id: str
    line = "The magic breaks on {target_id}."


class MagicDispelledEvent(PublicEvent, tag="magic.dispel.resolved"):
    caster_id: str
    ended: int
    line = "{caster_id} dispels {ended} effect(s)."


class TurningEvent(PublicEvent):
    caster_id: str
    roll: int
    affected_ids: tuple[str, ...]


class TurningFailedEvent(TurningEvent, tag="magic.turning.failed"):
    line = "{caster_id} turns nothing ({roll})."


class UndeadTurnedEvent(TurningEvent, tag="magic.turning.turned"):
    line = "{caster_id} turns {affected_ids}."


class UndeadDestroyedEvent(TurningEvent, tag="magic.turning.destroyed"):
    line = "{caster_id} blasts {affected_ids}."


class Finding(Frozen):
    what: str
    # None for something at hand.
    direction: Direction | None = None
    distance_feet: int | None = None


class SensedEvent(PublicEvent, tag="magic.sense.found"):
    character_id: str
    sense: str
    findings: tuple[Finding, ...]
    line = "{character_id} senses ({sense}): {findings}."


class CellsSeenEvent(PublicEvent, tag="magic.sense.mapped"):
    cells: tuple[Cell, ...]
    line = "More of the level is mapped."


class ItemIdentifiedEvent(PublicEvent, tag="items.item.identified"):
    instance_id: str
    template_id: str
    line = "{instance_id} is known for what it is: {template_id}."


class ItemUsedEvent(PublicEvent):
    character_id: str
    instance_id: str


class CurseRevealedEvent(ItemUsedEvent, tag="items.curse.revealed"):
    template_id: str
    line = "{character_id}'s {instance_id} is cursed."


class PotionDrunkEvent(ItemUsedEvent, tag="items.potion.drunk"):
    line = "{character_id} drinks {instance_id}."


class PotionsMixedEvent(ItemUsedEvent, tag="items.potion.mixed"):
    line = "The potions mix badly in {character_id}."


class ScrollReadEvent(ItemUsedEvent, tag="items.scroll.read"):
    line = "{character_id} reads {instance_id}."


class DeviceActivatedEvent(ItemUsedEvent, tag="items.device.activated"):
    line = "{character_id} uses {instance_id}."


class ItemTarnishedEvent(ItemUsedEvent, tag="items.item.tarnished"):
    line = "{character_id}'s {instance_id} loses some of its virtue."


class HealingBlockedEvent(PublicEvent, tag="combat.healing.blocked"):
    target_id: str
    line = "The cure does nothing for {target_id}."


class LevelDrainedEvent(PublicEvent, tag="combat.drain.drained"):
    target_id: str
    levels_lost: int
    hp_lost: int
    # None for a monster.
    level_after: int | None
    xp_after: int | None
    line = "{target_id} is drained of {levels_lost} level(s) and {hp_lost} hp."


class PowerUsedEvent(PublicEvent, tag="combat.power.used"):
    monster_id: str
    power: str
    line = "{monster_id} uses its {power}."


class ImageStruckEvent(PublicEvent, tag="combat.attack.image_struck"):
    attacker_id: str
    defender_id: str
    line = "{attacker_id} strikes a false image of {defender_id}."


class TransformedEvent(PublicEvent, tag="magic.form.changed"):
    target_id: str
    template_id: str
    name: str
    line = "{target_id} becomes a {name}."


class SummonedEvent(PublicEvent, tag="magic.summoning.answered"):
    caster_id: str
    group_id: str
    line = "{caster_id}'s call brings {group_id}."


class FollowerGainedEvent(PublicEvent, tag="magic.follower.gained"):
    """As an encounter ends. It comes again after each one that the follower lives through."""

    monster_id: str
    line = "{monster_id} follows the party."


class FollowersJoinedEvent(PublicEvent, tag="magic.follower.joined"):
    group_id: str
    line = "The party's followers stand with it."


class FollowerLostEvent(PublicEvent, tag="magic.follower.lost"):
    monster_id: str
    line = "{monster_id} follows the party no longer."


class MonsterIntroducedEvent(SecretEvent, tag="adjudication.monster_introduced"):
    """What its page says of it that calls for no ruling."""

    template_id: str
    background: str
    line = "This is the party's first meeting with {template_id}. {background}"


class GroupSplitEvent(PublicEvent, tag="battle.group.split"):
    group_id: str
    source_group_id: str
    monster_ids: tuple[str, ...]
    line = "Breaking away from {source_group_id}: {monster_ids}."


class ItemEnchantedEvent(SecretEvent, tag="items.item.enchanted"):
    """What a magic item is, now."""

    instance_id: str
    enchantment: Enchantment
    line = "{instance_id} is {enchantment}."
