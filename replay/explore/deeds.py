"""The party's ways and deeds in an author's terms, for findings."""

from delvelog.domain.adventure.routes import IN_TOWN
from delvelog.domain.adventure.words import item, level, requirement, spot
from delvelog.domain.adventure.world import World
from delvelog.replay.explore.atlas import Way
from delvelog.replay.explore.moves import Move


def way(path: Way) -> str:
    if path.start == IN_TOWN:
        return f"the entrance at {spot(path.end)}"
    side = getattr(path.command, "direction", None)
    return f"the {path.kind} {f'to the {side} of' if side else 'at'} {spot(path.start)}"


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
