"""The parts of an adventure that a search has not come to."""

from collections.abc import Iterator

from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.outline import features_of
from delvelog.replay.explore.search import Search


def unreached(search: Search) -> Iterator[tuple[str, str]]:
    """The pointer of each, and a sentence."""
    atlas = search.atlas
    for watch in atlas.wiring.watches:
        if isinstance(watch.owner, story.Trigger) and watch.owner.id not in search.fired:
            yield watch.where, f"No play fires {words.watch(watch)}."
        elif watch.objective and (watch.owner.id, watch.objective.id) not in search.done:
            yield watch.where, f"No play completes {words.watch(watch)}."
    zones = [zone for zone in atlas.zones if search.reached >> zone.number & 1]
    areas = search.entered | {(zone.level, zone.area.id) for zone in zones if zone.area}
    features = {(zone.level, name) for zone in zones for name in zone.features}
    for key, level in atlas.world.levels.items():
        for area in level.areas:
            if (key, area.id) not in areas:
                yield atlas.outline.areas[key, area.id], f"No play reaches {words.area(key, area)}."
        for cache in features_of(level):
            if cache.kind == "treasure_cache" and (key, cache.id) not in features:
                yield (
                    atlas.outline.features[key, cache.id],
                    f'No play reaches the cache "{cache.id}" on {words.level(key)}.',
                )
