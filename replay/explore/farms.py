"""Loops of play in which a repeatable trigger pays again and again."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.outline import Spawn, Watch
from delvelog.domain.adventure.routes import Routes
from delvelog.replay.explore.outlook import carried
from delvelog.replay.explore.performance import Performance
from delvelog.replay.explore.search import Edge, Line, Node
from delvelog.replay.explore.wiring import gifts


def pays(edge: Edge, trigger_id: str) -> bool:
    return any(trigger_id in each.upshot.fired for each in edge.line)


def loop_through(start: Node, edge: Edge) -> list[Line] | None:
    """The moves of the shortest loop that begins with this edge, among the edges that are known."""
    routes = Routes([edge.end], lambda node: ((each, each.end, 1) for each in node.edges))
    back = routes.to_nearest(lambda node: node is start)
    return None if back is None else [line for each in (edge, *back) for line in each.line]


def profits(giver: Watch, loop: list[Line], once: Performance, twice: Performance) -> bool:
    """A trigger that only gives back the toll which its loop took is no farm, and nor is one that sells."""
    wealth = [sum(each.inventory.value_cp for each in played.state.party.values()) for played in (once, twice)]
    if any(each.move.offer and each.move.offer.price.value_cp for each in loop) and wealth[1] <= wealth[0]:
        return False
    source, gained = f"trigger:{giver.owner.id}", carried(twice.state) - carried(once.state)
    done = [
        step.command for batch in twice.batches[len(once.batches) :] for step in batch if step.command.source == source
    ]
    is_beaten = any(isinstance(each, ev.MonsterDefeatedEvent) for each in twice.events_since(len(once.batches)))
    return any(
        gift.item_id in gained if isinstance(gift, cmd.GrantItem) else is_beaten or not isinstance(gift, Spawn)
        for gift in gifts(giver)
        if type(gift) in map(type, done)
    )
