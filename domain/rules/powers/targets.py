"""Checking what a power is aimed at, and finding whom it catches when it goes off."""

from collections.abc import Iterable, Iterator, Sequence
from math import dist
from typing import get_args

from delvelog.domain.base.grid import CELL_FEET, Direction
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.terms import MAX_MONSTERS
from delvelog.domain.rules.creatures.figures import gear, half_dice, has, is_flesh, powers_of, wielded_weapons
from delvelog.domain.rules.creatures.sides import (
    MELEE_FEET,
    allies,
    can_see,
    front_rank,
    gap,
    groups_left,
    is_enemy,
    standing,
)
from delvelog.domain.rules.creatures.sight import is_in_the_dark
from delvelog.domain.rules.places.layout import frontage, is_in_view
from delvelog.domain.rules.play import Play, require
from delvelog.domain.rules.powers.use import PowerUse, is_subject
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


def check_aim(state: State, use: PowerUse, aim: Aim) -> None:
    power, named = use.power, len(aim.creatures)
    least, most = _wanted(power, use.level)
    if not power.loose and power.does != "referee":
        supplied = max(named, len(aim.words)) if power.is_for_a_weapon else named + len(aim.words)
        fits = supplied <= most and (supplied >= least or (aim.group is not None and not supplied))
        require(
            fits or aim.creatures == ((use.user,) if most == 0 else ()),
            "magic.cast.target_count",
            expected=least,
            supplied=supplied,
        )
    if power.is_for_a_weapon:
        bearer = require(next(iter(_pool(state, use, aim)), None), "magic.cast.no_weapon")
        require(isinstance(bearer, Foe) or chosen_weapon(state, bearer, aim.words), "magic.cast.no_weapon")
    check_reach(state, use, aim)


def check_reach(state: State, use: PowerUse, aim: Aim) -> None:
    """What it is aimed at must be in range and, if it has to be picked out, in sight."""
    power, user = use.power, use.user
    if power.reach == "self" and not (power.does == "referee" and power.range):
        return
    if power.reach == "place" and aim.words and is_cell(state, aim.words[0]):
        _check_cell(state, use, aim.words[0])
    marks = aim.creatures
    if not marks and aim.group and power.reach not in ("allies", "place", "side"):
        group = standing(state, aim.group)
        marks = (next((each for each in group if can_see(user, each)), group[0]),)
    for mark in marks:
        if mark is user:
            continue
        distance = gap(state, user, mark)
        require(not has(mark, "swallowed"), "magic.cast.target_swallowed", target=mark.id)
        require(not (use.needs_sight and has(user, "blind")), "magic.cast.caster_blind", character=user.id)
        shown = power.span or mark.id in state.party or can_see(user, mark)
        require(shown, "battle.declaration.invisible_target", target=mark.id)
        require(distance <= use.reach_feet(state), "magic.cast.out_of_range", distance_feet=distance)
        require(makes_out(state, use, mark), "magic.cast.too_dark", character=user.id)


def _check_cell(state: State, use: PowerUse, place: str) -> None:
    x, y = map(int, place.rpartition(":")[2].split(","))
    distance = round(dist(state.cell, (x, y)) * CELL_FEET)
    require(distance <= use.reach_feet(state), "magic.cast.out_of_range", distance_feet=distance)
    require(is_in_view(state, (x, y)), "magic.cast.out_of_sight")


def makes_out(state: State, use: PowerUse, mark: Member | Foe) -> bool:
    """Whether the user has eyes and light enough to aim at the mark."""
    user = use.user
    if mark is user or not use.needs_sight:
        return True
    if any(effect.kind == "averted_eyes" for effect in user.effects) and must_face_a_gaze(state, use, mark):
        return False
    return not has(user, "blind") and not is_in_the_dark(state, user, gap(state, user, mark))


def must_face_a_gaze(state: State, use: PowerUse, mark: Member | Foe) -> bool:
    """Whether to aim it is to look at an enemy that has a gaze. An area can be laid without that."""
    if not use.needs_sight or use.power.span or not isinstance(mark, Foe) or not is_enemy(mark):
        return False
    return any(special.power.element == "gaze" for special in powers_of(state, mark).specials)


def chosen_weapon(state: State, bearer: Member, words: Sequence[str]) -> str | None:
    """The weapon that is named, if the bearer has it. With none named, the first that it wields."""
    named = [each for each in words if bearer.inventory.count(each)] if words else wielded_weapons(state, bearer)
    weapons = ((item_id, gear(state, item_id)) for item_id in named)
    return next((item_id for item_id, item in weapons if item and item.damage and "splash" not in item.qualities), None)


def _wanted(power: Power, level: int) -> tuple[int, int]:
    wanted = {"self": (0, 0), "one": (1, 1), "place": (1, 1), "each": (missiles(level),) * 2, "many": (1, MAX_MONSTERS)}
    return wanted.get(power.reach, (0, MAX_MONSTERS))


def victims(play: Play, use: PowerUse, aim: Aim) -> list[Member | Foe]:
    state, power, user = play.state, use.power, use.user
    if power.reach == "self":
        return [user]
    pool = _pool(state, use, aim)
    if power.reach == "allies" and not power.count:  # it covers all who are near, whoever is named
        return _once_each([user, *pool, *_pool(state, use, Aim(group=aim.group))])[:MAX_MONSTERS]
    if not power.span:
        pool = [each for each in pool if each is user or not has(each, "swallowed")]
    if power.reach == "allies":
        return _once_each(pool)[: int(power.count or 0)]
    pool = [each for each in pool if gap(state, user, each) <= use.reach_feet(state)]
    if aim.creatures or aim.group:
        pool = [each for each in pool if makes_out(state, use, each)]
    if power.reach == "each":
        return [pool[n % len(pool)] if aim.creatures else pool[0] for n in range(missiles(use.level))] if pool else []
    pool = _once_each(pool)
    if power.reach == "area":
        return _caught(state, use, pool) if pool else []
    fit = [each for each in pool if is_subject(state, power, each)]
    if not aim.creatures and power.hostile and power.lasting and (condition := power.lasting.condition):
        fit = [each for each in fit if not has(each, condition)] or fit
    if power.reach != "many":
        return (fit or pool)[:1]
    if power.budget:
        return within_budget(state, fit, use.level if power.budget == "level" else play.roll("magic", power.budget))
    return fit[: play.roll("magic", power.count)] if power.count else pool


def _pool(state: State, use: PowerUse, aim: Aim) -> list[Member | Foe]:
    power = use.power
    if aim.creatures:
        return list(aim.creatures)
    ours = _friends(state)
    theirs = standing(state, aim.group) if aim.group else []
    if use.user.id in state.foes:
        ours, theirs = theirs, ours
    if power.is_for_a_weapon:
        holders = (each for each in (use.user, *ours) if isinstance(each, Member))
        return [each for each in holders if chosen_weapon(state, each, aim.words)]
    if power.reach == "allies" or not (power.hostile or aim.group):
        return ours if power.reach in ("allies", "area") else []
    return theirs if power.span else [each for each in theirs if can_see(use.user, each)]


def _friends(state: State) -> list[Member | Foe]:
    """The party, and the monsters that go with it."""
    return [each for each in (*state.party.values(), *allies(state), *state.followers.values()) if is_flesh(each)]


def _once_each(creatures: Iterable[Member | Foe]) -> list[Member | Foe]:
    return list({each.id: each for each in creatures}.values())


def _caught(state: State, use: PowerUse, marks: list[Member | Foe]) -> list[Member | Foe]:
    """Everyone in an area that is laid on the first of the marks. It holds one rank for each ten feet."""
    power, user = use.power, use.user
    if not state.encounter:
        friends = _once_each([*marks, *_friends(state)])
        return [each for each in friends if not (power.from_user and each is user)]
    distance, width = gap(state, user, marks[0]), frontage(state) or MAX_MONSTERS
    near = 0 if power.from_user else distance

    def room(feet: int) -> int:
        return max(1, -(-(near + power.span - feet) // CELL_FEET)) * width

    def monsters(groups: Iterable[Group]) -> Iterator[Member | Foe]:
        for group in groups:
            named = (each for each in marks if each.id in group.foe_ids and is_enemy(each))
            yield from _once_each([*named, *standing(state, group)])[: room(group.distance_feet)]

    if marks[0].id in state.party or has(marks[0], "charmed"):
        members = [each for each in _once_each([*marks, *_friends(state)]) if each.id in state.party]
        caught = [*members[: room(distance)], *allies(state)]
        if not power.from_user and user.id in state.party:
            caught += monsters(group for group in groups_left(state) if group.distance_feet <= MELEE_FEET)
        return [each for each in caught if not (power.from_user and each is user)]
    # A cone reaches its whole length. A burst that begins at the mark ends just short of its span beyond it.
    far = near + power.span - (not power.from_user)
    caught = list(monsters(each for each in groups_left(state) if near <= each.distance_feet <= max(far, distance)))
    mingled = distance <= MELEE_FEET and user.id in state.party and not power.from_user
    if mingled and not power.discerns and state.ruleset.aoe_friendly_fire:
        in_melee = sum(gap(state, user, each) <= MELEE_FEET for each in caught)
        if (left := room(distance) - in_melee) > 0:
            caught += [*front_rank(state)[:left], *allies(state)]
    return caught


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
