"""Letting rounds pass. The clock jumps from one thing that happens to the next, however far apart they are.

At one moment the order is: the day's provisions, effects that run out, then effects that tick. Within each, the party
in marching order comes before the monsters, and a creature's effects go from oldest to newest.
"""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import DAY
from delvelog.domain.rules.creatures.effects import end
from delvelog.domain.rules.creatures.figures import has, trait
from delvelog.domain.rules.creatures.grips import is_slack
from delvelog.domain.rules.creatures.harm import heal, hurt, kill, regrowable, revive, saves
from delvelog.domain.rules.creatures.provisions import feed, next_privation
from delvelog.domain.rules.places.timers import mark_time
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State


def boundary(clock: int, unit: int, n: int = 1) -> int:
    """The nth boundary of a unit after `clock`: a turn that is partly spent counts as one."""
    return (clock // unit + n) * unit if n else clock


def pass_round(play: Play) -> None:
    pass_until(play, play.state.clock + 1)


def pass_until(play: Play, until: int) -> None:
    state = play.state
    since = state.clock
    while (then := state.clock) < until:
        due = _next_due(state)
        now = min(until, due or until, next_privation(state) or until)
        play.emit(ev.ClockMovedEvent(now))
        if days := now // DAY - then // DAY:
            feed(play, days)
        if now == due:
            _run_out(play, now)
            _tick(play, now)
    if state.world.timers:
        mark_time(play, since)


def _borne(state: State) -> list[tuple[Member | Foe, Effect]]:
    return [
        (each, effect)
        for side in (state.party, state.foes, state.followers)
        for each in side.values()
        for effect in each.effects
    ]


def _ticks(state: State, bearer: Member | Foe, effect: Effect) -> bool:
    if not effect.every or has(bearer, "petrified"):
        return False
    if effect.damage or effect.save:
        return not is_slack(state, bearer, effect)
    return (
        bearer.current_hp > 0
        and regrowable(bearer) > 0
        and not trait(bearer, "shocked")
        and not trait(bearer, "no_healing")
        and ("innate" in effect.traits or not trait(bearer, "no_cures"))
    )


def _next_due(state: State) -> int | None:
    due = [effect.ends_at for effects in state.cell_effects.values() for effect in effects if effect.ends_at]
    for bearer, effect in _borne(state):
        if effect.ends_at:
            due.append(effect.ends_at)
        if effect.every and _ticks(state, bearer, effect):
            due.append(effect.since + boundary(state.clock - effect.since, effect.every))
    return max(min(due), state.clock + 1) if due else None


def _run_out(play: Play, now: int) -> None:
    for bearer, effect in _borne(play.state):
        if effect.ends_at and effect.ends_at <= now and effect in bearer.effects:
            if effect.fatal and not has(bearer, "petrified"):
                _succumb(play, bearer, effect)
            else:
                end(play, bearer, effect, ev.EffectExpiredEvent)
            if "returning" in effect.traits and not bearer.current_hp:
                revive(play, bearer)
    for place, effects in list(play.state.cell_effects.items()):
        for effect in effects:
            if effect.ends_at and effect.ends_at <= now:
                play.emit(ev.EffectExpiredEvent(place, effect.effect_id, effect.kind))


def _succumb(play: Play, bearer: Member | Foe, effect: Effect) -> None:
    """Only one whom a house rule spares is said to be rid of the condition."""
    end(play, bearer, replace(effect, condition=None), ev.EffectExpiredEvent)
    kill(play, bearer, effect.kind)
    if effect.condition and bearer.current_hp and not has(bearer, effect.condition):
        play.emit(ev.ConditionRemovedEvent(bearer.id, effect.condition))


def _tick(play: Play, now: int) -> None:
    for bearer, effect in _borne(play.state):
        if not (
            _ticks(play.state, bearer, effect)
            and now > effect.since
            and (now - effect.since) % effect.every == 0
            and effect in bearer.effects
        ):
            continue
        if effect.save and saves(play, bearer, effect.save, magical=True):
            end(play, bearer, effect)
        elif effect.damage:
            hurt(
                play,
                bearer,
                play.roll("effects", effect.damage),
                effect.harms_as + (("magic",) if effect.level > 0 else ()),
            )
        elif effect.heals:
            heal(play, bearer, min(effect.heals, regrowable(bearer)))
