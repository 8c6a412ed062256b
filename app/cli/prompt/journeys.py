"""Lines that take many steps, such as `e e s`, `go stockpot`, `out`, `down` and `home`."""

from collections.abc import Callable, Collection, Sequence

from delvelog.cli.prompt import names, overland
from delvelog.cli.prompt.names import Referent
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.walking import Itinerary, Look, step_to, towards
from delvelog.cli.prompt.words import FILLERS, Mistake, some, words
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import STEPS, Cell, Direction
from delvelog.domain.rules.dungeon.light import OIL
from delvelog.projections.text.scenery import level_here, positions
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.maps import CellView, LevelMap

MOST_STEPS, MOST_TRIES = 1_000, 30
_SIDES: dict[str, Direction] = {word: side for side in STEPS for word in (side, side[0])}
_HOME = {("home",), ("town",), ("back", "town"), ("back", "home")}
_STAIRS = {("up",): "up", ("down",): "down", ("stairs",): "", ("stairs", "up"): "up", ("stairs", "down"): "down"}


def journey(tokens: Sequence[str], now: Situation, look: Look) -> Itinerary | None:
    """The journey that a line asks for, if it does."""
    typed = words(" ".join(tokens))
    if now.view.journey and now.view.mode in ("town", "traveling"):
        is_a_label = any(words(each.label) == typed for each in now.options_of(cmd.Travel))
        return None if is_a_label else overland.trip(tokens, now.view.journey, look)
    going = typed[:1] in (("go",), ("walk",))
    where = tuple(each for each in typed[going:] if each not in FILLERS - {"up"})
    if sides := sides_in(tokens):
        return _steps(sides, look)
    if typed[going:] in (("out",), ("back",), ("leave",), ("leave", "room")):
        return _out(look)
    if where in _HOME:
        return _home(look)
    if where in _STAIRS:
        return _stairs(_STAIRS[where], look)
    if not going or now.view.mode != "exploring":
        return None
    landmarks = _landmarks(now)
    found = names.find(where, landmarks)
    if not found or found.length < len(where):
        known = some((each.text for each in landmarks if each.at_hand), 30)
        raise Mistake(f"Go where? Give a direction, or a place that the party knows on this level: {known}.")
    return walk([cell for cell in found.values if isinstance(cell, tuple)], look)


def sides_in(tokens: Sequence[str]) -> list[Direction]:
    """The steps of a line that is nothing else."""
    typed = [each for each in words(" ".join(tokens)) if each not in (*FILLERS, "go", "walk")]
    return [_SIDES[each] for each in typed] if all(each in _SIDES for each in typed) else []


def approach(command: cmd.Command, look: Look) -> Itinerary:
    """Cross the room to what a command acts on, and then send it. Tinder is struck until it catches."""
    view = look()
    goal = positions(view.surroundings).get(getattr(command, "feature_id", "")) if view.surroundings else None
    if goal and view.mode == "exploring":
        yield from walk([goal], look)
        if look().location.position != goal:
            return
    yield command
    if isinstance(command, cmd.LightSource) and command.item_id != OIL:
        for _ in range(MOST_TRIES):
            if any(each.light_until for each in look().party if each.id == command.character_id):
                return
            yield command


def walk(goals: Collection[Cell], look: Look) -> Itinerary:
    start = look()
    for _ in range(MOST_STEPS):
        view = look()
        if view.location.position in goals or level_key(view) != level_key(start):
            return
        if not (command := towards(view, goals)):
            raise Mistake("The party knows no way there.")
        yield command


def level_key(view: PlayerView) -> tuple[str | None, int | None]:
    return view.location.dungeon_id, view.location.level_number


def _steps(sides: Sequence[Direction], look: Look) -> Itinerary:
    for side in sides:
        command = step_to(look(), side)
        yield command
        if isinstance(command, cmd.OpenDoor):
            yield cmd.MoveParty(side)


def _cells(view: PlayerView, wanted: Callable[[CellView], object]) -> list[Cell]:
    level = level_here(view)
    return [(each.x, each.y) for each in (level.cells if level else ()) if wanted(each)]


def _stairs(way: str, look: Look) -> Itinerary:
    """Anything but stairs up leads down."""
    goals = _cells(look(), lambda cell: cell.stairs and way in ("", "up" if cell.stairs == "stairs_up" else "down"))
    if not goals:
        raise Mistake(f"The party has found no stairs {way + ' ' if way else ''}on this level.")
    yield from walk(goals, look)
    yield cmd.UseStairs()


def _out(look: Look) -> Itinerary:
    """To the nearest place outside this room that the party has walked, or from the entrance, home."""
    around = look().surroundings
    if not around or around.at_entrance:
        yield cmd.LeaveDungeon() if around and look().journey and look().mode == "exploring" else cmd.TravelToTown()
    elif around.area_id:
        yield from walk(_cells(look(), lambda cell: cell.area_id != around.area_id), look)
    else:
        raise Mistake("The party is in no room. To leave the dungeon, type `home`.")


def _home(look: Look) -> Itinerary:
    left = set()
    while (view := look()).mode == "exploring":
        if entrance := _cells(view, lambda cell: cell.entrance):
            yield from walk(entrance, look)
            break
        if level_key(view) in left:
            raise Mistake("The party knows no way home.")
        left.add(level_key(view))
        yield from _stairs("up", look)
    if view.journey and view.mode == "exploring":
        yield cmd.LeaveDungeon()
        yield from overland.to_town(look, at_home=True)
    else:
        yield cmd.TravelToTown()


def _landmarks(now: Situation) -> list[Referent]:
    level, around = level_here(now.view), now.view.surroundings
    if not level or not around:
        return []
    named = [Referent(feature_id, cell) for feature_id, cell in positions(around).items()]
    rooms = {area_id: _room_name(area_id, level, now) for area_id in {each.area_id for each in level.cells} if area_id}
    for each in level.cells:
        cell = each.x, each.y
        named += [Referent("entrance", cell)] * each.entrance
        if each.area_id:
            named += [Referent(rooms[each.area_id], cell), Referent(each.area_id, cell, at_hand=False)]
        else:
            named.append(Referent("passage", cell))
    return named


def _room_name(area_id: str, level: LevelMap, now: Situation) -> str:
    """A view names only the room that the party is in, but the line for entering one names any."""
    entering = ev.LocationEnteredEvent("area", area_id, level.dungeon_id, level.level_number)
    return now.game.describe(entering).removeprefix("The party enters ").removesuffix(".")
