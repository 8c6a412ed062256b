"""A journey's view in sentences: the hex, the ways out of it, the day's march and the baggage train."""

from collections.abc import Iterator

from delvelog.domain.base.hexes import HEADINGS, Heading, beside, column_and_row, heading_to, hexes_between
from delvelog.domain.content.rows.transport import TRANSPORT
from delvelog.projections.text.phrases import counted
from delvelog.projections.text.travel import hours_in_words
from delvelog.projections.views.journeys import HexView, JourneyView


def hex_in_words(journey: JourneyView) -> str:
    """At the address where the party believes that it is."""
    here = journey.here
    return f"{journey.setting}, {journey.believed_hex}: " + (
        f"{here.name} ({here.terrain})" if here.name else here.terrain
    )


def neighbour(journey: JourneyView, heading: Heading) -> str | None:
    """None where the party believes that the map ends."""
    if not (there := beside(journey.believed_hex, heading)):
        return None
    column, row = column_and_row(there)
    return there if column <= journey.width and row <= journey.height else None


def headings(journey: JourneyView) -> Iterator[tuple[str, str]]:
    """Each side of the hex, with the routes that leave by it and what the chart shows beyond it."""
    chart, here = {each.hex: each for each in journey.chart}, journey.here
    for heading in HEADINGS:
        if there := neighbour(journey, heading):
            notes = list(dict.fromkeys(each.kind for each in here.routes if heading in each.directions))
            yield heading, ", ".join([*notes, "water" if heading in here.water else _beyond(chart.get(there))])


def _beyond(known: HexView | None) -> str:
    return known.name or known.terrain if known else "uncharted"


def destinations(journey: JourneyView) -> list[tuple[str, str]]:
    """The name and the hex of each town, place and dungeon that the party knows of, the nearest first."""
    known = [(it.name, it.hex) for kind in (journey.chart, journey.landmarks, journey.sites) for it in kind if it.name]
    return sorted(dict.fromkeys(known), key=lambda each: hexes_between(journey.believed_hex, each[1]))


def bearing(journey: JourneyView, at: str) -> str:
    if not (count := hexes_between(journey.believed_hex, at)):
        return "here"
    return f"{at}, {count} {'hex' if count == 1 else 'hexes'} {heading_to(journey.believed_hex, at)}"


def outlook(journey: JourneyView) -> Iterator[str]:
    """What a party outdoors sees, and how its day stands."""
    if journey.hex != journey.believed_hex:  # which only the referee's view can have
        yield f"(secret) The party is lost, and is really at {journey.hex}."
    if journey.here.town_id:
        yield f"You may enter the town of {journey.here.name}."
    yield from (f"You may enter {each.name}." for each in journey.sites if each.dungeon_id in journey.entrances)
    yield from (f"In sight: {each.name}, to the {each.direction}." for each in journey.landmarks)
    left = journey.march_left_rounds
    day = [f"{hours_in_words(left)} left, at {journey.miles_a_day} miles a day" if left else "done"]
    day += [f"this hex is {journey.crossed_percent}% crossed"] * bool(journey.crossed_percent)
    day += ["a full day's rest is owed"] * journey.rest_owed
    day += [f"fresh food for {journey.meals}"] * bool(journey.meals)
    yield f"Today's march: {'; '.join(day)}."


def train(journey: JourneyView) -> str:
    """Its animals, vehicles and boats."""
    listed = []
    for each in journey.transport:
        where = f" (moored: {bearing(journey, each.moored_at)})" if each.moored_at else ""
        listed.append(
            counted(each.quantity, TRANSPORT[each.kind].name) + (where or " (aboard)" * (each.kind == journey.afloat))
        )
    return ", ".join(listed)
