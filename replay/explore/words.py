"""Places and things in an author's terms, for findings."""

import msgspec

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import LevelKey
from delvelog.replay.explore.atlas import HOME, Spot, Way
from delvelog.replay.explore.moves import Move
from delvelog.replay.explore.wiring import Watch


def named(name: str, thing_id: str) -> str:
    return f'"{name}" ({thing_id})' if name and name != thing_id else f'"{thing_id}"'


def level(key: LevelKey) -> str:
    return f'level {key[1]} of "{key[0]}"'


def area(key: LevelKey, room: Area) -> str:
    return f"the area {named(room.name, room.id)} on {level(key)}"


def spot(place: Spot) -> str:
    return "town" if place == HOME else f"({place[1][0]}, {place[1][1]}) on {level(place[0])}"


def way(path: Way) -> str:
    if path.start == HOME:
        return f"the entrance at {spot(path.end)}"
    side = getattr(path.command, "direction", None)
    return f"the {path.kind} {f'to the {side} of' if side else 'at'} {spot(path.start)}"


def item(world: World, item_id: str) -> str:
    row = world.catalog.equipment.get(item_id) or world.catalog.magic_items[item_id]
    return f"the item {named(row.name, item_id)}"


def requirement(world: World, needed: story.Requirement | story.FlagSet | story.ItemAcquired) -> str:
    if isinstance(needed, story.HasItem | story.ItemAcquired):
        return item(world, needed.item_id)
    if isinstance(needed, story.EffectActive):
        return f'the effect "{needed.kind}"'
    value = "set" if needed.value is None else msgspec.json.encode(needed.value).decode()
    return f'the flag "{needed.key}" to be {value}'


def watch(waiting: Watch) -> str:
    owner = waiting.owner
    if isinstance(owner, story.Trigger):
        return f'the trigger "{owner.id}"'
    quest = f"the quest {named(owner.name, owner.id)}"
    goal = waiting.objective
    return f"the objective {named(goal.name, goal.id)} of {quest}" if goal else f"the activation of {quest}"


def deed(world: World, move: Move) -> str:
    """What the party does, to follow the words "the party"."""
    if move.chutes:
        return f"springs the trap that takes it to {spot(move.chutes[-1].end)}"
    if move.way and move.deed == "go":
        return f"goes by {way(move.way)}" + (" and leaves the monsters there alive" if move.spare else "")
    if move.way:
        toll = move.way.gate if move.deed == "open" and move.way.has_toll else None
        return f"{move.deed}s {way(move.way)}" + (f", using up {requirement(world, toll)}" if toll else "")
    if move.deed == "buy":
        return f"buys {item(world, move.thing)}"
    if move.deed == "hunt":
        return f'beats a wandering "{move.thing}" on {level(move.spot[0])}'
    if move.deed == "take up again":
        return f"drops {item(world, move.thing)} and takes it up again"
    if move.deed == "hand over":
        return f"hands {item(world, move.thing)} to another member"
    if move.deed in ("take", "use"):
        return f'{"empties the cache" if move.deed == "take" else "uses"} "{move.thing}" at {spot(move.spot)}'
    return f"moves its goods at {spot(move.spot)}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]
