"""The parts of a recap, and how they are laid out. Every text is kept plain, and escaped as it is written."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP, WORTH_CP, Coins, Goods, Lot
from delvelog.domain.content.terms import DAY
from delvelog.projections.cursor import Cursor, Place
from delvelog.projections.text.lines import money
from delvelog.projections.text.phrases import counted, escaped, in_sentence, listed
from delvelog.projections.views.sheets import as_seen

# How many sentences back a haul may be, and still be added to.
_NEAR = 3
MILES_A_HEX = 6
_OUTDOORS = "In the wilderness"
_GROUND = {"clear": "open country", "settled": "farmland", "city": "streets", "barren": "barrens"}


class Finds:
    """Tells what is new from what the party put down and has picked up again."""

    def __init__(self) -> None:
        # By pile: how many of each coin, valuable and item.
        self._dropped: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def new_in(self, event: ev.Event) -> Goods | None:
        match event:
            case ev.ItemsDroppedEvent(_, goods, place):
                self._dropped[place] += _counts(goods)
            case ev.ItemAcquiredEvent(_, goods, "treasure" | "grant", place) if place != "magic":
                taken = _counts(goods)
                new = taken - self._dropped[place]
                self._dropped[place] -= taken
                return Goods(
                    tuple(Lot(lot.item_id, new[lot.item_id]) for lot in goods.items if new[lot.item_id]),
                    Coins(**{coin: new[f"coin:{coin}"] for coin in WORTH_CP}),
                    tuple(each for each in goods.valuables if new[each.instance_id]),
                )
        return None


def _counts(goods: Goods) -> Counter[str]:
    counts = Counter({f"coin:{coin}": getattr(goods.coins, coin) for coin in WORTH_CP})
    counts.update(each.instance_id for each in goods.valuables)
    for lot in goods.items:
        counts[lot.item_id] += lot.quantity
    return counts


@dataclass
class _Deed:
    """What one or more members did."""

    # By id, since two may share a name.
    names: dict[str, str]
    deed: str
    # How it is said of more than one.
    together: str
    in_bold: bool

    def __str__(self) -> str:
        return f"{listed(self.names.values())} {self.together if len(self.names) > 1 else self.deed}."


@dataclass
class _Haul:
    verb: str
    coins_cp: int = 0
    # By name, or by kind for those that have none.
    valuables: Counter[str] = field(default_factory=Counter)
    values_gp: Counter[str] = field(default_factory=Counter)
    items: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        things = [f"{money(self.coins_cp)} in coin"] if self.coins_cp else []
        for name, count in self.valuables.items():
            plain = {"gem": "gem", "jewellery": "piece of jewellery"}.get(name)
            what = counted(count, plain) if plain else _times(count, name)
            things.append(f"{what} ({money(self.values_gp[name] * GP)})")
        things += [_times(count, name) for name, count in self.items.items()]
        return f"{self.verb}: {listed(things)}."


def _times(count: int, name: str) -> str:
    return f"{name} x{count:,}" if count > 1 else name


@dataclass
class RecapScene:
    """What happened in one place, between coming to it and going on."""

    where: str
    beats: list[str | _Deed | _Haul] = field(default_factory=list)

    def say(self, text: str) -> None:
        self.beats.append(text)

    def say_of(self, creature_id: str, name: str, deed: str, *, together: str = "", in_bold: bool = False) -> None:
        """Members who do the same thing share a sentence."""
        for beat in reversed(self.beats):
            if not isinstance(beat, _Deed) or creature_id in beat.names:
                break
            if beat.deed == deed:
                beat.names[creature_id] = name
                return
        together = re.sub(r"^was ", "were ", together or deed)
        self.beats.append(_Deed({creature_id: name}, deed, together, in_bold))

    def gain(self, verb: str, goods: Goods, name_of: Callable[[str], str]) -> None:
        haul = next((each for each in self.beats[-_NEAR:] if isinstance(each, _Haul) and each.verb == verb), None)
        if not haul:
            self.beats.append(haul := _Haul(verb))
        haul.coins_cp += goods.coins.value_cp
        for each in goods.valuables:
            haul.valuables[each.name or each.kind] += 1
            haul.values_gp[each.name or each.kind] += each.value_gp
        for lot in goods.items:
            haul.items[name_of(lot.item_id)] += lot.quantity

    def __str__(self) -> str:
        marks = ("**" if isinstance(beat, _Deed) and beat.in_bold else "" for beat in self.beats)
        return " ".join(mark + escaped(str(beat)) + mark for mark, beat in zip(marks, self.beats, strict=True))


@dataclass
class _Crossing:
    """How far the party went in a stretch of wilderness, and what it passed."""

    hexes: int = 0
    terrains: dict[str, None] = field(default_factory=dict)
    names: dict[str, None] = field(default_factory=dict)

    def add(self, entered: ev.HexEnteredEvent) -> None:
        self.hexes += 1
        self.terrains[_GROUND.get(entered.terrain, entered.terrain)] = None
        if entered.name:
            self.names[entered.name] = None

    def __str__(self) -> str:
        if not self.hexes:
            return ""
        passed = f", and came to {listed(self.names)}" if self.names else ""
        return f"The party crossed {self.hexes * MILES_A_HEX:,} miles of {listed(self.terrains)}{passed}."


@dataclass
class RecapTrip:
    """From leaving a town to being in one again. Trips are numbered through the whole campaign."""

    number: int
    first_seq: int
    last_seq: int | None = None

    def __str__(self) -> str:
        first, last = self.first_seq, self.last_seq
        return f"*Trip {self.number}, {f'entries {first} to {last}' if last else f'from entry {first}'}.*"


@dataclass
class _Leg:
    """A stay in town, in the wilderness, or on one level of a dungeon."""

    title: str
    in_town: bool
    # Those that the party had never come to before.
    rooms: list[str] = field(default_factory=list)
    scenes: list[RecapScene] = field(default_factory=list)
    crossing: _Crossing = field(default_factory=_Crossing)
    # The one that ends a stay in town.
    trip: RecapTrip | None = None

    def lines(self) -> Iterator[str]:
        """Each paragraph has an empty line before it."""
        if self.in_town:
            if self.scenes:
                yield from ("", f"**In {escaped(self.title)}.** {' '.join(map(str, self.scenes))}")
            if self.trip:
                yield from ("", str(self.trip))
            return
        yield ""
        rooms = dict.fromkeys(map(in_sentence, self.rooms))
        route = f" The party explored {escaped(listed(rooms))}." if rooms else ""
        route += f" {escaped(str(self.crossing))}" if self.crossing.hexes else ""
        yield f"**{escaped(self.title)}.**{route if route or self.scenes else ' The party passed through.'}"
        if self.scenes:
            yield ""
        for scene in self.scenes:
            yield f"- *{escaped(scene.where)}:* {scene}"


@dataclass
class Chapter:
    """One sitting, or as much of it as was spent in one adventure."""

    adventure_id: str
    adventure: str
    sitting: int
    began: datetime
    first_seq: int
    first_day: int
    xp_before: dict[str, int]
    # Whether the sitting began in another adventure.
    continued: bool
    last_seq: int = 0
    fights: int = 0
    deaths: int = 0
    found_cp: int = 0
    _last_day: int = 0
    _standing: list[str] = field(default_factory=list)
    _legs: list[_Leg] = field(default_factory=list)
    _levels: set[str] = field(default_factory=set)

    def go_to(self, level: str) -> None:
        """A level is named the first time, even if nothing happens there."""
        if level not in self._levels:
            self._levels.add(level)
            self._leg(level, in_town=False)

    def stay_in(self, town: str) -> None:
        self._leg(town, in_town=True)

    def set_out(self, trip: RecapTrip) -> None:
        if stay := next((each for each in reversed(self._legs) if each.in_town), None):
            stay.trip = trip

    def explore(self, place: Place) -> None:
        if place.area:
            self._leg(_level(place), in_town=False).rooms.append(place.area)

    def cross(self, entered: ev.HexEnteredEvent) -> None:
        self._leg(_OUTDOORS, in_town=False).crossing.add(entered)

    def scene(self, place: Place, *, arriving: bool = False) -> RecapScene:
        where = place.area or ("On arrival" if arriving else "In the corridors")
        if place.town is not None:
            leg = self._leg(place.town, in_town=True)
        elif place.dungeon_id:
            leg = self._leg(_level(place), in_town=False)
        else:
            leg, where = self._leg(_OUTDOORS, in_town=False), f"At {place.hex} ({place.terrain})"
        if not leg.scenes or leg.scenes[-1].where != where:
            leg.scenes.append(RecapScene(where))
        return leg.scenes[-1]

    def _leg(self, title: str, *, in_town: bool) -> _Leg:
        if not self._legs or (self._legs[-1].title, self._legs[-1].in_town) != (title, in_town) or self._legs[-1].trip:
            self._legs.append(_Leg(title, in_town))
        return self._legs[-1]

    def close(self, cursor: Cursor) -> None:
        self._last_day = day_of(cursor)
        waiting = cursor.state.waiting
        living = [*cursor.state.living, *(each for each in waiting.values() if each.current_hp)]
        for each in map(as_seen, living) if cursor.for_players else living:
            kind, change = cursor.glossary.row("class", each.class_id), each.xp - self.xp_before.get(each.id, 0)
            name = escaped(each.name) + " (in town)" * (each.id in waiting)
            cells = name, escaped(kind), str(each.level), f"{each.xp:,}", f"{change:,}"
            self._standing.append(f"| {' | '.join(cells)} |")

    def lines(self) -> Iterator[str]:
        yield f"## Sitting {self.sitting}{', continued' * self.continued}: {self.began.day} {self.began:%B %Y}"
        days = _span("Day", "Days", self.first_day, self._last_day)
        entries = _span("entry", "entries", self.first_seq, self.last_seq)
        yield from ("", f"*{days} of the campaign, {entries}{self._tally()}.*")
        for leg in self._legs:
            yield from leg.lines()
        if self._standing:
            yield from ("", "| The party | Class | Level | XP | Gained |", "|---|---|--:|--:|--:|", *self._standing)

    def _tally(self) -> str:
        counts = {"fight": self.fights, "death": self.deaths}
        parts = [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
        parts += [f"{money(self.found_cp)} of treasure"] if self.found_cp else []
        return f": {listed(parts)}" if parts else ""


def day_of(cursor: Cursor) -> int:
    return cursor.state.clock // DAY + 1


def _level(place: Place) -> str:
    return f"{place.dungeon}, level {place.level}"


def _span(one: str, many: str, first: int, last: int) -> str:
    return f"{one} {first}" if first == last else f"{many} {first} to {last}"
