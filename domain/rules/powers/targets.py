"""Checking what a power is aimed at, and finding whom it catches when it goes off."""

from collections.abc import Sequence
from typing import get_args

from delvelog.domain.base.grid import CELL_FEET, Direction
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.terms import MAX_MONSTERS
from delvelog.domain.rules.creatures.figures import half_dice, has, is_flesh
from delvelog.domain.rules.creatures.sides import MELEE_FEET, can_see, front_rank, group_of, groups_left, standing
from delvelog.domain.rules.places.layout import frontage
from delvelog.domain.rules.play import Play, require
from delvelog.domain.rules.powers.use import Use, is_subject
from delvelog.domain.state import TOWN, Foe, Group, Member, State

STAIRS = "stairs"


class Aim(Frozen):
    creatures: tuple[Member | Foe, ...] = ()
    # For the party, the group that it aims at; for a monster, its own.
    group: Group | None = None
    words: tuple[str, ...] = ()


def missiles(level: int) -> int:
    return 1 + 2 * ((level - 1) // 5)


def read_targets(state: State, targets: Sequence[str], group_id: str | None = None) -> Aim:
    groups = {group.id: group for group in groups_left(state)} if state.encounter else {}
    require(group_id is None or group_id in groups, "battle.declaration.unknown_group", group=group_id)
    creatures, words = [], []
    for target in targets:
        if creature := state.find_creature(target):
            creatures.append(creature)
        elif target in groups:
            group_id = group_id or target
        else:
            require(_is_word(state, target), "magic.cast.unknown_target", target=target)
            words.append(target)
    return Aim(tuple(creatures), groups.get(group_id or ""), tuple(words))


def _is_word(state: State, target: str) -> bool:
    things = (
        state.catalog.equipment,
        state.catalog.monsters,
        state.catalog.magic_items,
        (*get_args(Direction), STAIRS),
    )
    carried = any(member.inventory.count(target) for member in state.party.values())
    return carried or is_cell(state, target) or any(target in each for each in things)


def is_cell(state: State, target: str) -> bool:
    """Whether it names a cell of the party's level, as `cell:caves:1:4,7` does."""
    x, _, y = target.rpartition(":")[2].partition(",")
    if state.level == TOWN or not (x.isdecimal() and y.isdecimal()):
        return False
    return target == state.place("cell", f"{int(x)},{int(y)}") and state.floor.level.holds((int(x), int(y)))


def check_aim(state: State, use: Use, aim: Aim) -> None:
    power, named = use.power, len(aim.creatures)
    least, most = _wanted(power, use.level)
    if not power.loose and power.does != "referee":
        supplied = named + len(aim.words)
        fits = supplied <= most and (supplied >= least or (aim.group is not None and not supplied))
        require(
            fits or aim.creatures == ((use.user,) if most == 0 else ()),
            "magic.cast.target_count",
            expected=least,
            supplied=supplied,
        )
    if use.source == "spell" and use.range_feet and has(use.user, "blind"):
        at_others = aim.group or any(each is not use.user for each in aim.creatures)
        require(not at_others, "magic.cast.caster_blind", character=use.user.id)
    if power.reach == "self" or not state.encounter:
        return
    for creature in aim.creatures:
        require(
            power.span or creature.id in state.party or can_see(use.user, creature),
            "battle.declaration.invisible_target",
            target=creature.id,
        )
    for creature in aim.creatures or (standing(state, aim.group)[:1] if aim.group and power.hostile else ()):
        distance = gap(state, use.user, creature)
        require(distance <= max(use.range_feet, MELEE_FEET), "magic.cast.out_of_range", distance_feet=distance)


def _wanted(power: Power, level: int) -> tuple[int, int]:
    wanted = {"self": (0, 0), "one": (1, 1), "place": (1, 1), "each": (missiles(level),) * 2, "many": (1, MAX_MONSTERS)}
    return wanted.get(power.reach, (0, MAX_MONSTERS))


def gap(state: State, one: Member | Foe, other: Member | Foe) -> int:
    """In feet. Those on one side, and the party's charmed friends, are all at hand."""
    foes = [each for each in (one, other) if each.id in state.foes and not has(each, "charmed")]
    return group_of(state, foes[0]).distance_feet if len(foes) == 1 else 0


def victims(play: Play, use: Use, aim: Aim) -> list[Member | Foe]:
    state, power, user = play.state, use.power, use.user
    if power.reach == "self":
        return [user]
    pool = _pool(state, use, aim)
    if power.reach == "allies":
        return list({each.id: each for each in (pool if power.count else [user, *pool])}.values())[
            : int(power.count or MAX_MONSTERS)
        ]
    pool = [each for each in pool if gap(state, user, each) <= max(use.range_feet, MELEE_FEET)]
    if power.reach == "each":
        return [pool[n % len(pool)] if aim.creatures else pool[0] for n in range(missiles(use.level))] if pool else []
    pool = list({each.id: each for each in pool}.values())
    if power.reach == "area":
        return _caught(state, use, pool)
    fit = [each for each in pool if is_subject(state, power, each)]
    if not aim.creatures and power.hostile and power.lasting and (condition := power.lasting.condition):
        fit = [each for each in fit if not has(each, condition)] or fit
    if power.reach != "many":
        return (fit or pool)[:1]
    if power.budget:
        return within_budget(state, fit, use.level if power.budget == "level" else play.roll("magic", power.budget))
    return fit[: play.roll("magic", power.count)] if power.count else pool


def _pool(state: State, use: Use, aim: Aim) -> list[Member | Foe]:
    power = use.power
    if aim.creatures:
        return list(aim.creatures)
    ours: list[Member | Foe] = [member for member in state.party.values() if is_flesh(member)]
    theirs = standing(state, aim.group) if aim.group else []
    if use.user.id in state.foes:
        ours, theirs = theirs, ours
    if power.reach == "allies" or not (power.hostile or aim.group):
        return ours if power.reach in ("allies", "area") else []
    return theirs if power.span else [each for each in theirs if can_see(use.user, each)]


def _caught(state: State, use: Use, pool: list[Member | Foe]) -> list[Member | Foe]:
    """An area holds one rank for each ten feet. What room is left in a melee takes in the user's own front rank."""
    if not pool or not state.encounter:
        return pool
    power, distance = use.power, gap(state, use.user, pool[0])
    depth = power.span - distance if power.from_user else power.span
    room = max(1, -(-depth // CELL_FEET)) * (frontage(state) or MAX_MONSTERS)
    mingled = distance == MELEE_FEET and use.user.id in state.party and not power.from_user
    if mingled and power.hostile and not power.discerns and state.ruleset.aoe_friendly_fire:
        pool = pool + [member for member in front_rank(state) if all(member is not each for each in pool)]
    return pool[:room]


def within_budget(
    state: State, creatures: Sequence[Member | Foe], hit_dice: int, *, at_least_one: bool = False
) -> list[Member | Foe]:
    """The weakest first. Hit Dice too few for the next are wasted."""
    chosen: list[Member | Foe] = []
    for creature in sorted(creatures, key=lambda each: half_dice(state, each)):
        hit_dice -= max(1, half_dice(state, creature) // 2)
        if hit_dice >= 0 or (at_least_one and not chosen):
            chosen.append(creature)
    return chosen
