"""Loops of play in which a repeatable trigger pays again and again."""

from delvelog.domain.adventure.routes import Routes
from delvelog.replay.explore.search import Edge, Line, Node


def pays(edge: Edge, trigger_id: str) -> bool:
    return any(trigger_id in each.fired for each in edge.line)


def loop_through(start: Node, edge: Edge) -> list[Line] | None:
    """The moves of the shortest loop that begins with this edge, among the edges that are known."""
    routes = Routes([edge.end], lambda node: ((each, each.end, 1) for each in node.edges))
    back = routes.to_nearest(lambda node: node is start)
    return None if back is None else [line for each in (edge, *back) for line in each.line]
