"""Searching a cell for secret doors, room traps and tricks of construction."""

from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area
from delvelog.domain.base.grid import STEPS, edge_at, step
from delvelog.domain.rules.creatures.figures import able_member, class_of
from delvelog.domain.rules.creatures.sight import require_light
from delvelog.domain.rules.dungeon.doors import known_doors
from delvelog.domain.rules.dungeon.traps import detect, untried
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.places.layout import is_clear
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules
from delvelog.domain.state import Member, State

rules = Rules()


@rules.on(cmd.Search, ["exploring"])
def search(state: State, command: cmd.Search) -> Rule:
    member, kind = able_member(state, command.character_id), command.kind
    require_light(state, or_infravision_of=member)
    # A door newly found may hide a trap, so it earns everyone another look.
    doors = len(known_doors(state)) if kind == "room_traps" else 0
    attempt = untried(state, "exploration.search.already_tried", member, kind, *state.cell, doors)
    play = yield
    chance = class_of(state, member).senses.get(kind, 0 if kind == "construction" else 1)
    found = tuple(reveal(play, member, kind)) if detect(play, member, kind, chance, 6, attempt) else ()
    play.emit(ev.SearchFoundEvent(member.id, kind, found) if found else ev.SearchFailedEvent(member.id, kind))
    pass_turns(play, 1)


@rules.member_options(cmd.Search)
def search_options(state: State, member: Member) -> Options:
    yield Option("search for secret doors", cmd.Search(member.id, "secret_doors"))
    yield Option("search for traps", cmd.Search(member.id, "room_traps"))
    yield Option("search for tricks of construction", cmd.Search(member.id, "construction"))


def reveal(play: Play, finder: Member, kind: cmd.SearchKind) -> Iterator[str]:
    """Uncover all that the party's cell hides of one kind, and name each."""
    state = play.state
    floor, cell = state.floor, state.cell
    if kind == "secret_doors":
        for side in STEPS:
            if edge_at(cell, side) in floor.doors and side not in known_doors(state):
                play.emit(ev.DoorFoundEvent(*cell, side))
                yield f"secret_door:{side}"
    elif kind == "room_traps":
        for area in _trapped_areas_in_reach(state):
            if f"area:{area.id}" not in state.here.traps:
                play.emit(ev.TrapFoundEvent(f"area:{area.id}", finder.id))
                yield f"room_trap:{area.id}"
    else:
        yield from (f"construction:{each.id}" for each in floor.features_at(cell) if each.kind == "construction_trick")


def _trapped_areas_in_reach(state: State) -> Iterator[Area]:
    """The party's own, and those on whose threshold it stands. A trap on a door is found only at a door."""
    areas, cell, doors = state.floor.areas, state.cell, known_doors(state)
    if (own := areas.get(cell)) and own.trap:
        yield own
    for side in STEPS:
        area = areas.get(step(cell, side))
        if area and area.trap and (side in doors or (area.trap.trigger == "enter" and is_clear(state, cell, side))):
            yield area
