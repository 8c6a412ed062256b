"""What a referee makes up in play, as an amendment: an item, a monster, a person, a thing or a room."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sized
from itertools import count
from typing import Annotated, Any, Literal

from delvelog.domain import commands as cmd
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, TOWN, Cell, Direction, edge_at, step
from delvelog.domain.base.patches import Edit
from delvelog.domain.base.values import Frozen, Id, Text, about
from delvelog.domain.state import State

Novelty = Literal["item", "monster", "npc", "thing", "room"]


class Improvisation(Frozen):
    kind: Novelty
    name: Id
    like: Annotated[Id | None, about("The id of an item or a monster whose figures it has.")] = None
    text: Annotated[Text | None, about("What players are told of it.")] = None
    direction: Annotated[Direction | None, about("For a room: the wall of the party's cell that gets its door.")] = None
    figures: Annotated[dict[str, Any], about("Other fields of an item's or a monster's row, such as `cost_gp`.")] = {}


def amendment_for(state: State, made: Improvisation) -> tuple[str, cmd.AmendAdventure]:
    """With the id that the new thing gets. An `npc` stands here to be talked to, and can be spawned as a monster."""
    if made.direction and made.kind != "room":
        raise InputError("only a room has a direction")
    if (made.like or made.figures) and made.kind in ("thing", "room"):
        raise InputError(f"a {made.kind} has no figures, and is like nothing else")
    catalog, adventure = state.catalog, state.world.adventure
    taken = {*catalog.equipment, *catalog.magic_items} if made.kind == "item" else set(catalog.monsters)
    taken |= {each.id for town in (adventure.town, *state.world.towns) for each in town.features}
    for level in state.world.levels.values():
        taken |= {each.id for each in level.all_features} | {each.id for each in level.areas}
    new_id = _free_id(made.name, taken)
    edits = {"item": _item, "monster": _monster, "npc": _npc, "thing": _thing, "room": _room}[made.kind]
    return new_id, cmd.AmendAdventure(changes=tuple(edits(state, made, new_id)))


def _free_id(name: str, taken: Container[str]) -> str:
    plain = unicodedata.normalize("NFKC", name).casefold().replace("'", "")
    stem = "_".join(re.findall(r"[^\W_]+", plain))[:200] or "new"
    return next(each for number in count(1) if (each := stem if number == 1 else f"{stem}_{number}") not in taken)


def _added(path: str, present: Sized, part: Mapping[str, object]) -> Edit:
    """A document leaves out a list that is empty."""
    return Edit("add", f"{path}/-", part) if len(present) else Edit("add", path, [part])


def _item(state: State, made: Improvisation, new_id: str) -> Iterator[Edit]:
    row: dict[str, object] = {"id": new_id, "name": made.name}
    row |= {"like": made.like} if made.like else {"item_type": "gear"}
    row |= {"description": made.text} if made.text else {}
    holder = "magic_items" if made.like in state.catalog.magic_items else "items"
    if made.text and holder == "magic_items":
        raise InputError("a magic item has no text of its own, since players must find out what it is")
    yield _added(f"/{holder}", getattr(state.world.adventure, holder), row | made.figures)


def _monster(state: State, made: Improvisation, new_id: str) -> Iterator[Edit]:
    if not made.like and made.kind == "monster":
        raise InputError("say which monster it is like")
    row = {"id": new_id, "name": made.name, "like": made.like or "normal_human"}
    row |= {"player_intro": made.text} if made.text and made.kind == "monster" else {}
    yield _added("/monsters", state.world.adventure.monsters, row | made.figures)


def _npc(state: State, made: Improvisation, new_id: str) -> Iterator[Edit]:
    yield from _monster(state, made, new_id)
    yield from _thing(state, made, new_id)


def _thing(state: State, made: Improvisation, new_id: str) -> Iterator[Edit]:
    feature = {"id": new_id, "kind": "custom", "read_aloud": made.text or ""}
    if state.outdoors:
        raise InputError("the wilderness has no features: add it in a town or a dungeon")
    if state.in_town and not state.is_home:
        index = list(state.country.towns).index(state.trek.town_id)
        yield _added(f"/setting/towns/{index}/town/features", state.town.features, feature)
    elif state.in_town:
        yield _added("/town/features", state.world.adventure.town.features, feature)
    else:
        yield _added(f"{_level_path(state)}/features", state.floor.level.features, feature | {"cell": state.cell})


def _level_path(state: State) -> str:
    dungeons = state.world.adventure.dungeons
    index = [each.id for each in dungeons].index(state.level[0])
    return f"/dungeons/{index}/levels/{[each.number for each in dungeons[index].levels].index(state.level[1])}"


def _room(state: State, made: Improvisation, new_id: str) -> Iterator[Edit]:
    """One cell, behind a new door. Where the map has no space for it, it lies past the east edge, down a passage."""
    if state.level == TOWN:
        raise InputError("a room is added beside the party, so the party must be in a dungeon")
    level, path, here = state.floor.level, _level_path(state), state.cell
    walls = [side for side in STEPS if made.direction in (None, side) and not _has_a_way(state, here, side)]
    if not walls:
        raise InputError("a new room needs a blank wall of the party's cell, and there is a way through that already")
    side = next((each for each in walls if _is_rock(state, step(here, each))), None)
    cell = step(here, side) if side else (level.width + 1, here[1])
    if side:
        doorway = {"{},{}:{}".format(*edge_at(here, side)): {"kind": "door", "door": {}}}
        [(key, door)] = doorway.items()
        yield Edit("add", f"{path}/edges/{key}", door) if level.edges else Edit("add", f"{path}/edges", doorway)
    else:
        back = next(each for each in STEPS if step(step(here, walls[0]), each) == here)
        yield _added(f"{path}/transitions", level.transitions, _passage(state, here, walls[0], cell))
        yield Edit("add", f"{path}/transitions/-", _passage(state, cell, back, here))
    yield Edit("replace", f"{path}/width", max(level.width, cell[0] + 1))
    yield Edit("replace", f"{path}/height", max(level.height, cell[1] + 1))
    area = {"id": new_id, "name": made.name, "player_name": made.name, "cells": [cell], "read_aloud": made.text or ""}
    yield _added(f"{path}/areas", level.areas, area)


def _passage(state: State, start: Cell, side: Direction, end: Cell) -> dict[str, object]:
    there = {"to_dungeon_id": state.level[0], "to_level_number": state.level[1], "to_position": end, "to_facing": side}
    return {"kind": "passage", "position": start, "side": side, **there}


def _has_a_way(state: State, cell: Cell, side: Direction) -> bool:
    floor, edge = state.floor, edge_at(cell, side)
    return edge in floor.open or edge in floor.doors or (cell, side) in floor.passages


def _is_rock(state: State, cell: Cell) -> bool:
    """Whether it is no floor, nor past the north or west edge, where the map can't grow."""
    floor = state.floor
    is_used = cell in floor.areas or cell in floor.stairs or cell == floor.level.entrance or cell in state.here.explored
    return min(cell) >= 0 and not is_used and not any(_has_a_way(state, cell, side) for side in STEPS)
