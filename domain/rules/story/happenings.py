"""What an event means to an adventure's wiring: the patterns that it fits, with every field filled in."""

from typing import cast

from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.base.grid import TOWN
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.domain.state import State

WATCHED = frozenset(
    {
        ev.LocationEnteredEvent,
        ev.HexReachedEvent,
        ev.ItemAcquiredEvent,
        ev.TreasureSoldEvent,
        ev.MonsterDefeatedEvent,
        ev.FlagSetEvent,
        ev.FeatureUsedEvent,
        ev.UseMadeEvent,
        ev.DawnDuskEvent,
        ev.TimeElapsedEvent,
        ev.MeetingNotedEvent,
        ev.MemberAddedEvent,
        ev.MemberRemovedEvent,
        ev.MemberLeftInTownEvent,
        ev.DeathEvent,
        ev.AdventureAmendedEvent,
        ev.RewardsDueEvent,
    }
)
_REASONS: dict[str, story.LeaveReason] = {"unpaid": "quit", "fled": "deserted", "lost": "left_behind"}


def happenings(state: State, event: ev.Event) -> list[story.Pattern]:
    match event:
        case ev.LocationEnteredEvent("area", area_id, str(dungeon_id), int(number)):
            return [story.AreaEntered(dungeon_id, number, area_id)]
        case ev.LocationEnteredEvent("level", _, str(dungeon_id), int(number)):
            return [story.LevelEntered(dungeon_id, number)]
        case ev.LocationEnteredEvent("dungeon", _, str(dungeon_id), int(number)):
            return [story.LevelEntered(dungeon_id, number), story.DungeonEntered(dungeon_id)]
        case ev.LocationEnteredEvent("town", town_id, via=None):
            return [story.TownEntered(town_id if state.world.country else None)]
        case ev.HexReachedEvent(at):
            return [story.HexEntered(at)]
        case ev.FlagSetEvent(key, value):
            return [story.FlagSet(key, value)]
        case ev.ItemAcquiredEvent(goods=goods):
            item_ids = (*(lot.item_id for lot in goods.items), *(each.instance_id for each in goods.valuables))
            return [story.ItemAcquired(catalog_id(state, each)) for each in item_ids]
        case ev.TreasureSoldEvent(valuables=valuables):
            return [story.TreasureSold(catalog_id(state, each.instance_id)) for each in valuables]
        case ev.MonsterDefeatedEvent(template_id=template_id, outcome=outcome):
            return [story.MonsterDefeated(template_id, outcome)]
        case ev.FeatureUsedEvent(feature_id=feature_id) if _lists_no_uses(state, feature_id):
            level = (None, None) if state.level == TOWN else state.level
            return [_use_of(state, feature_id, None, *level)]
        case ev.UseMadeEvent():
            return [_use_of(state, event.feature_id, event.use_id, event.dungeon_id, event.level_number)]
        case ev.DawnDuskEvent(moment):
            return [story.DawnDusk(moment)]
        case ev.TimeElapsedEvent(turns, since_flag, repeats):
            return [story.TimeElapsed(turns, since_flag, repeats)]
        case ev.MeetingNotedEvent(template_ids=template_ids):
            return [_of_a_meeting(event, each) for each in template_ids or (None,)]
    return _of_a_member(state, event)


def _use_of(
    state: State, feature_id: str, use_id: str | None, dungeon_id: str | None, number: int | None
) -> story.FeatureUsed:
    town_id = state.trek.town_id if state.world.country and not dungeon_id else None
    return story.FeatureUsed(feature_id, use_id, dungeon_id, number, town_id)


def _lists_no_uses(state: State, feature_id: str) -> bool:
    """A feature whose uses are all hidden can be touched like any other, and nothing comes of it."""
    features = state.town.features if state.level == TOWN else state.world.levels[state.level].all_features
    return any(each.id == feature_id and not each.all_uses for each in features)


def _of_a_meeting(event: ev.MeetingNotedEvent, template_id: str | None) -> story.Pattern:
    match event.moment:
        case "started":
            return story.EncounterStarted(template_id)
        case "stance":
            return story.StanceChanged(template_id, event.stance, event.cause)
        case "parley":
            return story.ParleyAnswered(template_id, event.stance)
    return story.EncounterEnded(template_id, event.ending)


def _of_a_member(state: State, event: ev.Event) -> list[story.Pattern]:
    match event:
        case ev.MemberAddedEvent(member_id) if member := state.party.get(member_id):
            kind: story.MemberKind = (
                "companion" if member.companion else "retainer" if member.terms else "player_character"
            )
            return [story.MemberJoined(_ref_of(state, member_id), kind)]
        case ev.MemberRemovedEvent(member_id, why):
            return [story.MemberLeft(_ref_of(state, member_id), _REASONS.get(why) or cast(story.LeaveReason, why))]
        case ev.MemberLeftInTownEvent(member_id) if member := state.waiting.get(member_id):
            retires = member.current_hp and not (member.companion or member.terms)
            return [story.MemberLeft(_ref_of(state, member_id), "retired" if retires else "left_behind")]
        case ev.DeathEvent(member_id) if state.has_known(member_id):
            return [story.MemberDied(_ref_of(state, member_id))]
    return []


def _ref_of(state: State, member_id: str) -> str | None:
    return next((ref for ref, each in state.companions.items() if each == member_id), None)


def fits(state: State, pattern: story.Pattern, happening: story.Pattern) -> bool:
    """A feature that is named with no dungeon is the town's,
    if the town has one of that id. A town that is not named is the adventure's own.
    """
    if not pattern.fits(happening):
        return False
    if (town_id := getattr(happening, "town_id", None)) and not getattr(pattern, "town_id", None):
        return bool(town_id == state.country.placement.town)
    if isinstance(pattern, story.FeatureUsed) and isinstance(happening, story.FeatureUsed):
        in_town = (each.id for each in state.world.home_town.features)
        return bool(pattern.dungeon_id or not happening.dungeon_id or pattern.feature_id not in in_town)
    return True


def actor_of(event: ev.Event) -> str | None:
    """The member who did it."""
    return event.target_id if isinstance(event, ev.DeathEvent) else getattr(event, "character_id", None)
