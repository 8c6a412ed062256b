"""Attaching and ending the effects that last."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.figures import defences, has, is_able, is_past_healing
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member


def attach(
    play: Play, bearer: Member | Foe, effect: Effect, rounds: int | None = None, *, even_if_immune: bool = False
) -> bool:
    """Says whether it took hold: a monster may be proof against its condition."""
    if effect.condition in defences(play.state, bearer).never and not even_if_immune:
        return False
    gained = effect.condition if effect.condition and not has(bearer, effect.condition) else None
    attach_to_place(play, bearer.id, effect, rounds)
    if gained:
        play.emit(ev.ConditionGainedEvent(bearer.id, gained))
    if extra := effect.traits.get("extra_hp"):
        gain = min(0, extra) if is_past_healing(bearer) else extra
        play.emit(ev.HitPointsEvent(bearer.id, bearer.current_hp + gain, bearer.max_hp + extra))
    if gained == "petrified" and bearer.id in play.state.party:
        play.losses = True
    return True


def attach_to_place(play: Play, place: str, effect: Effect, rounds: int | None) -> None:
    now = play.state.clock
    delay = 0 if effect.effect_id else effect.since
    ends_at = None if rounds is None else now + max(1, rounds)
    play.emit(
        ev.EffectAttachedEvent(
            place, replace(effect, effect_id=play.new_id("effect"), since=now + delay, ends_at=ends_at)
        )
    )


def end(play: Play, bearer: Member | Foe, effect: Effect, how: type[ev.EffectEnded] = ev.EffectReleasedEvent) -> None:
    play.emit(how(bearer.id, effect.effect_id, effect.kind))
    if effect.condition and bearer.current_hp and not has(bearer, effect.condition):
        play.emit(ev.ConditionRemovedEvent(bearer.id, effect.condition))
    if extra := effect.traits.get("extra_hp"):
        most = max(1, bearer.max_hp - extra)
        play.emit(ev.HitPointsEvent(bearer.id, min(bearer.current_hp, most), most))
    if "light" in effect.traits and bearer.id in play.state.party:
        play.emit(
            ev.LightExpiredEvent(bearer.id) if how is ev.EffectExpiredEvent else ev.LightExtinguishedEvent(bearer.id)
        )


def release(play: Play, bearer: Member | Foe, chosen: Callable[[Effect], object]) -> bool:
    """End the chosen effects early, and say whether there were any."""
    effects = [effect for effect in bearer.effects if chosen(effect)]
    for effect in effects:
        end(play, bearer, effect)
    return bool(effects)


def show_oneself(play: Play, bearer: Member | Foe) -> None:
    """End what lasts only until its bearer attacks or casts."""
    for effect in bearer.effects:
        if "until_attack" in effect.traits or (
            effect.condition == "invisible" and "hidden_rounds" not in effect.traits
        ):
            end(play, bearer, effect)


def unbind(play: Play, maker: str | None = None) -> None:
    """End the effects that are bound to one maker, or to any. A maker that clings on lets go only if it is slain."""
    for bearer in (*play.state.party.values(), *(play.state.foes.values() if maker else ())):
        if bearer.effects:
            release(play, bearer, lambda effect: effect.bound and maker in (None, effect.maker))
            release(play, bearer, lambda effect: "clings" in effect.traits and effect.maker == maker)


def wake_sleepers(play: Play) -> None:
    """Once there is time for it, any member who is up can slap the others out of a magical sleep."""
    living = play.state.living
    if any(map(is_able, living)):
        for member in living:
            release(play, member, is_magical_sleep)


def is_magical_sleep(effect: Effect) -> bool:
    return effect.condition == "asleep" and effect.maker is not None


def pay_rest(play: Play, members: Iterable[Member], debt: Trait, turns: int) -> None:
    """Take turns of rest off the effects that owe them."""
    owing = [(each, effect) for each in members for effect in each.effects if debt in effect.traits]
    for member, effect in owing if turns else ():
        if (owed := effect.traits[debt] - turns) > 0:
            rounds = effect.ends_at and effect.ends_at - play.state.clock
            attach(play, member, replace(effect, traits=effect.traits | {debt: owed}), rounds)
        end(play, member, effect)


def effect_from(lasting: Lasting) -> Effect:
    return Effect(
        lasting.kind,
        lasting.condition,
        lasting.traits,
        every=lasting.every if lasting.hurts or lasting.heals or lasting.shake_off else 0,
        damage=lasting.hurts,
        heals=lasting.heals,
        save=lasting.shake_off,
        fatal=lasting.fatal,
        bound=lasting.bound,
        since=lasting.delay,
    )
