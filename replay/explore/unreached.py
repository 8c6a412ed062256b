"""The parts of an adventure that no play comes to."""

from collections.abc import Iterator

from delvelog.domain.adventure import words
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.base.grid import TOWN
from delvelog.replay.explore.search import Search
from delvelog.replay.explore.sightings import is_followed

_VERBS = {"trigger": "fires", "activation": "brings about", "objective": "completes"}


def unreached(search: Search, prospects: Prospects, *, is_whole: bool = True) -> Iterator[tuple[str, str]]:
    """The pointer of each, and a sentence. Unless the search `is_whole`, only what the prospects rule out counts."""
    outline, seen = search.wiring.outline, search.seen
    for watch in outline.watches:
        is_known = is_whole and (
            is_followed(watch, search.wiring)
            or (watch.where in seen.happened and watch.where not in search.wiring.idle)
        )
        if watch.role in _VERBS and not seen.has_acted(watch) and (is_known or watch.where not in prospects.acted):
            yield watch.where, f"No play {_VERBS[watch.role]} {words.watch(watch)}."
    zones = list(filter(seen.has_reached, search.atlas.zones))
    areas = seen.entered | {(zone.level, zone.area.id) for zone in zones if zone.area}
    features = {(zone.level, name) for zone in zones for name in zone.features}
    for key, level in outline.world.levels.items():
        for area in level.areas:
            if (key, area.id) not in areas and (
                is_whole or all((key, each) not in prospects.spots for each in area.cells)
            ):
                yield outline.areas[key, area.id], f"No play reaches {words.area(key, area)}."
    for (key, name), fixture in outline.fixtures.items():
        is_cache = fixture.feature.kind == "treasure_cache" and key != TOWN
        if is_cache and (key, name) not in features and (is_whole or prospects.spots.isdisjoint(fixture.spots)):
            yield fixture.where, f'No play reaches the cache "{name}" on {words.level(key)}.'
