"""The party's ways and deeds in an author's terms, for findings."""

from delvelog.domain.adventure import words
from delvelog.domain.adventure.routes import IN_TOWN
from delvelog.domain.adventure.world import World
from delvelog.replay.explore.atlas import Crossing
from delvelog.replay.explore.moves import Move


def way(path: Crossing) -> str:
    if path.start == IN_TOWN:
        return f"the entrance at {words.spot(path.end)}"
    return words.way(path.kind, path.start, getattr(path.command, "direction", None))


def deed(world: World, move: Move) -> str:
    """What the party does, to follow the words "the party"."""
    if move.chutes:
        return f"springs the trap that takes it to {words.spot(move.chutes[-1].end)}"
    if move.way and move.deed == "go":
        return f"goes by {way(move.way)}" + ("" if move.tactic.ending == "win" else " and leaves monsters there alive")
    if move.way:
        tolls = " and ".join(words.item(world, each) for each in move.way.tolls) if move.deed == "open" else ""
        return f"{move.deed}s {way(move.way)}" + (f", using up {tolls}" if tolls else "")
    if move.timer:
        return f"waits for {words.need(world, move.timer)} at {words.spot(move.spot)}"
    if move.offer and move.offer.use:
        return f"makes {words.offer(move.offer)} at {words.spot(move.spot)}"
    item = words.item(world, move.thing) if move.thing else "its valuables"
    return {
        "buy": f"buys {item}",
        "sell": f"sells {item}",
        "hunt": f'meets a wandering "{move.thing}" on {words.level(move.spot[0])}',
        "take up again": f"drops {item} and takes it up again",
        "leave behind": "leaves a member behind in town",
        "approach": f"goes up to the monsters at {words.spot(move.spot)}",
        "walk": f"walks on from {words.spot(move.spot)}",
        "hand over": f"hands {item} to another member",
        "take": f'empties the cache "{move.thing}" at {words.spot(move.spot)}',
        "use": f'uses "{move.thing}" at {words.spot(move.spot)}',
    }.get(move.deed, f"moves its goods at {words.spot(move.spot)}")
