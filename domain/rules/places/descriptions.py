"""Reading an author's text to the players, as the party first comes to a place."""

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Described
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.rules.places.discoveries import features_in_sight
from delvelog.domain.rules.places.gates import read_aloud
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State


def is_new(state: State, area: Area) -> bool:
    """Whether the party has yet to set foot in it."""
    return state.here.explored.keys().isdisjoint(area.cells)


def describe_area(play: Play, area: Area) -> None:
    _read_out(play, area, *features_in_sight(play.state))


def describe_level(play: Play, level: LevelKey) -> None:
    """Its dungeon too, if the party has seen no other level of that."""
    state = play.state
    if not any(key[0] == level[0] and each.explored for key, each in state.levels.items()):
        _read_out(play, *(each for each in state.world.adventure.dungeons if each.id == level[0]))
    _read_out(play, state.world.levels[level])


def _read_out(play: Play, *parts: Described) -> None:
    for part in parts:
        if text := read_aloud(play.state, part):
            play.emit(ev.NarratedEvent(text))
