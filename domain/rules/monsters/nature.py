"""How a monster's nature bears on its temper, its courage and its blows."""

from collections.abc import Iterable, Sequence

from delvelog.domain.content.rows.monsters import Attack
from delvelog.domain.rules.creatures.figures import kinds, powers_of
from delvelog.domain.rules.creatures.sides import MELEE_FEET, allies, can_see, groups_left, standing
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Group, State


def chance_of_surprising(state: State, template_ids: Iterable[str]) -> int:
    """In six. The most watchful of the monsters warns the rest."""
    powers = state.catalog.monster_powers
    return min((powers[each].surprised_on if each in powers else 2 for each in template_ids), default=2)


def attacks_on_sight(state: State) -> bool:
    """Whether any monster of the encounter sees, on the party's side, someone whom it hates."""
    for group in groups_left(state):
        for foe in standing(state, group):
            hated = powers_of(state, foe).hates if isinstance(foe, Foe) else ()
            for other in (*state.living, *allies(state)) if hated else ():
                if can_see(foe, other) and ("anyone" in hated or not kinds(state, other).isdisjoint(hated)):
                    return True
    return False


def emboldened_morale(state: State, group: Group, monster: Foe) -> int | None:
    """The better morale score that the monster's page gives it just now, if there is one."""
    bonus = powers_of(state, monster).morale_bonus
    if not bonus or (bonus.in_melee and group.distance_feet > MELEE_FEET):
        return None
    size, left = len(group.foe_ids), len(standing(state, group))
    if bonus.pack and (size < bonus.pack or 2 * left < size):
        return None
    return bonus.score


def choose_routine(play: Play, monster: Foe, routines: Sequence[Sequence[Attack]]) -> Sequence[Attack]:
    """One of its rounds of attacks: a favourite by its own chance, and the others at even odds."""
    favours = powers_of(play.state, monster).favours
    others = [each for each in routines if each[0].name not in favours]
    for routine in routines if favours and others else ():
        if routine not in others and play.die("tactics", 100) <= favours[routine[0].name]:
            return routine
    return play.pick("tactics", others or routines)


def is_chased(state: State) -> bool:
    """Whether the monsters would run after the party."""
    foes = (foe for group in groups_left(state) for foe in standing(state, group))
    return state.fight.stance in ("attacks", "hostile") or any(
        isinstance(foe, Foe) and powers_of(state, foe).chases for foe in foes
    )
