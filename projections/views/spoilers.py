"""A players' view, less the ids that would give a secret away."""

from msgspec.structs import replace

from delvelog.domain.adventure.spoilers import public_id
from delvelog.domain.adventure.world import World
from delvelog.projections.views.maps import LevelMap


class PublicIds:
    """A world's cache of whether any of its ids is a spoiler, and of its levels' maps without them."""

    def __init__(self) -> None:
        self._differ: bool | None = None
        self._maps: dict[tuple[str, int], tuple[LevelMap, LevelMap]] = {}
        self._latest: tuple[tuple[LevelMap, ...], tuple[LevelMap, ...]] = (), ()

    def differ(self, world: World) -> bool:
        if self._differ is None:
            levels = world.levels.values()
            features = [each for level in levels for each in level.all_features]
            features += [each for town in world.towns for each in town.features]
            parts = [area.id for level in levels for area in level.areas] + [each.id for each in features]
            parts += [use.id for each in features for use in each.all_uses]
            self._differ = any(public_id(each) != each for each in parts)
        return self._differ

    def maps(self, levels: tuple[LevelMap, ...]) -> tuple[LevelMap, ...]:
        if levels is not (latest := self._latest)[0]:
            latest = self._latest = levels, tuple(map(self._map, levels))
        return latest[1]

    def _map(self, level: LevelMap) -> LevelMap:
        key = level.dungeon_id, level.level_number
        if not (known := self._maps.get(key)) or known[0] is not level:
            cells = [replace(each, area_id=public_id(each.area_id)) if each.area_id else each for each in level.cells]
            known = self._maps[key] = level, replace(level, cells=tuple(cells))
        return known[1]
