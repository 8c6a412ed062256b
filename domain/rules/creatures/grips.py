"""A monster's hold on its victim, which hurts each round: coils, tentacles, a beak that sucks blood."""

from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import end
from delvelog.domain.rules.creatures.figures import is_able
from delvelog.domain.rules.creatures.sides import MELEE_FEET, gap, is_enemy
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State


def _holder(state: State, effect: Effect) -> Foe | None:
    """Whose grip it is, if it is one. A spell and a stomach work by themselves."""
    if not (effect.bound and effect.damage) or effect.level or effect.condition == "swallowed":
        return None
    maker = state.foes.get(effect.maker or "")
    return maker if isinstance(maker, Foe) else None


def _has_let_go(state: State, holder: Foe, victim: Member | Foe) -> bool:
    return gap(state, holder, victim) > MELEE_FEET or (victim.id in state.party and not is_enemy(holder))


def is_slack(state: State, victim: Member | Foe, effect: Effect) -> bool:
    """Whether it is a grip that does nothing now."""
    holder = _holder(state, effect)
    return holder is not None and (not is_able(holder) or _has_let_go(state, holder, victim))


def is_gripped(state: State, victim: Member) -> bool:
    return any(_holder(state, effect) and not is_slack(state, victim, effect) for effect in victim.effects)


def loosen_grips(play: Play) -> None:
    """End those whose holder is out of reach, or no longer an enemy."""
    state = play.state
    for victim in (*state.party.values(), *state.foes.values()):
        for effect in victim.effects:
            if effect.damage and (holder := _holder(state, effect)) and _has_let_go(state, holder, victim):
                end(play, victim, effect)
