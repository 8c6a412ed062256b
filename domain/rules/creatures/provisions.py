"""Food and water, used up as each day ends."""

from delvelog.domain import events as ev
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import DAY
from delvelog.domain.rules.creatures.effects import attach, release
from delvelog.domain.rules.creatures.figures import is_flesh, trait
from delvelog.domain.rules.creatures.harm import wound
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Member, State

# Fresh food goes first, since it spoils first.
RATIONS = ("rations_standard", "rations_iron")


def days_provided(state: State, member: Member) -> int:
    """If it alone ate what the party has in common."""
    if not (member.inventory.count("waterskin") or trait(member, "watered")):
        return 0
    return sum(map(member.inventory.count, RATIONS)) + _in_common(state)


def _in_common(state: State) -> int:
    """Days of food: what was foraged or hunted, and outdoors what is in the baggage."""
    if not state.journey or state.in_town:
        return 0
    return state.journey.meals + (sum(map(state.baggage.count, RATIONS)) if state.outdoors else 0)


def next_privation(state: State) -> int | None:
    """When going short will next change anything, so that the days before can pass at once."""
    if state.journey and _in_common(state):  # it is shared out day by day
        return (state.clock // DAY + 1) * DAY
    if not state.ruleset.deprivation_penalties or state.in_town:
        return None
    days = [0 if each.days_short else days_provided(state, each) for each in state.party.values() if is_flesh(each)]
    return (state.clock // DAY + min(days) + 1) * DAY if days else None


def feed(play: Play, days: int) -> None:
    state = play.state
    for member in [each for each in state.party.values() if is_flesh(each)]:
        fed = days if state.in_town else min(days, days_provided(state, member))
        uneaten = days
        if state.journey and not state.in_town and (meals := min(days, state.journey.meals)):
            play.emit(ev.MealsEatenEvent(member.id, meals))
            uneaten -= meals
        for ration in RATIONS:
            if eaten := min(uneaten, member.inventory.count(ration)):
                play.emit(ev.ItemConsumedEvent(member.id, ration, eaten))
                uneaten -= eaten
        for ration in RATIONS if state.outdoors else ():
            if eaten := min(uneaten, state.baggage.count(ration)):
                play.emit(ev.BaggageEatenEvent(member.id, ration, eaten))
                uneaten -= eaten
        if fed:
            play.emit(ev.FedEvent(member.id, fed))
        if fed < days:
            play.emit(ev.WentShortEvent(member.id, "food" if uneaten else "water", member.days_short + days - fed))
        if state.ruleset.deprivation_penalties:
            _suffer(play, member)


def privation(days_short: int) -> Effect:
    return Effect("deprivation", traits={"attack": -1, "slowed": int(days_short > 1)})


def _suffer(play: Play, member: Member) -> None:
    release(play, member, lambda effect: effect.kind == "deprivation")
    if member.days_short:
        attach(play, member, privation(member.days_short))
    if member.days_short > 2:
        wound(play, member, play.roll("effects", "1d4"))
