"""Triggers and quests that can't do what they say: they are empty or contradictory, or the game refuses them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.document import Feature, KeyedEncounter, Use
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.outline import FlagWrite, Spawn, Watch, door_set_by, subject_of, typed, wanderers_of
from delvelog.domain.content.terms import Stance

# Whether the party is in an encounter. "keyed" is that of the room which it has just entered.
Fight = Literal["none", "keyed", "spawned", "unknown"]
_DELICATE = Spawn | cmd.PlaceParty | cmd.EndEncounter
_WHY: dict[Fight, str] = {
    "keyed": "the room's own monsters are met first",
    "spawned": "the monsters that were spawned just before are still there",
}


def trigger_flaws(draft: Draft) -> Iterator[Flaw]:
    levels = Counter(name for _, name in draft.outline.fixtures)
    for watch in draft.outline.watches:
        if problem := _watch_problem(watch) or _pattern_problem(watch.pattern, levels):
            yield Flaw(watch.where, f"{words.watch(watch)} {problem}")
    for where, part in draft.each(story.Gate | story.Trigger | story.Clause | Feature | Use):
        conditions = part.needs if isinstance(part, story.Gate) else getattr(part, "shown_when", ())
        if isinstance(part, story.Trigger | story.Clause):
            conditions = part.conditions
        if _contradict(conditions):
            yield Flaw(where, "these conditions contradict each other, so they never all hold")
    for where, command in draft.outline.consequences.items():
        if _changes_nothing(draft, command):
            yield Flaw(where, f"this `{command.command_type}` changes nothing")
    has_goal = any(each.concludes_adventure for each in draft.adventure.quests)
    for index, quest in enumerate(draft.adventure.quests):
        if quest.wins_on == "return" and not has_goal:
            message = f"{words.quest(quest)} wins nothing: its `wins_on` needs `concludes_adventure`"
            yield Flaw(f"/quests/{index}/wins_on", message)
    for where, hour in draft.each(story.TimeOfDay):
        if (hour.period == "night") != hour.negate and draft.adventure.dusk_hour - draft.adventure.dawn_hour == 24:
            yield Flaw(where, "this waits for night, and the adventure's day lasts all 24 hours")


def talk_flaws(draft: Draft) -> Iterator[Flaw]:
    """Talk or calm that is waited for from monsters who will never give it, and prices that buy nothing."""
    others = {each for level in draft.world.levels.values() for each in wanderers_of(level)}
    others.update(each.template_id for _, each in draft.each(cmd.SpawnMonsters))
    for where, talk in draft.each(story.ParleyAnswered):
        keyed = [
            each
            for _, each in draft.each(KeyedEncounter)
            if any(line.template_id == talk.template_id for line in each.monsters)
        ]
        if keyed and talk.template_id not in others and not any(_may_take(each, [talk.stance]) for each in keyed):
            yield Flaw(where, f"the {talk.template_id!r} never gives this answer, because of its room's `stance`")
    for where, group in draft.each(story.KeyedGroup):
        area = next(
            each for each in draft.world.levels[group.dungeon_id, group.level_number].areas if each.id == group.area_id
        )
        if group.state == "calm" and area.encounter and not _may_take(area.encounter, ["indifferent", "friendly"]):
            yield Flaw(where, f"the monsters of {area.id!r} are never calm, because of their `stance`")
    waited_for = [each for _, each in draft.each(story.FeatureUsed)]
    for (key, _), offers in draft.outline.offers.items():
        for offer in (each for each in offers if each.use and each.use.price and not each.use.says.success):
            if not any(each.fits(offer.happening(key)) for each in waited_for):
                yield Flaw(offer.where, f"{words.offer(offer)} has a price, and nothing comes of it")


def _may_take(encounter: KeyedEncounter, stances: Sequence[Stance | None]) -> bool:
    return encounter.stance != "attacks" and (
        not encounter.stance_fixed or None in stances or encounter.stance in stances
    )


def _watch_problem(watch: Watch) -> str | None:
    owner = watch.owner
    if isinstance(owner, story.Trigger):
        # With a condition or a chance, the later spans are further tries.
        is_spent_at_once = not (owner.repeatable or owner.conditions or owner.chance_in_six)
        if isinstance(owner.when, story.TimeElapsed) and owner.when.repeats and is_spent_at_once:
            return "fires only once, though its time `repeats`: make it `repeatable`"
        return None if owner.consequences or owner.says != story.SILENCE else "does nothing, and says nothing"
    if not watch.objective:
        return None
    if owner.failure == watch.objective.when:
        return "is also what makes the quest fail"
    if isinstance(watch.pattern, story.TownEntered) and not watch.conditions and not owner.activation:
        is_one_of_several = len(owner.objectives) > 1
        return "is done by the first walk home, before the rest: give it a condition" if is_one_of_several else None
    return None


def _pattern_problem(pattern: story.Pattern, levels: Counter[str]) -> str | None:
    match pattern:
        case story.FeatureUsed(feature_id, dungeon_id=None) if levels[feature_id] > 1:
            return f"waits for {feature_id!r}, which is the id of features on {levels[feature_id]} levels"
        case story.MemberJoined(str(), "player_character" | "retainer"):
            return "never comes about: one of the adventure's characters joins as a companion"
        case story.StanceChanged(stance=stance, cause=cause) if stance and (cause, stance) in _NEVER:
            return f"never comes about: the cause {cause!r} never makes monsters {stance}"
    return None


_NEVER = {
    ("reroll", "uncertain"),
    *(("turn_failed", each) for each in ("hostile", "uncertain", "indifferent", "friendly")),
    *(("attacked", each) for each in ("uncertain", "indifferent", "friendly")),
}


def _contradict(conditions: Sequence[story.Requirement]) -> bool:
    if len(conditions) < 2:
        return False
    values: defaultdict[str, set[object]] = defaultdict(set)
    for each in conditions:
        if isinstance(each, story.FlagEquals) and not each.negate:
            values[each.key].add(typed(each.value))
    opposites = {repr(replace(each, negate=not each.negate)) for each in conditions}
    return any(len(each) > 1 for each in values.values()) or not opposites.isdisjoint(map(repr, conditions))


def _changes_nothing(draft: Draft, command: story.Consequence) -> bool:
    match command:
        case cmd.AwardXP():
            return not command.amount
        case cmd.IncrementFlag():
            return not command.by
        case cmd.SetDoorState():
            key, edge = door_set_by(command)
            door = draft.world.floors[key].doors[edge]
            needless = {
                "unlocked": True if not door.locked else None,
                "discovered": True if door.kind != "secret" else None,
            }
            bare = cmd.SetDoorState(*key, command.x, command.y, command.direction)
            return command in (
                bare,
                replace(bare, **needless),
                *(replace(bare, **{name: each}) for name, each in needless.items()),
            )
    return False


def dropped_consequences(draft: Draft) -> Iterator[Flaw]:
    """Those that the game refuses whenever they come up."""
    chains = _Chains(draft)
    for pattern in (
        chains.waiting if any(isinstance(each, _DELICATE) for each in draft.outline.consequences.values()) else ()
    ):
        first = _fight_at(draft, pattern)
        for watch in chains.waiting[pattern]:
            # One that repeats, or waits for a condition, may get its chance once the room is cleared.
            is_sure = not watch.repeats and not watch.conditions
            fight = chains.follow(watch, first if is_sure or first == "none" else "unknown", set())
            first = fight if is_sure and not getattr(watch.owner, "chance_in_six", None) else "unknown"
    yield from chains.flaws.values()
    for index, quest in enumerate(draft.adventure.quests):
        for at, command in enumerate(
            quest.rewards if quest.concludes_adventure and quest.wins_on == "completion" else ()
        ):
            if isinstance(command, _DELICATE):
                message = f"the reward `{command.command_type}` is always dropped, since the adventure is over by then"
                yield Flaw(f"/quests/{index}/rewards/{at}", message)


def _fight_at(draft: Draft, pattern: story.Pattern) -> Fight:
    world = draft.world
    match pattern:
        case story.AreaEntered(dungeon_id, number, area_id):
            area = next((each for each in world.levels[dungeon_id, number].areas if each.id == area_id), None)
        case story.DungeonEntered(dungeon_id) | story.LevelEntered(dungeon_id):
            key, cell = world.entrances[dungeon_id]
            area = world.floors[key].areas.get(cell) if getattr(pattern, "level_number", key[1]) == key[1] else None
        case _:
            return "none" if isinstance(pattern, story.FeatureUsed | story.TownEntered) else "unknown"
    if area and area.encounter:
        consequences = draft.outline.consequences.values()
        may_be_gone = any(isinstance(each, cmd.ResolveArea) and each.area_id == area.id for each in consequences)
        return "unknown" if area.encounter.requires or may_be_gone else "keyed"
    return "none" if isinstance(pattern, story.AreaEntered) else "unknown"


class _Chains:
    """Triggers' consequences in order, with those of the triggers that wait for nothing but the flags that they set."""

    def __init__(self, draft: Draft) -> None:
        self.triggers = [each for each in draft.outline.watches if each.role == "trigger"]
        self.flaws: dict[str, Flaw] = {}
        self.waiting: defaultdict[story.Pattern, list[Watch]] = defaultdict(list)
        self._listening: defaultdict[object, list[Watch]] = defaultdict(list)
        for watch in self.triggers:
            self.waiting[watch.pattern].append(watch)
            self._listening[subject_of(watch.pattern)].append(watch)
        consequences = draft.outline.consequences.values()
        self._setters = Counter(each.key for each in consequences if isinstance(each, FlagWrite))

    def follow(self, watch: Watch, fight: Fight, above: set[str]) -> Fight:
        for index, command in enumerate(watch.consequences):
            where = f"{watch.where}/consequences/{index}"
            is_held = isinstance(command, cmd.PlaceParty) and command.ends_expedition
            if isinstance(command, Spawn | cmd.PlaceParty) and fight in _WHY and not is_held:
                self._drop(where, watch, command, _WHY[fight])
            elif isinstance(command, Spawn):
                fight = "spawned"
            elif isinstance(command, cmd.EndEncounter):
                if fight == "none":
                    self._drop(where, watch, command, "no encounter is under way")
                fight = "none"
            elif isinstance(command, cmd.SetFlag):
                fight = self._follow_flag(command, fight, above | {watch.where})
        return fight

    def _follow_flag(self, command: cmd.SetFlag, fight: Fight, above: set[str]) -> Fight:
        for watch in self._listening[story.FlagSet(command.key)]:
            is_sure = self._setters[command.key] == 1 and not watch.conditions and not watch.repeats
            if is_sure and watch.pattern.fits(story.FlagSet(command.key, command.value)) and len(above) < 5:
                fight = self.follow(watch, fight, above) if watch.where not in above else fight
            elif any(isinstance(each, Spawn | cmd.EndEncounter | cmd.SetFlag) for each in watch.consequences):
                fight = "unknown"
        return fight

    def _drop(self, where: str, watch: Watch, command: story.Consequence, why: str) -> None:
        self.flaws[where] = Flaw(
            where, f"the `{command.command_type}` of {words.watch(watch)} is always dropped: {why}"
        )
