"""The party's chart of the wilderness, drawn for a terminal."""

from collections.abc import Iterator

from delvelog.domain.base.hexes import address, column_and_row
from delvelog.projections.text.countryside import bearing, destinations
from delvelog.projections.views.journeys import HexView, JourneyView

_KEY = "[ ] the party, T a town, D a dungeon, * a place, = a road or trail, ~ a river, . uncharted. North is up."
MOST_NAMED = 20


def draw_hexes(journey: JourneyView, reach: int) -> list[str]:
    """So many columns and rows to each side of the party. A hex is its terrain's first two letters, and a mark."""
    known, sites = _known(journey), {each.hex for each in journey.sites}
    x, y = column_and_row(journey.believed_hex)
    columns = range(max(1, x - reach), min(journey.width, x + reach) + 1)
    rows = range(max(1, y - reach), min(journey.height, y + reach) + 1)

    def drawn(at: str) -> str:
        text = known[at].terrain[:2] + _mark(known[at], at in sites) if at in known else " D" if at in sites else " ."
        return f"[{text:3}]" if at == journey.believed_hex else f" {text:4}"

    lines = ["   " + "".join(f" {column:02}  " for column in columns)]
    for row in rows:
        for label, parity in ((f"{row:02} ", 1), ("   ", 0)):  # even columns lie lower
            lines.append(
                label + "".join(drawn(address(each, row)) if each % 2 == parity else " " * 5 for each in columns)
            )
    return [line.rstrip() for line in lines]


def hex_key(journey: JourneyView) -> Iterator[str]:
    yield _KEY
    yield ", ".join(f"{each[:2]} {each}" for each in sorted({each.terrain for each in _known(journey).values()})) + "."
    yield from (f"  {name}: {bearing(journey, at)}" for name, at in destinations(journey)[:MOST_NAMED])


def _known(journey: JourneyView) -> dict[str, HexView]:
    return {each.hex: each for each in journey.chart} | {journey.believed_hex: journey.here}


def _mark(known: HexView, has_a_dungeon: bool) -> str:
    kinds = {each.kind for each in known.routes}
    marks = {"T": known.town_id, "D": has_a_dungeon, "*": known.name, "=": kinds - {"river"}, "~": kinds}
    return next((mark for mark, applies in marks.items() if applies), "")
