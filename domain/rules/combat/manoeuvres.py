"""The party's movement in battle. It moves as one: it closes, withdraws fighting, or retreats."""

from collections.abc import Sequence

from delvelog.domain import events as ev
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.declaration import BattleDeclaration, BattleMove
from delvelog.domain.rules.creatures.encumbrance import movement_rate, party_rate
from delvelog.domain.rules.creatures.figures import gear, is_able
from delvelog.domain.rules.creatures.grips import is_gripped
from delvelog.domain.rules.creatures.sides import MELEE_FEET, declarers, groups_left, named_group, standing
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Group, State

# The nearest that a missile can be used.
SHOOTING_FEET = 10
# The clear space behind the party, for all of an encounter's withdrawals.
ROOM_TO_WITHDRAW_FEET = 120


class Manoeuvre(Frozen):
    move: BattleMove
    # Whom it closes with, and how near it goes.
    group: Group | None = None
    nearest_feet: int = MELEE_FEET


def closing_feet(state: State, group: Group) -> int:
    """How far the party can go towards a group. It leaves behind whoever can't move, and can't walk out of a melee."""
    if group.distance_feet <= MELEE_FEET or any(_holds_the_party(state, each) for each in groups_left(state)):
        return 0
    rate = party_rate(state) or min(filter(None, (movement_rate(state, each) for each in declarers(state))), default=0)
    return rate * state.scale // 3


def _holds_the_party(state: State, group: Group) -> bool:
    return group.distance_feet <= MELEE_FEET and not group.fleeing and any(map(is_able, standing(state, group)))


def backing_rate(state: State) -> int:
    """The party's rate away from the monsters. It does not leave one who is in a grip."""
    return 0 if any(each.effects and is_gripped(state, each) for each in state.party.values()) else party_rate(state)


def withdrawal_feet(state: State) -> int:
    return min(backing_rate(state) * state.scale // 6, ROOM_TO_WITHDRAW_FEET * state.scale - state.fight.ground_given)


def _joins(declaration: BattleDeclaration, move: BattleMove) -> bool:
    """One who retreats can't attack, so an attack's retreat is ignored."""
    if declaration.move != move or declaration.trades_places:
        return False
    return declaration.action == "move" or (declaration.action == "attack" and move != "retreat")


def splits(declarations: Sequence[BattleDeclaration]) -> list[Rejection]:
    """A rejection for each way back that some mean to go without the rest."""
    rejections = []
    for move in ("fighting_withdrawal", "retreat"):
        if any(each.action == "move" and _joins(each, move) for each in declarations):
            movers = [each.character_id for each in declarations if _joins(each, move)]
            if others := [each.character_id for each in declarations if not _joins(each, move)]:
                params = {"move": move, "declared": movers, "others": others}
                rejections.append(Rejection("battle.declaration.formation_split", params))
    return rejections


def plan_manoeuvre(state: State, declarations: Sequence[BattleDeclaration]) -> Manoeuvre | None:
    if not any(each.move for each in declarations):
        return None
    if all(_joins(each, "retreat") for each in declarations):
        return Manoeuvre("retreat")
    if all(_joins(each, "fighting_withdrawal") for each in declarations):
        return Manoeuvre("fighting_withdrawal")
    closers = [
        each for each in declarations if _joins(each, "close") and movement_rate(state, state.party[each.character_id])
    ]
    for each in closers:
        group = named_group(state, each.target_group_id, each.targets)
        if group and closing_feet(state, group):
            shooting = all(_shoots(state, closer) for closer in closers)
            return Manoeuvre("close", group, SHOOTING_FEET if shooting else MELEE_FEET)
    return None


def _shoots(state: State, declaration: BattleDeclaration) -> bool:
    weapon = gear(state, declaration.weapon_id or "") if declaration.action == "attack" else None
    return bool(weapon and "melee" not in weapon.qualities)


def march(play: Play, manoeuvre: Manoeuvre) -> bool:
    """Says whether the party moved."""
    state, group = play.state, manoeuvre.group
    given = state.fight.ground_given
    if group:
        feet = min(closing_feet(state, group), group.distance_feet - manoeuvre.nearest_feet)
        if feet > 0:
            play.emit(ev.PartyManoeuvredEvent("close", feet, max(0, given - feet)))
            play.emit(ev.GroupMovedEvent(group.id, group.distance_feet - feet))
        return feet > 0
    feet = backing_rate(state) * state.scale // 3 if manoeuvre.move == "retreat" else withdrawal_feet(state)
    if feet > 0:
        play.emit(ev.PartyManoeuvredEvent(manoeuvre.move, feet, given if manoeuvre.move == "retreat" else given + feet))
        for each in groups_left(state):
            play.emit(ev.GroupMovedEvent(each.id, each.distance_feet + feet))
    return feet > 0
