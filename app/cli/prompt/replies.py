"""What the prompt says after a line: what happened, and then whatever has changed in the scene."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from delvelog.cli.prompt.hints import suggestion, unprepared
from delvelog.cli.prompt.situation import Situation
from delvelog.domain import events as ev
from delvelog.domain.base.grid import step
from delvelog.domain.content.goods import Coins, Goods
from delvelog.projections.text import scenery
from delvelog.projections.views.game import PlayerView

# The scene, or the line beside them, says as much.
_UNSAID = (
    *(ev.PartyMovedEvent, ev.ClockMovedEvent, ev.RoundReadyEvent, ev.CacheEmptiedEvent, ev.StudyBeganEvent),
    *(ev.MarchBegunEvent, ev.MarchRestedEvent),
)
# On the road they come every day, so only going short is told.
_MEALS = (ev.FedEvent, ev.ItemConsumedEvent, ev.MealsEatenEvent, ev.BaggageEatenEvent)
# Of the secret events, those that a referee must act on or asked for. `log` has the rest.
_FOR_THE_REFEREE = (ev.RulingNeededEvent, ev.DiceRolledEvent, ev.WhisperedEvent)

# These go on the line of the blow or the spell that caused them.
_RESULTS = (ev.DamageDealtEvent, ev.DeathEvent, ev.ConditionGainedEvent, ev.GroupMovedEvent, ev.HexEnteredEvent)
_REMARKS: dict[type[ev.Event], str] = {
    ev.RulingNeededEvent: " (Play need not wait for this.)",
    ev.PursuedEvent: " (`wait` keeps running, and `help flee` says how a chase ends.)",
}


def worth_telling(events: Sequence[ev.Event], *, refereed: bool) -> list[ev.Event]:
    """`refereed` is for the events of a referee's command, which are all its sender has to go by."""
    monsters_come = any(isinstance(each, ev.GroupAppearedEvent) for each in events)
    unsaid: tuple[type[ev.Event], ...] = _UNSAID
    if refereed:
        is_told_otherwise = monsters_come or any(isinstance(each, ev.ConditionGainedEvent) for each in events)
        unsaid = (ev.PartyMovedEvent, ev.EffectAttachedEvent) if is_told_otherwise else (ev.PartyMovedEvent,)
        return [each for each in events if not isinstance(each, unsaid)]
    if monsters_come:
        unsaid += (ev.RulingNeededEvent,)  # a monster's habits, which `notes` shows
    if any(isinstance(each, ev.LightLitEvent) for each in events):
        unsaid += (ev.ItemConsumedEvent,)
    if any(isinstance(each, ev.MarchedEvent | ev.HuntedEvent | ev.MarchRestedEvent) for each in events):
        unsaid += _MEALS
    told = (each for each in events if isinstance(each, (ev.PublicEvent, *_FOR_THE_REFEREE)))
    return [each for each in told if not isinstance(each, unsaid) and not _is_fruitless(each)]


def _is_fruitless(event: ev.Event) -> bool:
    return isinstance(event, ev.ForageRolledEvent) and not event.meals


def story(events: Sequence[ev.Event], now: Situation, before: PlayerView) -> list[str]:
    """The heading of a new place stands for the event of entering it, so that what happened there comes below."""
    if not now.view.encounter or not now.view.encounter.declared:
        events = [each for each in events if not isinstance(each, ev.DeclaredEvent)]  # the round itself tells
    heading = list(_heading(now.view, before))
    events = [each for each in _journal_before_monsters(events) if not _is_read_in(each, heading)]
    arrivals = [index for index, each in enumerate(events) if isinstance(each, ev.LocationEnteredEvent)]
    arrival = arrivals[-1] if arrivals else len(events)
    if any(isinstance(each, ev.HexEnteredEvent) for each in events[arrival:]):
        arrival = len(events)  # it stepped outdoors, and went on
    on_the_way = [each for each in events[:arrival] if not isinstance(each, ev.LocationEnteredEvent)]
    told = [*_lines(on_the_way, now), *heading, *_lines(events[arrival + 1 :], now)]
    told += [line for line in _prospect(now, before) if line not in told]
    sets_out = before.mode == "town" and now.view.mode in ("exploring", "traveling")
    has_slept = any(isinstance(each, ev.RestedEvent) for each in events) and any(m.can_prepare for m in now.commanded)
    return told + (unprepared(now) if sets_out or has_slept else [])


def _is_read_in(event: ev.Event, heading: Sequence[str]) -> bool:
    return isinstance(event, ev.NarratedEvent) and " ".join(event.narrative.split()) in " ".join(
        " ".join(heading).split()
    )


def _journal_before_monsters(events: Sequence[ev.Event]) -> list[ev.Event]:
    """A trigger writes its journal line after its monsters have come, though the line is what brings them on."""
    met = next((index for index, each in enumerate(events) if isinstance(each, ev.EncounterStartedEvent)), len(events))
    return [*events[:met], *sorted(events[met:], key=lambda each: not isinstance(each, ev.JournalEntryAddedEvent))]


def _lines(events: Sequence[ev.Event], now: Situation) -> list[str]:
    """Events of one kind in a row share a line, such as each member's XP."""
    lines: list[str] = []
    for kind, run in groupby(events, type):
        alike = list(run)
        if gains := [each for each in alike if isinstance(each, ev.ItemAcquiredEvent)]:
            lines += _gains(gains, now)
            continue
        sentences = [now.game.describe(each) + _REMARKS.get(kind, "") for each in alike]
        if issubclass(kind, ev.AttackEvent | ev.RulingNeededEvent | ev.SaidEvent | ev.WhisperedEvent):
            lines += sentences
        elif kind is ev.LightFailedEvent:
            lines.append(sentences[0])
        elif lines and issubclass(kind, _RESULTS):
            lines[-1] = " ".join([lines[-1], *sentences])
        else:
            lines.append(" ".join(sentences))
    return lines


def _gains(gains: Sequence[ev.ItemAcquiredEvent], now: Situation) -> Iterator[str]:
    """Coins that are shared out are summed, so that the things found stand out."""
    shared = sum(bool(each.goods.coins.count) for each in gains) > 1
    for gain in gains:
        goods = replace(gain.goods, coins=Coins()) if shared else gain.goods
        if goods != Goods():
            yield now.game.describe(replace(gain, goods=goods))
    if shared:
        yield f"The party shares {scenery.goods((), sum((each.goods.coins for each in gains), Coins()))}."


def scene(now: Situation) -> list[str]:
    return [*_heading(now.view, None), *_prospect(now, None)]


def _heading(view: PlayerView, before: PlayerView | None) -> Iterator[str]:
    if not before or scenery.place(before) != scenery.place(view):
        yield f"== {scenery.place(view)} =="
    known = scenery.description(before) if before else []
    yield from (line for line in scenery.description(view) if line not in known)


def _prospect(now: Situation, before: PlayerView | None) -> Iterator[str]:
    """What lies before the party, if it differs from `before`."""
    view = now.view
    if view.mode in ("town", "exploring", "traveling"):
        if before and view.journey and not view.surroundings and _whereabouts(before) == _whereabouts(view):
            known = _survey(before)
            yield from (line for line in _survey(view) if line not in known)
        elif not before or _outlook(before) != _outlook(view):
            yield from _survey(view)
    elif view.encounter:
        yield from _encounter(now, before)
    elif not before or before.mode != view.mode:
        yield _ending(now)


def _survey(view: PlayerView) -> list[str]:
    return [*scenery.sights(view), scenery.exits(view) + _tips(view)]


def _whereabouts(view: PlayerView) -> tuple[str, str]:
    return view.mode, scenery.place(view)


def _tips(view: PlayerView) -> str:
    """Darkness is named first, since it makes every blow far less likely to land."""
    around, journey = view.surroundings, scenery.outdoors(view)
    if not around:
        return " Try `camp`." if journey and not journey.march_left_rounds else ""
    tips = {"`light torch`": not around.lit, "`take`": around.caches or around.pile, "`out`": _is_deep_in_a_room(view)}
    useful = [tip for tip, applies in tips.items() if applies]
    return f" Try {' or '.join(useful)}." if useful else ""


def _is_deep_in_a_room(view: PlayerView) -> bool:
    """Whether no exit is known to lead out of the room."""
    around, level, cell = view.surroundings, scenery.level_here(view), view.location.position
    if not around or not level or not cell or not around.area_id or around.at_entrance or around.stairs:
        return False
    outside = {(each.x, each.y) for each in level.cells if each.area_id != around.area_id}
    return not any(each.kind == "door" or step(cell, each.direction) in outside for each in around.exits)


def _outlook(view: PlayerView) -> object:
    hex_ = view.journey and view.journey.believed_hex
    return view.mode, view.location.position, view.surroundings, view.town_features, hex_


def _encounter(now: Situation, before: PlayerView | None) -> Iterator[str]:
    view = now.view
    assert view.encounter
    if not before or _standing(before) != _standing(view):
        stance = (
            f" Their stance: {view.encounter.stance}." if view.mode == "encounter" and view.encounter.stance else ""
        )
        yield f"Foes: {scenery.foes(view)}.{stance}"
        yield f"Party: {', '.join(map(scenery.health, view.party))}."
    if not before or before.mode != view.mode:
        yield suggestion(now)
    if now.undeclared and view.encounter.declared and (not before or before.encounter != view.encounter):
        yield f"Yet to declare: {_names(now, now.undeclared)}."


def _standing(view: PlayerView) -> Sequence[object]:
    return view.mode, view.encounter and view.encounter.round, scenery.foes(view), *map(scenery.health, view.party)


def _names(now: Situation, member_ids: Iterable[str]) -> str:
    return ", ".join(now.members[each].name for each in member_ids)


def _ending(now: Situation) -> str:
    if now.view.mode == "victory":
        return f"Victory! {now.view.adventure.name} is won. {suggestion(now)}"
    return f"The party is lost. {suggestion(now)}"
