"""What is asked for and never supplied, what is supplied and never asked for, and what waits for itself."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import partial

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.document import Door, KeyedMonster, PriceItem, Wanderers
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.outline import DoorKey, FlagWrite, Watch, destination, door_set_by, subject_of, typed
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.grid import edge_at
from delvelog.domain.base.spelling import Speller
from delvelog.domain.base.values import FlagValue

# A flag with this prefix may be set or read by another adventure.
_SHARED = "campaign."
# With more, the one that bars the way is not sought.
MOST_LOCKS = 20
NEARLY = 0.85
ItemRead = story.HasItem | story.ItemAcquired | story.TreasureSold | PriceItem | cmd.TakeItem
FlagRead = story.FlagEquals | story.FlagAtLeast | story.FlagSet | story.TimeElapsed


def supply_flaws(draft: Draft) -> Iterator[Flaw]:
    """What nothing supplies is then taken as the referee's to give, so that one slip gets one warning."""
    flags, items = list(_unset_flags(draft)), list(_missing_items(draft))
    yield from (flaw for _, flaw in (*flags, *items))
    shared = {key for _, key in _flag_reads(draft) if key.startswith(_SHARED)}
    prospects_with = partial(
        Prospects, draft.outline, draft.in_town | {name for name, _ in items}, shared | {name for name, _ in flags}
    )
    prospects = prospects_with()
    yield from _deadlocks(draft, prospects)
    yield from _locks_in_the_way(draft, prospects, prospects_with)
    yield from _keys_locked_in(draft, prospects, prospects_with)
    yield from _no_way_home(draft, prospects)
    if not flags:  # a misspelt flag would get both
        yield from _misspelt_flags(draft)
    yield from _unused_rows(draft, {name for name, _ in items})


def _flag_reads(draft: Draft) -> Iterator[tuple[tuple[str, FlagRead], str]]:
    for where, part in draft.each(FlagRead):
        if key := part.since_flag if isinstance(part, story.TimeElapsed) else part.key:
            yield (where, part), key


def _unset_flags(draft: Draft) -> Iterator[tuple[str, Flaw]]:
    writes: defaultdict[str, list[tuple[FlagWrite, bool]]] = defaultdict(list)
    for watch in {id(each.owner): each for each in draft.outline.watches if each.consequences}.values():
        for command in watch.consequences:
            if isinstance(command, FlagWrite):
                writes[command.key].append((command, watch.repeats))
    values = {
        key: {typed(each.value) for each, _ in found if isinstance(each, cmd.SetFlag)} for key, found in writes.items()
    }
    counts = {key: _counts(found) for key, found in writes.items()}
    speller = Speller()
    for (where, part), key in _flag_reads(draft):
        if key.startswith(_SHARED):
            continue
        if key not in values:
            field = "since_flag" if isinstance(part, story.TimeElapsed) else "key"
            meant = speller.nearest(key, values, "flag")
            if meant or not getattr(part, "negate", False):
                yield key, Flaw(f"{where}/{field}", f"the flag {key!r} is read and never set", meant)
        elif isinstance(part, story.TimeElapsed) or part.value is None or typed(part.value) in values[key]:
            continue
        elif isinstance(part, story.FlagAtLeast):
            if part.value > counts[key][1]:
                yield key, Flaw(f"{where}/value", f"the flag {key!r} never gets as high as {part.value:,}")
        elif type(part.value) is not int or not _is_counted_to(part.value, writes[key], counts[key]):
            message = f"the flag {key!r} is never set to this value, {words.literal(part.value)}"
            yield key, Flaw(f"{where}/value", message + _lookalike(part.value, values[key]))


def _lookalike(value: FlagValue, others: set[tuple[type, FlagValue | None]]) -> str:
    """One that differs only in its capitals or its quotes."""
    alike = (words.literal(each) for _, each in others if str(each).lower() == str(value).lower())
    return f", which is not the same as {first}" if (first := min(alike, default=None)) else ""


def _is_counted_to(value: int, writes: list[tuple[FlagWrite, bool]], counts: tuple[float, float]) -> bool:
    return counts[0] <= value <= counts[1] and not all(isinstance(each, cmd.SetFlag) for each, _ in writes)


def _counts(writes: list[tuple[FlagWrite, bool]]) -> tuple[float, float]:
    """The least and the most that a flag can come to, from its writes and whether each may be repeated."""
    starts, steps = [0], list[float]()
    for command, repeats in writes:
        if isinstance(command, cmd.IncrementFlag):
            steps.append(math.copysign(math.inf, command.by) if repeats and command.by else command.by)
        elif isinstance(command, cmd.RollFlag):
            dice = parse_dice(command.expression)
            starts += [dice.least, dice.most]
        elif type(command.value) is int:
            starts.append(command.value)
    return min(starts) + sum(min(0, each) for each in steps), max(starts) + sum(max(0, each) for each in steps)


def _misspelt_flags(draft: Draft) -> Iterator[Flaw]:
    """A flag that nothing reads may be a note for the referee, unless its name is nearly that of one which is read."""
    read, speller = dict.fromkeys(key for _, key in _flag_reads(draft)), Speller()
    for where, command in draft.outline.consequences.items():
        if isinstance(command, FlagWrite) and command.key not in read and not command.key.startswith(_SHARED):
            meant = speller.nearest(command.key, read, "flag")
            if meant and SequenceMatcher(None, meant.lower(), command.key.lower()).ratio() >= NEARLY:
                yield Flaw(f"{where}/key", f"the flag {command.key!r} is set, and nothing reads it", meant)


def _item_reads(draft: Draft) -> Iterator[tuple[str, str]]:
    yield from ((f"{where}/item_id", part.item_id) for where, part in draft.each(ItemRead))
    yield from ((f"{where}/key_item_id", door.key_item_id) for where, door in draft.each(Door) if door.key_item_id)


def _missing_items(draft: Draft) -> Iterator[tuple[str, Flaw]]:
    for where, item_id in _item_reads(draft):
        if item_id not in draft.supplied:
            asker = "this gate" if "/requires/" in where else "this"
            yield item_id, Flaw(where, f"{asker} needs the item {item_id!r}, and nothing supplies it")


def _unused_rows(draft: Draft, missed: set[str]) -> Iterator[Flaw]:
    adventure, asked = draft.adventure, {item_id for _, item_id in _item_reads(draft)}
    bases = {each.base for each in adventure.magic_items}
    for index, item in enumerate(adventure.items):
        if item.id not in draft.supplied | missed | bases:
            yield Flaw(f"/items/{index}", f"the item {item.id!r} is in no cache, and nothing grants it")
        elif item.id not in asked and re.search(r"(\b|_)key\b", item.id):
            yield Flaw(f"/items/{index}", f"the key {item.id!r} opens nothing")
    placed = {part.template_id for _, part in draft.each(KeyedMonster | cmd.SpawnMonsters)}
    placed.update(each for _, part in draft.each(Wanderers) for each in part.monster_ids)
    for index, monster in enumerate(adventure.monsters):
        if monster.id not in placed:
            yield Flaw(f"/monsters/{index}", f"the monster {monster.id!r} is in no room, and nothing brings it")
    joining = {each.character_ref for _, each in draft.each(cmd.JoinParty)}
    for index, person in enumerate(adventure.characters):
        if person.id not in joining:
            yield Flaw(f"/characters/{index}", f"nothing has the character {person.id!r} join the party")


def _deadlocks(draft: Draft, prospects: Prospects) -> Iterator[Flaw]:
    """The gates that never open or, if there are none to blame, the rest of what never happens."""

    def lacks(needs: tuple[story.Requirement | story.Pattern, ...]) -> str:
        return " and ".join(
            dict.fromkeys(words.need(draft.world, each) for each in needs if not prospects.may_be(each))
        )

    gates = {draft.outline.where_is(link): link for link in prospects.barred}
    for where, link in gates.items():
        assert link.gate
        yield Flaw(
            f"{where}/requires", f"{words.link(link)} never opens: it needs {lacks(link.gate.needs)}, {_TOO_LATE}"
        )
    if gates:
        return
    for offer in (each for offers in draft.outline.offers.values() for each in offers):
        if offer.where not in prospects.acted and not prospects.spots.isdisjoint(offer.fixture.spots):
            yield Flaw(
                offer.where, f"{words.offer(offer)} is never possible: it needs {lacks(offer.needs)}, {_TOO_LATE}"
            )
    for watch in draft.outline.watches:
        if watch.where not in prospects.acted and (lacking := lacks((watch.pattern, *watch.conditions))):
            yield Flaw(watch.where, f"{words.watch(watch)} never comes about: it needs {lacking}, {_TOO_LATE}")
    for where, goal in draft.each(story.Objective):
        if (clause := goal.reveal_when) and (lacking := lacks((clause.pattern, *clause.conditions))):
            yield Flaw(f"{where}/reveal_when", f"this objective is never revealed: it needs {lacking}, {_TOO_LATE}")


_TOO_LATE = "which no play comes to first"


def _locks_in_the_way(
    draft: Draft, prospects: Prospects, prospects_with: Callable[[set[DoorKey]], Prospects]
) -> Iterator[Flaw]:
    """A thief has one try at a lock for each of its levels, and most tries fail."""
    goals = [each for each in draft.adventure.quests if each.concludes_adventure and prospects.may_complete(each)]
    locks = {key for key, door in _locked_doors(draft) if not door.key_item_id}
    if goals and locks and not any(map((without := prospects_with(locks)).may_complete, goals)):
        links = (each for each in without.barred if each.door and each.door.locked and each.end not in without.spots)
        for link in links if len(locks) <= MOST_LOCKS else ():
            assert link.side
            others = locks - {(link.start[0], edge_at(link.start[1], link.side))}
            if any(map(prospects_with(others).may_complete, goals)):
                message = f"victory lies beyond {words.link(link)}, which is locked and has no `key_item_id`"
                yield Flaw(f"{draft.outline.where_is(link)}/locked", f"{message}: a thief who fails at it is stuck")
                return
        yield Flaw(
            "/quests", "victory lies beyond locked doors with no `key_item_id`: a thief who fails at one is stuck"
        )


def _keys_locked_in(
    draft: Draft, prospects: Prospects, prospects_with: Callable[[set[DoorKey]], Prospects]
) -> Iterator[Flaw]:
    if not (locks := {key for key, door in _locked_doors(draft) if door.key_item_id}):
        return
    by_keys = prospects_with(locks)
    for link in by_keys.barred:
        if not (link.door and link.door.locked and link.door.key_item_id) or link.end in by_keys.spots:
            continue
        key = story.HasItem(link.door.key_item_id)
        if prospects.may_be(key) and not by_keys.may_be(key):
            message = f"the key of {words.link(link)} is locked in: {words.item(draft.world, key.item_id)}"
            yield Flaw(f"{draft.outline.where_is(link)}/key_item_id", f"{message} can't be had without picking a lock")


def _locked_doors(draft: Draft) -> Iterator[tuple[DoorKey, Door]]:
    """Those that no consequence opens."""
    opened = {door_set_by(each) for _, each in draft.each(cmd.SetDoorState) if each.open or each.unlocked}
    doors = ((key, draft.world.floors[key[0]].doors.get(key[1])) for key in draft.outline.doors if key not in opened)
    return ((key, door) for key, door in doors if door and door.locked and not door.starts_open)


def _no_way_home(draft: Draft, prospects: Prospects) -> Iterator[Flaw]:
    """A victory takes the party home from anywhere, unless it is the return that wins."""
    stranded = prospects.stranded()

    def strands(watch: Watch) -> bool:
        subject = subject_of(watch.pattern)
        return subject is not None and subject in prospects.sites and prospects.sites[subject] <= stranded

    goals = [each for each in draft.outline.watches if each.concludes and each.objective]
    if stranded and not goals and not any(map(destination, draft.outline.consequences.values())):
        spot = min(stranded)
        yield Flaw(draft.outline.levels[spot[0]], f"a party that comes to {words.spot(spot)} has no way home")
    for index, quest in enumerate(draft.adventure.quests):
        safe = [each for each in goals if each.owner is quest and not strands(each)]
        if quest.concludes_adventure and quest.wins_on == "return" and not quest.is_fulfilled_by(len(safe)):
            yield Flaw(f"/quests/{index}", f"{words.quest(quest)} is won back in town, and no way leads home from it")
