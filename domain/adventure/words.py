"""Places and things in an author's terms, for warnings and findings."""

import msgspec

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area
from delvelog.domain.adventure.outline import Watch
from delvelog.domain.adventure.routes import IN_TOWN, Spot
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import LevelKey


def named(name: str, thing_id: str) -> str:
    return f'"{name}" ({thing_id})' if name and name != thing_id else f'"{thing_id}"'


def level(key: LevelKey) -> str:
    return f'level {key[1]} of "{key[0]}"'


def area(key: LevelKey, room: Area) -> str:
    return f"the area {named(room.name, room.id)} on {level(key)}"


def spot(place: Spot) -> str:
    return "town" if place == IN_TOWN else f"({place[1][0]}, {place[1][1]}) on {level(place[0])}"


def item(world: World, item_id: str) -> str:
    row = world.catalog.equipment.get(item_id) or world.catalog.magic_items.get(item_id)
    return f"the item {named(row.name if row else '', item_id)}"


def requirement(world: World, needed: story.Requirement | story.FlagSet | story.ItemAcquired) -> str:
    if isinstance(needed, story.HasItem | story.ItemAcquired):
        return item(world, needed.item_id)
    if isinstance(needed, story.EffectActive):
        return f'the effect "{needed.kind}"'
    if not isinstance(needed, story.FlagEquals | story.FlagSet):
        return f"the condition {msgspec.json.encode(needed).decode()}"
    value = "set" if needed.value is None else msgspec.json.encode(needed.value).decode()
    return f'the flag "{needed.key}" to be {value}'


def watch(waiting: Watch) -> str:
    owner = waiting.owner
    if isinstance(owner, story.Trigger):
        return f'the trigger "{owner.id}"'
    quest = f"the quest {named(owner.name, owner.id)}"
    goal = waiting.objective
    return f"the objective {named(goal.name, goal.id)} of {quest}" if goal else f"the activation of {quest}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]
