"""Loops of play in which a repeatable trigger pays again and again."""

from delvelog.replay.explore.search import Edge, Line, Node


def pays(edge: Edge, trigger_id: str) -> bool:
    return any(trigger_id in each.fired for each in edge.line)


def loop_through(start: Node, edge: Edge) -> list[Line] | None:
    """The moves of the shortest loop that begins with this edge, among the edges that are known."""
    lines = {edge.end: edge.line}
    nodes = [edge.end]
    for node in nodes:
        if node is start:
            return lines[node]
        for each in node.edges:
            if each.end not in lines:
                lines[each.end] = lines[node] + each.line
                nodes.append(each.end)
    return None
