"""Lines that cross a setting's map, such as `ne ne n`, `force se`, `go Saltby` and `home`."""

from collections.abc import Sequence

from msgspec.structs import replace

from delvelog.cli.prompt import names
from delvelog.cli.prompt.names import Referent
from delvelog.cli.prompt.walking import Itinerary, Look
from delvelog.cli.prompt.words import FILLERS, Mistake, Words, some, words
from delvelog.domain import commands as cmd
from delvelog.domain.base.hexes import HEADINGS, Heading, address, hexes_between
from delvelog.projections.text.countryside import destinations
from delvelog.projections.views.journeys import JourneyView
from delvelog.projections.views.wayfinding import way_to

MOST_COMMANDS = 1_000
_GOING = frozenset({"go", "walk", "march", "travel", "ride", "sail", "row", "head"})
_FORCING = frozenset({"force", "forced"})
_HEADINGS: dict[str, Heading] = {word: each for each in HEADINGS for word in (each, each[0] + each[5:6])}
_NO_SUCH_SIDE = {"e": "`ne` or `se`", "east": "`ne` or `se`", "w": "`nw` or `sw`", "west": "`nw` or `sw`"}
# These are left to their verbs.
_NO_PLACES = (("aboard",), ("ashore",))


def trip(tokens: Sequence[str], journey: JourneyView, look: Look) -> Itinerary | None:
    """What a line asks of a party in town or outdoors, if it is to travel."""
    typed = words(" ".join(tokens))
    where = _without_verbs(typed)
    if headings := headings_in(tokens):
        return _steps(headings, bool(_FORCING & {*typed}), look)
    if where and all(each in _HEADINGS or each in _NO_SUCH_SIDE for each in where):
        side = next(each for each in where if each in _NO_SUCH_SIDE)
        raise Mistake(f"A hex has no side to the {'east' if side[0] == 'e' else 'west'}. Try {_NO_SUCH_SIDE[side]}.")
    if where in (("home",), ("back", "home"), ("town",), ("back", "town")):
        return to_town(look, at_home=where[-1] == "home")
    if journey.town_id and typed in (("out",), ("go", "out"), ("leave",)):
        return iter([cmd.SetOut()])
    if not journey.town_id and typed in (("set", "out"), ("set", "off"), ("out",), ("go", "out")):
        raise Mistake("The party is outdoors already. Give a direction, or `go` and a place.")
    if typed in (("ride",), ("mount",), ("mount", "up"), ("dismount",)):
        raise Mistake("The party rides whenever its animals can carry it. See `help mounts`.")
    if not typed or typed[0] not in _GOING or where in _NO_PLACES or "=" in "".join(tokens):
        return None
    return _make_for(_hex_named(where, journey), look)


def headings_in(tokens: Sequence[str]) -> list[Heading]:
    """The steps of a line that is nothing else. `north east` is one step."""
    text = " ".join(_without_verbs(words(" ".join(tokens))))
    typed = text.replace("th east", "theast").replace("th west", "thwest").split()
    return [_HEADINGS[each] for each in typed] if all(each in _HEADINGS for each in typed) else []


def _without_verbs(typed: Words) -> Words:
    return tuple(each for each in typed if each not in FILLERS | _GOING | _FORCING)


def to_town(look: Look, *, at_home: bool) -> Itinerary:
    """The adventure's own, if it is wanted and charted, or else the nearest."""
    journey = _journey(look)
    towns = sorted(
        (each for each in journey.chart if each.town_id),
        key=lambda each: (at_home and each.town_id != journey.home_id, hexes_between(journey.believed_hex, each.hex)),
    )
    if not towns:
        raise Mistake("The party's chart shows no town.")
    yield from _make_for(towns[0].hex, look)


def _hex_named(where: Words, journey: JourneyView) -> str:
    if len(where) == 1 and len(at := where[0]) == 4 and at.isdecimal():
        column, row = divmod(int(at), 100)
        if not (0 < column <= journey.width and 0 < row <= journey.height):
            raise Mistake(f"The map runs from 0101 to {address(journey.width, journey.height)}.")
        return address(column, row)
    known = destinations(journey)
    ids = [(each.dungeon_id, each.hex) for each in journey.sites]
    found = names.find(where, [Referent(" ".join(_without_verbs(words(name))), at) for name, at in (*known, *ids)])
    if not found or found.length < len(where):
        listed = some((name for name, _ in known), 30)
        raise Mistake(f"Go where? Give a direction, a hex such as 0407, or a place that the party knows: {listed}.")
    if len(found.values) > 1:
        raise Mistake(f"Say which: {some(f'{name} ({at})' for name, at in known if at in found.values)}.")
    return str(found.values[0])


def _steps(headings: Sequence[Heading], forced: bool, look: Look) -> Itinerary:
    if _journey(look).town_id:
        yield cmd.SetOut()
    for count, heading in enumerate(headings):
        if count and _journey(look).crossed_percent:
            raise Mistake("The day's march ended in the middle of a hex.")
        yield cmd.Travel(heading, forced)


def _make_for(goal: str, look: Look) -> Itinerary:
    """It camps when the day is done, and goes into a town at the end."""
    for _ in range(MOST_COMMANDS):
        view, journey = look(), _journey(look)
        if view.mode not in ("town", "traveling"):
            return
        if (way := way_to(journey, goal)) is None:
            raise Mistake("The party knows no way there. Water needs a boat, and wheels need a road or open ground.")
        if not way:
            yield from _arrive(goal, journey)
            return
        if journey.town_id:
            yield cmd.SetOut()
        elif isinstance(way[0], cmd.Travel) and not journey.march_left_rounds:
            yield cmd.Rest("day" if journey.rest_owed else "night")
        else:
            yield way[0]


def _arrive(goal: str, journey: JourneyView) -> Itinerary:
    sought = [name for name, at in destinations(journey) if at == goal]
    if journey.town_id:
        return
    if journey.here.town_id:
        yield cmd.EnterTown()
    elif sought and not journey.here.name and not journey.entrances:
        raise Mistake(f"There is no sign of {sought[0]} here. The party must have lost its way.")


def _journey(look: Look) -> JourneyView:
    """The party goes by its own reckoning, even at the referee's prompt."""
    journey = look().journey
    assert journey
    return replace(journey, hex=journey.believed_hex, here=replace(journey.here, hex=journey.believed_hex))
