"""Generators of further adventures, and of amendments to the one in play."""

from collections.abc import Iterator
from typing import Any

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.editions import as_document
from delvelog.domain.base.errors import InputError
from delvelog.domain.loader import parse_adventure
from delvelog.replay.fuzz.generators.adventures import random_adventure
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import TEXTS, C, Draw, generates, is_malformed
from delvelog.replay.fuzz.generators.settings import placed_at_random

# In search of an edit that leaves a valid document.
MOST_TRIED = 6
_ROWS = ("items", "magic_items", "classes", "spells", "monsters")

DocumentPath = tuple[str | int, ...]


@generates(cmd.BeginAdventure)
def _begin(draw: Draw) -> cmd.BeginAdventure:
    """Generated adventures use the same ids, so that what the party carries collides."""
    document: dict[str, Any]
    if draw.chance(0.2):  # one in which no id collides
        cellar = {"id": "crypt", "levels": [{"number": 1, "width": 1, "height": 1, "entrance": [0, 0]}]}
        document = {"name": "A bare cellar", "town": {"name": "Town"}, "dungeons": [cellar]}
    else:
        document = as_document(draw.state.world.adventure if draw.chance(0.2) else _another(draw, 0.7))
    if (setting := draw.state.world.adventure.setting) and draw.chance(0.8):
        document = as_document(placed_at_random(draw.luck, parse_adventure(document), setting))
    return _sound(draw, cmd.BeginAdventure(document, f"module-{draw.randint(0, 7)}" if draw.chance(0.9) else None))


def _sound(draw: Draw, command: C) -> C:
    if is_malformed(draw.state, command):
        raise NoChance
    return command


@generates(cmd.AmendAdventure)
def _amend(draw: Draw) -> cmd.AmendAdventure:
    other = as_document(_another(draw, 0.1))
    adventure = draw.state.world.adventure
    if draw.chance(0.1):
        return _sound(draw, cmd.AmendAdventure(other))
    if not adventure.placement and draw.chance(0.1):
        return _sound(draw, cmd.AmendAdventure(as_document(placed_at_random(draw.luck, adventure, adventure.setting))))
    for _ in range(MOST_TRIED):
        document = as_document(adventure)
        for _ in range(draw.randint(1, 2)):
            _edit(draw, document, other)
        try:
            return cmd.AmendAdventure(as_document(parse_adventure(document, in_play=adventure)))
        except InputError:
            pass
    raise NoChance


def _another(draw: Draw, odds_of_a_new_one: float) -> Adventure:
    if not draw.spare or draw.chance(odds_of_a_new_one):
        draw.spare = random_adventure(draw.luck, 3)
    return draw.spare


def _edit(draw: Draw, document: dict[str, Any], other: dict[str, Any]) -> None:
    """Reword the document, take a part out, or put in what another has in the same place."""
    if draw.chance(0.1):
        document.update(hooks=[draw.one(TEXTS)], name=draw.one(TEXTS))
        return
    if draw.chance(0.3):
        document.update({name: other.get(name, []) for name in draw.some(_ROWS, len(_ROWS))})
        return
    theirs = dict(_parts(other))
    path, _ = draw.one(_parts(document))
    parent: Any = document
    for key in path[:-1]:
        parent = parent[key]
    if path in theirs and draw.chance(0.7):
        parent[path[-1]] = theirs[path]
    else:
        del parent[path[-1]]


def _parts(whole: object, path: DocumentPath = ()) -> Iterator[tuple[DocumentPath, object]]:
    """Down to an area's fields. A row's are below notice, since most of a document would be its classes' ranks."""
    if len(path) < (2 if path and path[0] in _ROWS else 7) and isinstance(whole, dict | list):
        for key, part in whole.items() if isinstance(whole, dict) else enumerate(whole):
            yield (*path, key), part
            yield from _parts(part, (*path, key))
