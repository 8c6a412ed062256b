"""The bot's magic: which spells it keeps ready, and when a spell, a potion or a holy symbol is worth a turn."""

from collections.abc import Iterator
from itertools import cycle, islice

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.rules.powers.item_use import SIP
from delvelog.domain.rules.powers.targets import missiles
from delvelog.projections.views.game import GroupView, PlayerView
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.bot import roster
from delvelog.replay.bot.memory import Ideas

# By spell level, the best first.
REPERTOIRE = {
    "arcane": (
        ("sleep", "magic_missile", "charm_person", "shield"),
        ("web", "mirror_image"),
        ("fire_ball", "lightning_bolt"),
    ),
    "divine": (("cure_light_wounds",), ("hold_person_c", "bless"), ("cure_disease",), ("cure_serious_wounds",)),
}
# These catch the front rank too, if it is in melee when they go off.
BLASTS = ("fire_ball", "lightning_bolt", "web")
CURES = ("cure_light_wounds", "cure_serious_wounds")


def _wanted(caster: MemberView) -> tuple[MemorizedSpell, ...]:
    tradition, wanted = roster.class_of(caster).magic, list[str]()
    for choices, slots in zip(REPERTOIRE[tradition] if tradition else (), caster.spell_slots, strict=False):
        known = [each for each in choices if tradition == "divine" or each in caster.spell_book]
        wanted += islice(cycle(known), slots)
    return tuple(map(MemorizedSpell, wanted))


def _casters(view: PlayerView) -> list[MemberView]:
    return [member for member in roster.able(view) if any(member.spell_slots)]


def study(view: PlayerView) -> Ideas:
    """In town: fill the spell books, sleep, and memorize."""
    for caster in _casters(view):
        if roster.class_of(caster).magic == "arcane":
            for level, (choices, slots) in enumerate(zip(REPERTOIRE["arcane"], caster.spell_slots, strict=False), 1):
                if sum(spell.level == level for spell in map(srd().spells.get, caster.spell_book) if spell) < slots:
                    yield from (cmd.LearnSpell(caster.id, each) for each in choices if each not in caster.spell_book)
        if len(wanted := _wanted(caster)) > len(caster.memorized_spells):
            yield cmd.PrepareSpells(caster.id, wanted) if caster.can_prepare else cmd.Rest("night")


def sip_potions(view: PlayerView) -> Ideas:
    for member in roster.able(view):
        unknown = [item.item_id for item in member.inventory.items if item.name == "Potion (unidentified)"]
        yield from (cmd.UseItem(member.id, item_id, mode=SIP) for item_id in unknown)


def _knows(caster: MemberView, spell_id: str) -> bool:
    return MemorizedSpell(spell_id) in caster.memorized_spells


def _potions(member: MemberView) -> list[str]:
    """One that nobody has tasted may be a cure, for one who is desperate."""
    desperate = 3 * member.current_hp <= member.max_hp
    return [
        item.item_id
        for item in member.inventory.items
        if item.template_id == "potion_of_healing" or (desperate and item.name == "Potion (unidentified)")
    ]


def tend_wounds(view: PlayerView) -> Ideas:
    for patient in roster.living(view):
        if 2 * patient.current_hp <= patient.max_hp:
            for caster in _casters(view):
                cures = (each for each in CURES if _knows(caster, each))
                yield from (cmd.CastSpell(caster.id, each, "heal", targets=(patient.id,)) for each in cures)
            yield from (cmd.UseItem(patient.id, item_id) for item_id in _potions(patient))


def turners(view: PlayerView, group: GroupView) -> list[MemberView]:
    undead = "undead" in roster.lore(group).tags
    return [each for each in roster.able(view) if undead and "turn_undead" in roster.class_of(each).traits]


def in_battle(view: PlayerView, member: MemberView, group: GroupView, first: bool) -> Iterator[cmd.BattleDeclaration]:
    """What would serve better than a weapon, the best first. `first` is the round in which the two sides meet."""
    if first and member in turners(view, group):
        yield cmd.BattleDeclaration(member.id, "turn_undead")
    if 2 * member.current_hp <= member.max_hp:
        yield from (cmd.BattleDeclaration(member.id, "use_item", item_id=each) for each in _potions(member))
    kind, awake = roster.lore(group), [foe for foe in group.monsters if not foe.conditions]
    if not member.memorized_spells or not awake or group.fleeing:
        return
    crowd, apart = len(awake) > 2, group.distance_feet > roster.reach(group)
    for spell_id, mode, apt in (
        ("sleep", "hd_budget", len(awake) * kind.hit_dice > 1 and kind.hit_dice <= 4 and "undead" not in kind.tags),
        ("fire_ball", "damage", crowd and apart),
        ("lightning_bolt", "damage", crowd and apart),
        ("hold_person_c", "group", crowd and "person" in kind.tags),
        ("charm_person", "charm", "person" in kind.tags),
        ("magic_missile", "missiles", True),
        ("web", "entangle", crowd and apart),
    ):
        if apt and _knows(member, spell_id) and group.distance_feet <= srd().spells[spell_id].modes[mode].range:
            marks = (awake[0].id,) * missiles(member.level) if mode == "missiles" else ()
            yield cmd.BattleDeclaration(member.id, "cast", group.id, None, spell_id, mode, targets=marks)
    for spell_id, mode in (("bless", "battle"), ("shield", "shield"), ("mirror_image", "images")):
        if first and crowd and _knows(member, spell_id):
            yield cmd.BattleDeclaration(member.id, "cast", spell_id=spell_id, spell_mode=mode)
