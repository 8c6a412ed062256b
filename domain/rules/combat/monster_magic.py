"""When monsters and NPC adventurers breathe, gaze, cast and drink, in place of their blows or beside them."""

from collections.abc import Iterator

from delvelog.domain import events as ev
from delvelog.domain.content.rows.monster_notes import NoteOccasion
from delvelog.domain.content.rows.monster_powers import Special
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.rules.creatures.effects import attach, end
from delvelog.domain.rules.creatures.figures import half_dice, is_able, is_flesh, powers_of
from delvelog.domain.rules.creatures.sides import MELEE_FEET, can_see, front_rank, groups_left, is_in_silence, standing
from delvelog.domain.rules.items.magic_items import magic_carried, template
from delvelog.domain.rules.monsters.magic import is_martial
from delvelog.domain.rules.monsters.notes import tell_referee
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.activation import activate
from delvelog.domain.rules.powers.casts import Casting, cast_in_battle, why_no_casting
from delvelog.domain.rules.powers.on_hit import times_used, use_of
from delvelog.domain.rules.powers.potions import is_under_a_potion
from delvelog.domain.rules.powers.resolution import resolve_power
from delvelog.domain.rules.powers.targets import Aim, makes_out
from delvelog.domain.rules.powers.use import PowerUse, can_touch, is_subject
from delvelog.domain.state import Foe, Group, Member, State


def _enemies(state: State) -> list[Member | Foe]:
    return [foe for group in groups_left(state) for foe in standing(state, group)]


def show_nature(play: Play) -> None:
    """As an encounter opens: the referee is told what matters already, and what works on the surprised works."""
    state = play.state
    at_home: tuple[NoteOccasion, ...] = ("lair",) if state.fight.area_id else ()
    tell_referee(play, _enemies(state), "first_meeting", "meeting", *at_home)
    for group in groups_left(state) if state.fight.surprised == "party" else ():
        if isinstance(first := standing(state, group)[0], Foe):
            _besides(play, first, group, "surprise")


def show_powers(play: Play) -> None:
    """As a battle opens: what the engine can't settle goes to the referee, and what works on sight works."""
    state = play.state
    if not state.fight.round:
        tell_referee(play, _enemies(state), "battle")
    for group in groups_left(state):
        monsters = [
            foe
            for foe in standing(state, group)
            if isinstance(foe, Foe) and foe.template_id in state.catalog.monster_powers
        ]
        for monster in monsters:
            for effect in monster.effects:
                if effect.condition == "invisible" and "hidden_rounds" in effect.traits and not effect.ends_at:
                    attach(play, monster, effect, effect.traits["hidden_rounds"])
                    end(play, monster, effect)
        for monster in monsters[:1]:
            _besides(play, monster, group, "sight")


def uses_magic(play: Play, foe: Member | Foe, group: Group, rank: int, of: int) -> bool:
    """Let the one at `rank` among `of` fighters use its magic, and say whether that took its round."""
    state = play.state
    if isinstance(foe, Foe) and (specials := powers_of(state, foe).specials):
        _besides(play, foe, group, "sight")
        _besides(play, foe, group, "round")
        held = [effect for member in state.party.values() for effect in member.effects if effect.maker == foe.id]
        if any("latched" in effect.traits for effect in held):
            return True
        for special in specials:
            leads = rank % special.gang == 0 and of - rank >= special.gang
            if special.when == "action" and leads and _tries(play, foe, special, group):
                return True
    if foe.memorized_spells and not why_no_casting(state, foe) and _casts(play, foe, group):
        return True
    return isinstance(foe, Member) and _uses_item(play, foe, group)


def _besides(play: Play, monster: Foe, group: Group, when: str) -> None:
    state = play.state
    for special in powers_of(state, monster).specials:
        if special.when == when and is_able(monster):
            # What works on sight gets one try for the whole group.
            tried = when == "sight" and any(
                f"{each}:{special.name}" in state.fight.powers_used for each in group.foe_ids
            )
            if not tried:
                _tries(play, monster, special, group)


def _tries(play: Play, monster: Foe, special: Special, group: Group) -> bool:
    state, used = play.state, times_used(play.state, monster, special.name)
    use = use_of(state, monster, special)
    if used == special.uses or not (aims := list(_aims(state, use, group))):
        return False
    if special.power.element == "song" and is_in_silence(state, monster):
        return False
    if special.percent < 100 and not (special.opens and not used) and play.die("tactics", 100) > special.percent:
        return False
    play.emit(ev.PowerUsedEvent(monster.id, special.name))
    resolve_power(play, use, play.pick("tactics", aims))
    return True


def _aims(state: State, use: PowerUse, group: Group) -> Iterator[Aim]:
    """Each way in which the power would do its user some good now."""
    power = use.power
    if not power.hostile:
        friends = [use.user] if power.reach in ("self", "allies") else standing(state, group)
        for friend in friends:
            needed = 2 * friend.current_hp <= friend.max_hp if power.does == "heal" else _is_new(power, friend)
            if needed and is_subject(state, power, friend) and makes_out(state, use, friend):
                yield Aim(group=group) if power.reach in ("self", "allies") else Aim((friend,), group)
        return
    if group.distance_feet > use.reach_feet(state):
        return
    if power.span and not power.from_user and use.source != "monster" and group.distance_feet <= MELEE_FEET:
        return  # it would catch its own side
    reachable = front_rank(state) if use.range_feet <= MELEE_FEET else list(filter(is_flesh, state.party.values()))
    marks = [
        member
        for member in reachable
        if can_touch(state, use, member)
        and _is_new(power, member)
        and (power.span or can_see(use.user, member))
        and makes_out(state, use, member)
    ]
    if power.reach in ("one", "each"):
        yield from (Aim((mark,), group) for mark in marks)
    elif marks:
        yield Aim(group=group)


def _is_new(power: Power, creature: Member | Foe) -> bool:
    return not power.lasting or all(effect.kind != power.lasting.kind for effect in creature.effects)


def _casts(play: Play, caster: Member | Foe, group: Group) -> bool:
    """The highest spell that would do some good. In melee a caster does so only half the time."""
    state = play.state
    for copy in reversed(caster.memorized_spells):
        for mode, power in state.catalog.spells[copy.spell_id].modes.items():
            use = PowerUse(caster, power, half_dice(state, caster) // 2, "spell", copy.spell_id)
            if is_martial(power) and (aims := list(_aims(state, use, group))):
                if group.distance_feet <= MELEE_FEET and play.die("tactics", 2) == 1:
                    return False
                cast_in_battle(play, Casting(use, play.pick("tactics", aims), mode))
                return True
    return False


def _uses_item(play: Play, npc: Member, group: Group) -> bool:
    state = play.state
    for item_id in magic_carried(state, npc) if state.enchantments else ():
        item, enchantment = template(state, item_id), state.enchantments[item_id]
        if enchantment.charges == 0 or enchantment.ready_at > state.clock or item.per_target:
            continue
        for power in filter(is_martial, item.uses.values()):
            use = PowerUse(npc, power, npc.level, "item", item.id)
            mixes = item.category == "potion" and is_under_a_potion(npc)
            if (
                not mixes
                and not (item.sounds and is_in_silence(state, npc))
                and (aims := list(_aims(state, use, group)))
            ):
                activate(play, use, play.pick("tactics", aims), npc, item_id)
                return True
    return False
