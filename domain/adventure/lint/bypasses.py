"""Gates that the party can walk round.

A second way is often meant: a secret one, one past monsters or a trap, or the long way to the lever of a short cut. So
a way round counts only if it meets no obstacle that the party would not have met on its way to the gate and its key.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.document import Area
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.outline import Watch, Watched, given_by, leaves, subject_of
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Routes, Spot, reach

# Each gate takes a search of the map, so this bounds the time.
MOST_STEPS = 1_000_000
# A gate that saves more steps than this is worth opening.
LONG_WAY = 15


def bypasses(draft: Draft) -> Iterator[Flaw]:
    if not (suspects := _on_loops(draft) if draft.outline.gates else None):
        return
    survey = _Survey(draft)
    gates = [(where, link) for where, link in survey.gates.items() if frozenset(link[:2]) in suspects]
    for where, link in gates[: MOST_STEPS // len(survey.links)]:
        if route := survey.way_round(link):
            last_known = {link.start, *(each.start for each in survey.routes.to(link.start))}
            fork = next(each for each in reversed(route) if each.start in last_known)
            by = (
                "the entrance"
                if fork.start == IN_TOWN
                else f"the way {fork.side or 'on'} from {words.spot(fork.start)}"
            )
            yield Flaw(f"{where}/requires", f"{words.link(link)} can be walked round, by {by}, so its gate bars nobody")


def _on_loops(draft: Draft) -> set[frozenset[Spot]]:
    """The ends of each gate that may lie on a loop. The map is taken as regions joined by gates, less its dead ends."""
    beside: defaultdict[Spot, list[Spot]] = defaultdict(list)
    gates = set[frozenset[Spot]]()
    for link in (each for links in draft.links.values() for each in links if each.start != each.end):
        if link.gate:
            gates.add(frozenset(link[:2]))
        else:
            beside[link.start].append(link.end)
            beside[link.end].append(link.start)
    regions: dict[Spot, Spot] = {}
    for spot in (each for ends in gates for each in ends if each not in regions):
        regions |= dict.fromkeys(reach([spot], beside.__getitem__), spot)
    borders: defaultdict[Spot, list[frozenset[Spot]]] = defaultdict(list)
    for ends in gates:
        for spot in ends:
            borders[regions[spot]].append(ends)
    tips = [region for region, each in borders.items() if len(each) == 1]
    for tip in tips:
        for ends in borders[tip][:]:
            gates.remove(ends)
            for region in map(regions.__getitem__, ends):
                borders[region].remove(ends)
                tips += [region] * (len(borders[region]) == 1)
    return gates


class _Survey:
    def __init__(self, draft: Draft) -> None:
        self._draft, self.links = draft, draft.links
        self.routes = Routes([IN_TOWN], lambda spot: ((each, each.end, 1) for each in self.links[spot]))
        # Each from the side that is nearer to town. One that leads back towards town guards nothing beyond it.
        self.gates: dict[str, MapLink] = {}
        for spot in self.routes:
            for link in self.links[spot]:
                if link.gate and not (link.door and link.door.starts_open):
                    self.gates.setdefault(draft.outline.where_is(link), link)
        distances = self.routes.distances
        self.gates = {
            where: each
            for where, each in self.gates.items()
            if each.door or distances[each.end] >= distances[each.start]
        }
        self._givers: defaultdict[Watched | None, list[Watch]] = defaultdict(list)
        for watch in draft.outline.watches:
            for subject in {given_by(each) for each in watch.consequences}:
                self._givers[subject].append(watch)
        self._sites = self._all_sites()

    def _area_at(self, spot: Spot) -> Area | None:
        return None if spot == IN_TOWN else self._draft.world.floors[spot[0]].areas.get(spot[1])

    def _all_sites(self) -> dict[Watched, list[Spot]]:
        sites: defaultdict[Watched, list[Spot]] = defaultdict(list)
        for fixture in self._draft.outline.fixtures.values():
            sites[story.FeatureUsed(fixture.feature.id)] += fixture.spots[:1]
            for item_id in fixture.feature.holds_ids:
                sites[story.ItemAcquired(item_id)] += fixture.spots[:1]
        for key, level in self._draft.world.levels.items():
            for area in level.areas:
                sites[story.AreaEntered(*key, area.id)].append((key, area.cells[0]))
                for line in area.encounter.monsters if area.encounter else ():
                    sites[story.MonsterDefeated(line.template_id)].append((key, area.cells[0]))
        return sites

    def _key_sites(self, gate: story.Gate) -> list[Spot]:
        """Where the things are that open it."""
        subjects = list(dict.fromkeys(filter(None, map(subject_of, leaves(gate.needs)))))
        known = set(subjects)
        for subject in subjects:
            for watch in self._givers[subject]:
                for each in filter(None, map(subject_of, (watch.pattern, *leaves(watch.conditions)))):
                    if each not in known:
                        known.add(each)
                        subjects.append(each)
        return [spot for each in subjects for spot in self._sites.get(each, ()) if spot in self.routes.distances]

    def _obstacles(self, link: MapLink) -> Iterator[Hashable]:
        door, way, area = link.door, link.transition, self._area_at(link.end)
        if (
            link.gate
            or (door and (door.locked or door.kind == "secret" or door.wizard_lock_level))
            or (way and way.hidden)
        ):
            yield frozenset((link.start, link.end))
        if area and (area.encounter or area.trap):
            yield link.end[0], area.id

    def way_round(self, gated: MapLink) -> list[MapLink] | None:
        assert gated.gate
        keys, beyond = self._key_sites(gated.gate), self._area_at(gated.end)
        approaches = [self.routes.to(spot) for spot in keys]
        is_inside = beyond is not None and beyond is not self._area_at(gated.start)
        for link in (each for route in approaches for each in route):
            if link.end == gated.end or (is_inside and self._area_at(link.end) is beyond):
                return None  # it is opened from the far side: a short cut
        met = {
            each
            for route in (*approaches, self.routes.to(gated.start), [gated])
            for link in route
            for each in self._obstacles(link)
        }
        met.discard(frozenset((gated.start, gated.end)))

        def easy_links(spot: Spot) -> Iterator[tuple[MapLink, Spot, int]]:
            return ((each, each.end, 1) for each in self.links[spot] if met.issuperset(self._obstacles(each)))

        route = Routes([IN_TOWN], easy_links).to_nearest(gated.end.__eq__)
        return route if route and len(route) <= self.routes.distances[gated.start] + LONG_WAY else None
