"""The blows of those whom no player commands: monsters, NPC adventurers, the charmed and the confused."""

from collections.abc import Callable, Sequence
from functools import partial

from delvelog.domain import events as ev
from delvelog.domain.content.rows.monsters import Attack
from delvelog.domain.content.terms import Condition
from delvelog.domain.rules.combat.arms import Arms, arms_from, cursed_arms, spend
from delvelog.domain.rules.combat.attacks import monster_attack, use_weapon
from delvelog.domain.rules.combat.monster_magic import uses_magic
from delvelog.domain.rules.creatures.effects import release
from delvelog.domain.rules.creatures.figures import (
    can_act,
    gear,
    half_dice,
    has,
    is_able,
    is_flesh,
    is_mobile,
    kind_of,
    powers_of,
    trait,
)
from delvelog.domain.rules.creatures.harm import kill, saves
from delvelog.domain.rules.creatures.sides import (
    MELEE_FEET,
    allies,
    can_see,
    front_rank,
    group_rate,
    groups_left,
    in_hand,
    standing,
)
from delvelog.domain.rules.creatures.stealth import is_unnoticed
from delvelog.domain.rules.creatures.wards import is_warded_from
from delvelog.domain.rules.items.magic_items import use_bar
from delvelog.domain.rules.monsters.nature import choose_routine
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Group, Member, State

# Normal rats, for one, attack as packs of up to this many.
PACK = 10
VOLLEYS = 4
HINDERING: frozenset[Condition] = frozenset(
    {"blind", "afraid", "turned", "stunned", "entranced", "entangled", "gaseous"}
)

Marks = Callable[[], Sequence[Member | Foe]]


def _can_fight(creature: Member | Foe) -> bool:
    for effect in creature.effects:
        if effect.condition in HINDERING or "barred" in effect.traits or "sick" in effect.traits:
            return False
    return is_able(creature)


def fight(play: Play, group: Group, party_fleeing: bool, among: frozenset[str] | None, *, moves: bool) -> None:
    """A group closes unless one of it has found something to do at a distance, and attacks if it arrives.

    It falls on the front rank as that stood when it began: a blow meant for one who has fallen since is lost.
    """
    state, distance = play.state, group.distance_feet
    fighters = [foe for foe in standing(state, group) if not foe.effects or _can_fight(foe)]
    marks, powers, busy = [*_exposed(state), *allies(state)].copy, state.catalog.monster_powers, False
    advancing = []
    for rank, foe in enumerate(fighters):
        if among is not None and foe.id not in among:
            continue
        if foe.effects and (not _can_fight(foe) or _wanders(play, foe, partial(standing, state, group))):
            continue
        if not foe.current_hp:
            continue
        advancing.append((rank, foe))
        has_magic = isinstance(foe, Member) or foe.template_id in powers or foe.memorized_spells
        if has_magic and uses_magic(play, foe, group, rank, len(fighters)):
            busy = True
        elif has_magic or distance <= MELEE_FEET:
            busy |= _attack(play, foe, marks, distance, party_fleeing, rank)
    if moves and distance > MELEE_FEET and not busy and (stride := group_rate(state, group) * state.scale // 3):
        abandon_the_helpless(play, group)
        play.emit(ev.GroupMovedEvent(group.id, max(MELEE_FEET, distance - stride)))
        for rank, foe in advancing if group.distance_feet <= MELEE_FEET else ():
            if foe.current_hp and _can_fight(foe):
                _attack(play, foe, marks, MELEE_FEET, party_fleeing, rank)


def abandon_the_helpless(play: Play, group: Group) -> None:
    """Before a group moves. Those who can't go with it become a group of their own."""
    left = standing(play.state, group)
    stuck = tuple(foe.id for foe in left if not is_mobile(foe))
    if 0 < len(stuck) < len(left):
        play.emit(ev.MonstersLeftBehindEvent(play.new_id("group"), group.id, stuck))


def _exposed(state: State) -> list[Member]:
    """The front rank as the monsters see it: without those whom they have not noticed, while there is anyone else."""
    unnoticed = [member for member in state.party.values() if member.effects and is_unnoticed(member)]
    return front_rank(state, unnoticed) or front_rank(state)


def friends_act(play: Play, *, slow: bool = False, among: frozenset[str] | None = None) -> None:
    """On the party's side, those who take no declaration. Allies keep with the party, and the `slow` ones act last."""
    state = play.state

    def nearest() -> list[Member | Foe]:
        return (
            standing(state, min(groups, key=lambda each: each.distance_feet)) if (groups := groups_left(state)) else []
        )

    def feet() -> int:
        return min((each.distance_feet for each in groups_left(state)), default=0)

    for ally in allies(state):
        if _can_fight(ally) and slow == (trait(ally, "initiative") < 0) and (among is None or ally.id in among):
            _attack(play, ally, nearest, feet(), False, 0)
    for member in () if slow else state.party.values():
        if (
            member.effects
            and has(member, "confused")
            and (among is None or member.id in among)
            and _can_fight(member)
            and not _wanders(play, member, partial(front_rank, state))
        ):
            _attack(play, member, nearest, feet(), False, 0)


def _wanders(play: Play, creature: Member | Foe, own_side: Marks) -> bool:
    """Says whether confusion keeps it from its enemies this round."""
    if not has(creature, "confused"):
        return False
    if half_dice(play.state, creature) > 4 and saves(play, creature, "spells", magical=True):
        return False
    roll = play.roll("tactics", "2d6")
    if roll >= 9:
        _attack(play, creature, lambda: [each for each in own_side() if each is not creature], MELEE_FEET, False, 0)
    return roll > 5


def _in_reach(state: State, attacker: Member | Foe, marks: Marks, melee: bool) -> list[Member | Foe]:
    targets = []
    for each in marks():
        if not each.effects or (can_see(attacker, each) and not (melee and is_warded_from(state, each, attacker))):
            targets.append(each)
    return targets


def _attack(play: Play, attacker: Member | Foe, marks: Marks, distance: int, fleeing: bool, rank: int) -> bool:
    """Says whether anything that it has could reach."""
    reached = False
    for _ in range(2 if attacker.effects and trait(attacker, "haste") else 1):
        if isinstance(attacker, Member):
            reached = _use_weapon(play, attacker, marks, distance, fleeing)
        elif routine := _routine(play, attacker, distance):
            reached = True
            _use_routine(play, attacker, routine, marks, distance <= MELEE_FEET, fleeing, rank)
    return reached


def _routine(play: Play, monster: Foe, distance: int) -> Sequence[Attack]:
    """At a distance it throws what it has on half of its rounds, a few times."""
    state = play.state
    routines = kind_of(state, monster).routines
    if len(routines) == 1 and monster.template_id not in state.catalog.monster_powers:
        return routines[0] if distance <= MELEE_FEET else ()
    missiles = powers_of(state, monster).missiles
    if distance <= MELEE_FEET:
        close = [each for each in routines if each[0].name not in missiles] if missiles else routines
        return choose_routine(play, monster, close) if close else ()
    for routine in routines:
        name = routine[0].name
        spent = state.fight.powers_used.get(f"{monster.id}:{name}") == VOLLEYS
        if distance <= missiles.get(name, 0) and not spent and play.die("tactics", 2) == 1:
            play.emit(ev.PowerUsedEvent(monster.id, name))
            return routine
    return ()


def _use_routine(
    play: Play, monster: Foe, routine: Sequence[Attack], marks: Marks, melee: bool, fleeing: bool, rank: int
) -> None:
    state, lost_heads = play.state, 0
    if monster.effects and (head := trait(monster, "heads")):
        lost_heads = (monster.max_hp - monster.current_hp) // head
    if monster.effects and trait(monster, "awesome"):
        for member in state.party.values():
            release(play, member, lambda effect: "awed" in effect.traits)
    targets = _in_reach(state, monster, marks, melee)
    if melee and _only_paralyses(routine) and (prey := _left_in_peace_with(state, targets)):
        play.emit(ev.PowerUsedEvent(monster.id, "maw"))
        kill(play, play.pick("tactics", prey), "devoured")
        return
    paralyses = monster.template_id in state.catalog.monster_powers and any(
        "paralysis" in attack.effects for each in kind_of(state, monster).routines for attack in each
    )
    if paralyses:
        targets = _still_moving(state, monster, targets)
    for attack in routine:
        for _ in range(0 if attack.name.endswith("per pack") and rank % PACK else attack.count - lost_heads):
            if not targets or not monster.current_hp:
                return
            if not is_flesh(target := play.pick("tactics", targets)):
                continue
            before = target.effects
            monster_attack(play, monster, target, attack, fleeing=fleeing, melee=melee)
            if not target.current_hp or target.effects is not before:
                targets = _in_reach(state, monster, marks, melee)
                if paralyses:
                    targets = _still_moving(state, monster, targets)


def _still_moving(state: State, monster: Foe, targets: list[Member | Foe]) -> list[Member | Foe]:
    """One that paralyses leaves its victims alone while there is anyone else, even someone who has yet to step up."""
    moving = list(filter(is_able, targets))
    if moving or not any(each.id in state.party for each in targets):
        return moving or targets
    return [] if _in_reach(state, monster, lambda: list(filter(is_able, _exposed(state))), True) else targets


def _only_paralyses(routine: Sequence[Attack]) -> bool:
    return not any(attack.damage for attack in routine) and any("paralysis" in attack.effects for attack in routine)


def _left_in_peace_with(state: State, targets: Sequence[Member | Foe]) -> list[Member | Foe]:
    """The helpless among its targets, once nobody on the party's side can stop it."""
    return [each for each in targets if is_flesh(each) and not is_able(each)] if is_defenceless(state) else []


def is_defenceless(state: State) -> bool:
    """Whether nobody on the party's side can act."""
    return not any(map(can_act, state.party.values())) and not any(map(is_able, allies(state)))


def _use_weapon(play: Play, adventurer: Member, marks: Marks, distance: int, fleeing: bool) -> bool:
    state, melee = play.state, distance <= MELEE_FEET
    weapons = [
        arms_from(state, adventurer, item_id, item)
        for item_id in adventurer.inventory.in_slot("wielded")
        if (item := gear(state, item_id))
        and "splash" not in item.qualities
        and in_hand(state, adventurer, item_id)
        and not use_bar(state, adventurer, item_id)
    ]
    if melee:
        usable = [*(each for each in weapons if "melee" in each.weapon.qualities), Arms()]
    else:
        usable = [each for each in weapons if each.weapon.ranges and distance <= each.weapon.ranges[-1] * state.scale]
    if usable and adventurer.current_hp and (targets := _in_reach(state, adventurer, marks, melee)):
        arms = (melee and cursed_arms(state, adventurer)) or usable[0]
        if is_flesh(target := play.pick("tactics", targets)) and spend(play, adventurer, arms, melee=melee):
            use_weapon(play, adventurer, target, arms, distance, fleeing=fleeing)
    return bool(usable)
