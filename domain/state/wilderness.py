"""Folding journeys, transport and baggage."""

from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.state.journey import Journey
from delvelog.domain.state.model import State
from delvelog.domain.state.registry import Folds

folds = Folds()


@folds.on(ev.JourneyBegunEvent)
def begun(state: State, event: ev.JourneyBegunEvent) -> None:
    state.journey = Journey(hex=event.hex, believed=event.hex, town_id=event.town_id, chart={event.hex: None})


@folds.on(ev.TownReachedEvent)
def town_reached(state: State, event: ev.TownReachedEvent) -> None:
    """Frozen: the applicants of the last town stay there, and its candidates answer another search."""
    state.trek.town_id = event.town_id
    for applicant in state.applicants.values():
        state.candidates_met.pop(applicant.candidate_id or "", None)
    state.applicants = {}


@folds.on(ev.HexReachedEvent)
def hex_reached(state: State, event: ev.HexReachedEvent) -> None:
    state.trek.hex, state.trek.crossed = event.hex, 0


@folds.on(ev.HexEnteredEvent)
def hex_entered(state: State, event: ev.HexEnteredEvent) -> None:
    journey = state.trek
    journey.believed = event.hex
    if journey.is_lost:
        journey.notes[event.hex] = journey.hex
    else:
        journey.chart[event.hex] = None


@folds.on(ev.BearingsFoundEvent)
def bearings_found(state: State, event: ev.BearingsFoundEvent) -> None:
    """Frozen: the party strays no more that day."""
    journey = state.trek
    journey.chart.update(dict.fromkeys((*journey.notes.values(), event.hex)))
    journey.believed, journey.notes, journey.veer = event.hex, {}, 0


@folds.on(ev.CourseRolledEvent)
def course_rolled(state: State, event: ev.CourseRolledEvent) -> None:
    state.trek.veer = event.veer


@folds.on(ev.MarchBegunEvent)
def march_begun(state: State, event: ev.MarchBegunEvent) -> None:
    journey = state.trek
    journey.began, journey.days_marched = event.rounds, event.days
    journey.marched, journey.slept, journey.veer, journey.weather = 0, False, None, None


@folds.on(ev.MarchedEvent)
def marched(state: State, event: ev.MarchedEvent) -> None:
    state.trek.marched += event.rounds
    state.trek.crossed = event.crossed


@folds.on(ev.RestOwedEvent)
def rest_owed(state: State, event: ev.RestOwedEvent) -> None:
    state.trek.owed_since = state.trek.began


@folds.on(ev.MarchRestedEvent)
def rested(state: State, event: ev.MarchRestedEvent) -> None:
    journey = state.trek
    journey.slept = True
    if event.full_day:
        journey.days_marched, journey.owed_since = 0, None


@folds.on(ev.ForageRolledEvent, ev.GameDressedEvent)
def food_found(state: State, event: ev.ForageRolledEvent | ev.GameDressedEvent) -> None:
    state.trek.meals += event.meals


@folds.on(ev.HuntedEvent)
def hunted(state: State, event: ev.HuntedEvent) -> None:
    state.trek.marched += event.rounds
    state.trek.hunted_at = state.clock if event.found else None


@folds.on(ev.MealsEatenEvent)
def meals_eaten(state: State, event: ev.MealsEatenEvent) -> None:
    state.trek.meals -= event.meals


@folds.on(ev.WatchSetEvent)
def watch_set(state: State, event: ev.WatchSetEvent) -> None:
    state.trek.check_at, state.trek.next_dawn = event.rounds, event.next_dawn


@folds.on(ev.WatchKeptEvent)
def watch_kept(state: State, event: ev.WatchKeptEvent) -> None:
    state.trek.check_at = None


@folds.on(ev.FlagSharedEvent)
def flag_shared(state: State, event: ev.FlagSharedEvent) -> None:
    state.trek.flags[event.key] = event.value, state.clock


@folds.on(ev.FlagInheritedEvent)
def flag_inherited(state: State, event: ev.FlagInheritedEvent) -> None:
    state.flags[event.key], state.flag_rounds[event.key] = event.value, event.rounds


def _count(journey: Journey, at: str | None, kind: str, change: int) -> None:
    owned = journey.moored.setdefault(at, {}) if at else journey.train
    owned[kind] = owned.get(kind, 0) + change
    if not owned[kind]:
        del owned[kind]
    if at and not owned:
        del journey.moored[at]


@folds.on(ev.TransportBoughtEvent)
def bought(state: State, event: ev.TransportBoughtEvent) -> None:
    _count(state.trek, event.hex, event.kind, event.quantity)


@folds.on(ev.TransportLostEvent)
def lost(state: State, event: ev.TransportLostEvent) -> None:
    _count(state.trek, event.hex, event.kind, -event.quantity)


@folds.on(ev.BoatsLostEvent)
def boats_lost(state: State, event: ev.BoatsLostEvent) -> None:
    state.trek.afloat = None


@folds.on(ev.EmbarkedEvent)
def embarked(state: State, event: ev.EmbarkedEvent) -> None:
    journey = state.trek
    _count(journey, journey.hex, event.kind, -event.quantity)
    journey.afloat, journey.crossed = (event.kind, event.quantity), 0


@folds.on(ev.DisembarkedEvent)
def disembarked(state: State, event: ev.DisembarkedEvent) -> None:
    journey = state.trek
    assert journey.afloat
    _count(journey, event.hex, *journey.afloat)
    journey.afloat, journey.crossed = None, 0


@folds.on(ev.WeatherRolledEvent)
def weather_rolled(state: State, event: ev.WeatherRolledEvent) -> None:
    state.trek.weather = event.wind, event.current


@folds.on(ev.BaggageLoadedEvent)
def loaded(state: State, event: ev.BaggageLoadedEvent) -> None:
    member = state.party[event.character_id]
    member.inventory, state.baggage = member.inventory.minus(event.goods), state.baggage.plus(event.goods)


@folds.on(ev.BaggageUnloadedEvent)
def unloaded(state: State, event: ev.BaggageUnloadedEvent) -> None:
    member = state.party[event.character_id]
    member.inventory, state.baggage = member.inventory.plus(event.goods), state.baggage.minus(event.goods)


@folds.on(ev.BaggageEatenEvent)
def baggage_eaten(state: State, event: ev.BaggageEatenEvent) -> None:
    state.baggage = state.baggage.minus(Goods((Lot(event.item_id, event.quantity),)))


@folds.on(ev.BaggageLostEvent)
def baggage_lost(state: State, event: ev.BaggageLostEvent) -> None:
    state.baggage = state.baggage.minus(event.goods)
