"""All that might happen in an adventure, if nothing were ever lost, used up or missed, and every die fell well.

So what it rules out is impossible in play, and what it allows may still be. Each part is looked at again only when
something that it waits for has come about, so the time grows with the size of the document.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area, Trap
from delvelog.domain.adventure.outline import (
    DoorKey,
    Fixture,
    Offer,
    Outline,
    Watch,
    Watched,
    destination,
    door_set_by,
    given_by,
    leaves,
    subject_of,
    traps_of,
    typed,
    wanderers_of,
)
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Spot, landing, reach
from delvelog.domain.base.grid import LevelKey, edge_at

Need = story.Requirement | story.Pattern


class Prospects:
    def __init__(
        self,
        outline: Outline,
        items: Container[str],
        flags: Container[str] = (),
        unpicked: Container[DoorKey] = (),
    ) -> None:
        """`items` are to be had anyway, `flags` may have any value, and an `unpicked` door opens only to its key."""
        self.outline, self._world, self._items, self._flags = outline, outline.world, items, flags
        self._unpicked = unpicked
        self.spots: set[Spot] = set()
        # The pointers of the watches that may act, and of the uses that may be made.
        self.acted: set[str] = set()
        # The gated ways that the party may come to, and never pass.
        self.barred: dict[MapLink, None] = {}
        # Where each thing may come about. None for anywhere.
        self.sites: defaultdict[Watched, set[Spot | None]] = defaultdict(set)
        self._values: defaultdict[str, set[tuple[type, object]]] = defaultdict(set)
        self._counters: set[str] = set()
        self._uses: defaultdict[str, list[story.FeatureUsed]] = defaultdict(list)
        self._handled: set[str] = set()
        # The spots from which a way leads to each.
        self._before: defaultdict[Spot, list[Spot]] = defaultdict(list)
        # For each area, or the rest of a level, the `sites` to which its spots belong.
        self._sites_of: dict[tuple[LevelKey, str | None], list[set[Spot | None]]] = {}
        self._ahead: deque[Spot] = deque([IN_TOWN])
        self._placings: set[Spot] = set()
        self._opened: set[DoorKey] = set()
        self._at_doors: defaultdict[DoorKey, list[MapLink]] = defaultdict(list)
        self._done: defaultdict[str, int] = defaultdict(int)
        self._waiting: defaultdict[Watched, list[Callable[[], None]]] = defaultdict(list)
        self._due: deque[Callable[[], None]] = deque()
        self._fixtures: defaultdict[Spot, list[Fixture]] = defaultdict(list)
        for fixture in outline.fixtures.values():
            for spot in fixture.spots:
                self._fixtures[spot].append(fixture)
        for watch in outline.watches:
            start = watch.activation
            earlier = [start.pattern, *start.conditions] if start else []
            self._when([watch.pattern, *watch.conditions, *earlier], partial(self._act, watch))
        while self._ahead or self._due:
            if not self._ahead:
                self._due.popleft()()
            elif (spot := self._ahead.popleft()) not in self.spots:
                self._arrive(spot)

    def with_only(self, watches: list[Watch]) -> "Prospects":
        """If no other trigger or quest ever acted."""
        return Prospects(self.outline.keeping(watches), self._items, self._flags, self._unpicked)

    def may_complete(self, quest: story.Quest) -> bool:
        return quest.is_fulfilled_by(self._done[quest.id])

    def outline_of_the_possible(self) -> Outline:
        """Without the triggers that never fire, the quests that are never completed, and the gates that never open."""
        watches = [each for each in self.outline.watches if each.where in self.acted]
        possible = self.outline.keeping(
            [each for each in watches if isinstance(each.owner, story.Trigger) or self.may_complete(each.owner)]
        )
        possible.gates = {where: each for where, each in possible.gates.items() if all(map(self.may_be, each.needs))}
        return possible

    def stranded(self) -> set[Spot]:
        """The spots from which no way leads home. A consequence that moves the party is taken to work anywhere."""
        homeward = reach([IN_TOWN], self._before.__getitem__).keys()
        return self.spots - homeward if homeward.isdisjoint(self._placings) else set()

    def may_be(self, need: Need) -> bool:
        match need:
            case _ if self.outline.overland.may_bring(need):
                return True
            case story.AnyOf():
                return need.negate or any(map(self.may_be, need.conditions))
            case _ if isinstance(need, story.Requirement) and need.negate:
                return True
            case story.FlagEquals() | story.FlagSet() if need.key not in self._flags and need.value is not None:
                return typed(need.value) in self._values[need.key] or (
                    type(need.value) is int and need.key in self._counters
                )
            case story.FlagAtLeast() if need.key not in self._flags and need.key not in self._counters:
                return any(type(each) is int and each >= need.value for _, each in self._values[need.key])
            case story.FeatureUsed():
                return any(map(need.fits, self._uses[need.feature_id]))
            case story.TimeOfDay("night"):
                return self._world.adventure.dusk_hour - self._world.adventure.dawn_hour < 24
        match cause := _cause_of(need):
            case story.FlagSet(key) if key in self._flags:
                return True
            case story.ItemAcquired(item_id) if item_id in self._items:
                return True
        return cause is None or cause in self.sites

    def _when(self, needs: Sequence[Need], act: Callable[[], None]) -> None:
        if not needs:
            act()
            return
        is_done = False

        def attempt() -> None:
            nonlocal is_done
            if not is_done and all(map(self.may_be, needs)):
                is_done = True
                act()

        for need in needs:
            for part in leaves([need]) if isinstance(need, story.Requirement) else [need]:
                if cause := _cause_of(part):
                    self._waiting[cause].append(attempt)
        self._due.append(attempt)

    def _bring(self, subject: Watched, site: Spot | None, *, anew: bool = False) -> bool:
        """Says whether it is news."""
        is_news = anew or subject not in self.sites
        self.sites[subject].add(site)
        self._due += self._waiting.get(subject, ()) if is_news else ()
        return is_news

    def _arrive(self, spot: Spot) -> None:
        self.spots.add(spot)
        if spot != IN_TOWN:
            self._enter(spot, self._world.floors[spot[0]].areas.get(spot[1]))
        for fixture in self._fixtures.get(spot, ()):
            if fixture.where not in self._handled:
                self._handled.add(fixture.where)
                self._handle(fixture, spot)
        for link in self.outline.links_from(spot):
            if not link.door and not link.transition:
                self._go(spot, link.end)
                continue
            door = (spot[0], edge_at(spot[1], link.side)) if link.door and link.side else None
            if link.door and door in self._unpicked:
                self.barred[link] = None
                if link.door.key_item_id:
                    needs = [story.HasItem(link.door.key_item_id), *(link.gate.needs if link.gate else ())]
                    self._when(needs, partial(self._pass, link))
                continue
            if not link.gate or (link.door and link.door.starts_open) or door in self._opened:
                self._go(link.start, link.end)
                continue
            self.barred[link] = None
            self._when(link.gate.needs, partial(self._pass, link))
            if door:
                self._at_doors[door].append(link)

    def _pass(self, link: MapLink) -> None:
        self.barred.pop(link, None)
        self._go(link.start, link.end)

    def _go(self, start: Spot, end: Spot) -> None:
        self._before[end].append(start)
        self._ahead.append(end)

    def _enter(self, spot: Spot, area: Area | None) -> None:
        place = spot[0], area.id if area else None
        if place not in self._sites_of:
            self._sites_of[place] = [self.sites[each] for each in self._enter_first(spot, area)]
        for sites in self._sites_of[place]:
            sites.add(spot)
        if area and area.trap:
            self._fall(spot, [area.trap])

    def _enter_first(self, spot: Spot, area: Area | None) -> list[Watched]:
        """Returns what comes about there."""
        key, level = spot[0], self._world.levels[spot[0]]
        self._bring(story.DungeonEntered(key[0]), None)
        if self._bring(story.LevelEntered(*key), spot):
            for monster_id in wanderers_of(level):
                self._bring(story.MonsterDefeated(monster_id), None)
            # The door that springs one of these may be opened from outside its room.
            self._fall(
                spot, (each for each in traps_of(level).values() if (each.kind, each.trigger) == ("room", "open"))
            )
        subjects: list[Watched] = [story.LevelEntered(*key)]
        if area:
            subjects.append(story.AreaEntered(*key, area.id))
            lines = area.encounter.monsters if area.encounter else ()
            subjects += [story.MonsterDefeated(each.template_id) for each in lines]
        for each in subjects:
            self._bring(each, spot)
        return subjects

    def _fall(self, spot: Spot, traps: Iterable[Trap | None]) -> None:
        for trap in traps:
            if trap and trap.effect.transition:
                self._go(spot, landing(trap.effect.transition))

    def _handle(self, fixture: Fixture, spot: Spot) -> None:
        feature = fixture.feature
        if feature.trap:
            self._fall(spot, [feature.trap])
        for item_id in feature.holds_ids if feature.kind == "treasure_cache" else ():
            self._when(feature.shown_when, partial(self._find, item_id, spot))
        for offer in self.outline.offers[spot[0], feature.id]:
            self._when(offer.needs, partial(self._use, offer, spot))

    def _find(self, item_id: str, site: Spot | None) -> None:
        self._bring(story.ItemAcquired(item_id), site)

    def _use(self, offer: Offer, spot: Spot) -> None:
        self.acted.add(offer.where)
        happening = offer.happening(spot[0])
        self._uses[happening.feature_id].append(happening)
        self._bring(story.FeatureUsed(happening.feature_id), spot, anew=True)

    def _act(self, watch: Watch) -> None:
        self.acted.add(watch.where)
        if watch.objective and isinstance(watch.owner, story.Quest):
            was_complete = self.may_complete(watch.owner)
            self._done[watch.owner.id] += 1
            if was_complete or not self.may_complete(watch.owner):
                return
        for command in watch.consequences:
            self._carry_out(command)

    def _carry_out(self, command: story.Consequence) -> None:
        is_news = False
        match command:
            case cmd.SetFlag():
                is_news = typed(command.value) not in self._values[command.key]
                self._values[command.key].add(typed(command.value))
            case cmd.IncrementFlag() | cmd.RollFlag():
                is_news = command.key not in self._counters
                self._counters.add(command.key)
            case cmd.SetDoorState(open=True):
                self._opened.add(door_set_by(command))
                for link in self._at_doors.pop(door_set_by(command), ()):
                    self._pass(link)
            case cmd.JoinParty():
                for person in self._world.adventure.characters:
                    for item_id in person.item_ids or () if person.id == command.character_ref else ():
                        self._find(item_id, None)
        if subject := given_by(command):
            self._bring(subject, None, anew=is_news)
        if spot := destination(command):
            self._placings.add(spot)
            self._ahead.append(spot)


def _cause_of(need: story.Alternative | story.Pattern) -> Watched | None:
    """What must come about first. None if it needs nothing that an adventure has to supply."""
    match need:
        case story.TimeElapsed():
            return story.FlagSet(need.since_flag) if need.since_flag else None
        case story.TreasureSold():
            return story.ItemAcquired(need.item_id)
        case story.MemberJoined() | story.MemberLeft() | story.MemberDied():
            return story.MemberJoined(need.character_ref) if need.character_ref else None
        case story.TownEntered() | story.DawnDusk() | story.KeyedGroup():
            return None
    if isinstance(need, story.EncounterPattern | story.MonsterDefeated):
        is_monster = need.template_id and not need.template_id.startswith("npc:")
        return story.MonsterDefeated(need.template_id) if need.template_id and is_monster else None
    return subject_of(need)
