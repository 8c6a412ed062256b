"""What an adventure's conditions and patterns ask about, and so what the search must tell apart.

A *circumstance* is a condition that the search doesn't follow, such as a lit torch or the hour. It is taken to hold or
not as the party likes, and it is left to the real game to show that it can be arranged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Door
from delvelog.domain.adventure.outline import (
    DoorKey,
    FlagWrite,
    Outline,
    Timer,
    Watch,
    Watched,
    door_set_by,
    leaves,
    subject_of,
    typed,
)
from delvelog.domain.adventure.treasure import fine_cp
from delvelog.domain.content.goods import GP
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.state import State
from delvelog.replay.explore.means import LIGHT, Means, circumstance_of, coin_of

# How many make a difference, of an item that can be lost and has a limited supply.
EVERY_ONE = 10**9
# How far the search follows a counter that goes both ways, beyond the values that are asked for.
LEEWAY = 4


class Readings:
    def __init__(self, outline: Outline, means: Means, opening: State) -> None:
        self.outline, self.world, self.means, self.watches = outline, outline.world, means, outline.watches
        self.consequences = list(outline.consequences.values())
        self.quests = {each.owner.id for each in self.watches if each.role != "trigger"}
        self.door_settings: defaultdict[DoorKey, list[cmd.SetDoorState]] = defaultdict(list)
        self.writes: defaultdict[str, list[FlagWrite]] = defaultdict(list)
        for command in self.consequences:
            if isinstance(command, FlagWrite):
                self.writes[command.key].append(command)
            elif isinstance(command, cmd.SetDoorState):
                self.door_settings[door_set_by(command)].append(command)
        doors = {(key, edge): door for key in self.world.levels for edge, door in self.world.floors[key].doors.items()}
        # The doors that this party can't always open by luck alone.
        self.sealed = {key: door for key, door in doors.items() if self._is_sealed(key, door)}
        self.gated_doors = {
            key: door.requires.needs if door.requires else ()
            for key, door in doors.items()
            if door.requires or key in self.sealed
        }

        self.waiting: defaultdict[Watched | None, list[Watch]] = defaultdict(list)
        self.testing: defaultdict[Watched | None, list[Watch]] = defaultdict(list)
        for watch in self.watches:
            self.waiting[subject_of(watch.pattern)].append(watch)
            for leaf in leaves(watch.conditions):
                self.testing[subject_of(leaf)].append(watch)
            if isinstance(watch.pattern, story.TimeElapsed) and watch.pattern.since_flag:
                self.testing[story.FlagSet(watch.pattern.since_flag)].append(watch)
        self.awaited_items = {
            each.item_id: watches for each, watches in self.waiting.items() if isinstance(each, story.ItemAcquired)
        }
        self._member_subjects = [each for each in self.waiting if isinstance(each, story.MemberPattern)]
        self.timers = list(dict.fromkeys(each.pattern for each in self.watches if isinstance(each.pattern, Timer)))
        # The uses that something waits for, each with what does.
        self.offers = {
            offer.where: (offer, watches)
            for (key, name), offers in outline.offers.items()
            for offer in offers
            if story.FeatureUsed(name) in self.waiting and (watches := self.set_off_by(offer.happening(key)))
        }
        # The conditions of all that may bar the party: gates, keys to sealed doors, uses and caches.
        self.bars = list(leaves(self._bars()))
        self.gate_counts = Counter(map(subject_of, self.bars))
        self.tolls = Counter(each.item_id for each in self.bars if isinstance(each, story.HasItem) and each.consumes)
        self.presences = list(leaves(outline.presences()))
        self.leaves = [
            *self.bars,
            *self.presences,
            *(leaf for each in self.watches for leaf in leaves(each.conditions)),
        ]

        read = dict.fromkeys((*self.waiting, *self.testing, *map(subject_of, self.leaves)))
        self.flags = dict.fromkeys(each.key for each in read if isinstance(each, story.FlagSet))
        self.spans = self._counters_spans()
        self.monsters = {
            each.template_id for each in read if isinstance(each, story.MonsterDefeated | story.EncounterStarted)
        }
        # What waits for a member to die, which any monster may bring about.
        self.mourning = [
            each for each in self.watches if isinstance(each.pattern, story.MemberDied) and _may_matter(each)
        ]
        self.monsters.update([None] if self.mourning else [])
        self.partings = [each for each in self.watches if isinstance(each.pattern, story.MemberLeft)]
        self.groups = {
            ((each.dungeon_id, each.level_number), each.area_id) for each in read if isinstance(each, story.KeyedGroup)
        }
        self.for_sale = [each.item_id for each in read if isinstance(each, story.TreasureSold)]
        self._note_items([*(each.item_id for each in read if isinstance(each, story.ItemAcquired)), *self.for_sale])
        self._note_money(opening)

        levels = [each.level for each in opening.party.values()]
        self._least_level = min(1, *levels, *(each.level for each in self.world.adventure.characters))
        # Each with whether it holds at the start.
        self.circumstances: dict[story.Alternative, bool] = {}
        # The other conditions that no flag or item stands for. A position says which of them hold.
        self.observed: dict[story.Alternative, None] = {}
        for leaf in self.leaves:
            if self._is_a_circumstance(leaf):
                plain = circumstance_of(leaf)[0]
                self.circumstances[plain] = holds(opening, plain)
        for leaf in self.leaves:
            if isinstance(leaf, story.EffectActive | story.HasMember | story.KeyedGroup | story.TrapState):
                self.observed |= {} if self.is_free(leaf) else {circumstance_of(leaf)[0]: None}

    def _is_sealed(self, key: DoorKey, door: Door) -> bool:
        means, is_spelled = self.means, any(each.wizard_lock_level for each in (door, *self.door_settings.get(key, ())))
        is_locked = (door.locked and not means.picks_locks) or (is_spelled and not means.knocks)
        return is_locked or (door.kind == "secret" and not means.searches)

    def set_off_by(self, happening: story.Pattern) -> list[Watch]:
        """What waits for it, whatever its conditions."""
        subjects = [subject_of(happening)]
        if isinstance(happening, story.EncounterPattern | story.MemberPattern):
            subjects += [story.EncounterStarted(), *self._member_subjects]
        watches = (each for subject in dict.fromkeys(subjects) for each in self.waiting.get(subject, ()))
        return [each for each in watches if each.pattern.fits(happening)]

    def _bars(self) -> Iterator[story.Requirement]:
        yield from (need for gate in self.outline.gates.values() for need in gate.needs)
        yield from (story.HasItem(door.key_item_id) for door in self.sealed.values() if door.key_item_id)
        yield from (need for offer, _ in self.offers.values() for need in offer.needs)
        features = (each.feature for each in self.outline.fixtures.values())
        yield from (need for each in features if each.kind == "treasure_cache" for need in each.shown_when)

    def _counters_spans(self) -> dict[str, range]:
        """For each flag that is counted, the values that can be told apart. Any beyond count as the nearest of them."""
        asked: defaultdict[str, list[int]] = defaultdict(lambda: [0])
        for part in (*self.leaves, *(each.pattern for each in self.watches)):
            if isinstance(part, story.FlagEquals | story.FlagAtLeast | story.FlagSet) and type(part.value) is int:
                asked[part.key].append(part.value)
        spans = {}
        for key in self.flags:
            if any(not isinstance(each, cmd.SetFlag) for each in self.writes[key]):
                margin = LEEWAY * max(map(abs, self._steps(key))) if self.goes_both_ways(key) else 1
                spans[key] = range(min(asked[key]) - margin, max(asked[key]) + margin + 1)
                if steps := self._steps(key):  # a value that is yet to be counted from is kept as it is
                    low, high = spans[key][0], spans[key][-1]
                    is_up = not self.goes_both_ways(key) and steps[0] > 0
                    is_down = not self.goes_both_ways(key) and steps[0] < 0
                    spans[key] = range(-EVERY_ONE if is_up else low, (EVERY_ONE if is_down else high) + 1)
        return spans

    def _steps(self, key: str) -> list[int]:
        return [each.by for each in self.writes[key] if isinstance(each, cmd.IncrementFlag) and each.by]

    def goes_both_ways(self, key: str) -> bool:
        return len({each > 0 for each in self._steps(key)}) > 1

    def only_grows(self, key: str) -> bool:
        """Whether no write to a flag can undo what an earlier one did."""
        writes = self.writes[key]
        if all(isinstance(each, cmd.SetFlag) for each in writes):
            return len({typed(each.value) for each in writes if isinstance(each, cmd.SetFlag)}) < 2
        reads = (*self.leaves, *(each.pattern for each in self.waiting.get(story.FlagSet(key), ())))
        is_exact = any(
            isinstance(each, story.FlagEquals | story.FlagSet) and each.key == key and each.value is not None
            for each in reads
        )
        return not is_exact and all(isinstance(each, cmd.IncrementFlag) and each.by > 0 for each in writes)

    def _note_items(self, item_ids: Iterable[str]) -> None:
        takings = [each for each in self.consequences if isinstance(each, cmd.TakeItem)]
        # How many of each item the consequences take away, if each acts once.
        self.taken = Counter[str]()
        for taking in takings:
            self.taken[taking.item_id] += taking.quantity
        has_shop = self.world.adventure.town.offers("outfitter")
        self.in_the_shop = self.world.base_catalog.equipment if has_shop else {}
        # How many of each item make a difference.
        self.items = {item_id: self._enough(item_id) for item_id in item_ids}
        # Those that are taken only from the front of the party, so that it matters who carries them.
        firsts = {each.item_id for each in takings if each.character_id in (story.LEADER, story.ACTOR)}
        self.taken_from_the_first = [item_id for item_id in self.items if item_id in firsts]
        # Those of which it matters how several are shared out. The search does not try every way.
        self.taken_by_shares = [
            each.item_id
            for each in takings
            if each.item_id in self.items and (each.character_id == story.EVERYONE or each.quantity > 1)
        ]

    def _enough(self, item_id: str) -> int:
        losses = self.tolls[item_id] + self.taken[item_id] + (item_id in self.for_sale)
        if not losses:
            return 1
        repeated = [each for watch in self.watches if watch.repeats for each in watch.consequences]
        granted = any(isinstance(each, cmd.GrantItem) and each.item_id == item_id for each in repeated)
        if granted or item_id in self.in_the_shop:
            # The supply may have no end. This pays each toll there and back, with some to spare.
            return 2 * losses + 2
        return EVERY_ONE

    def _note_money(self, opening: State) -> None:
        """Coins are counted only for a party that might run short. Any other is taken to afford all."""
        prices = [offer.price.value_cp for offer, watches in self.offers.values() if any(map(_may_matter, watches))]
        prices += [each.value_cp for each in self.leaves if isinstance(each, story.PartyCoin)]
        prices += [
            GP * self.in_the_shop[each].cost_gp * enough
            for each, enough in self.items.items()
            if each in self.in_the_shop
        ]
        self.outlay = sum(prices) + self.means.savings_cp
        self.fines = [each for each in self.consequences if isinstance(each, cmd.TakeCoins)]
        fined = len(opening.party) * sum(map(fine_cp, self.fines))
        self.counts_coins = self.outlay > 0 and coin_of(opening) + self.means.windfall_cp < self.outlay + fined
        self._wants_poverty = any(isinstance(each, story.PartyCoin) and each.negate for each in self.leaves)

    def _is_a_circumstance(self, leaf: story.Alternative) -> bool:
        adventure = self.world.adventure
        match leaf:
            case story.EffectActive():
                return leaf.kind in self.means.effects
            case story.TimeOfDay():
                return adventure.dusk_hour - adventure.dawn_hour < 24
            case story.PartyCoin():
                return self._wants_poverty or not self.counts_coins
            case story.HasMember():
                return (
                    not self.means.is_sure
                    and not self._is_met_by_anyone(leaf)
                    and (leaf.negate or not leaf.character_ref)
                )
        return isinstance(leaf, story.TrapState) and not self.means.is_sure

    def _is_met_by_anyone(self, leaf: story.HasMember) -> bool:
        asks_more = leaf.class_id or leaf.alignment or leaf.character_ref
        return not asks_more and (leaf.min_level or 0) <= self._least_level

    def is_free(self, leaf: story.Alternative) -> bool:
        """Whether it tests a circumstance."""
        is_followed = isinstance(leaf, story.HasItem | story.FlagEquals | story.FlagAtLeast)
        return not is_followed and circumstance_of(leaf)[0] in self.circumstances

    def circumstances_in(self, conditions: Iterable[story.Requirement]) -> dict[story.Alternative, bool]:
        """Each as those conditions would have it."""
        return (
            dict(circumstance_of(each) for each in leaves(conditions) if self.is_free(each))
            if self.circumstances
            else {}
        )


def is_easily_changed(circumstance: story.Alternative) -> bool:
    return isinstance(circumstance, story.TimeOfDay) or circumstance == story.EffectActive(LIGHT)


def _may_matter(watch: Watch) -> bool:
    return watch.role != "trigger" or bool(watch.consequences)
