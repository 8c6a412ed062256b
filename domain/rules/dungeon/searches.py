"""Searching a cell for secret doors, room traps and tricks of construction."""

from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area
from delvelog.domain.base.grid import STEPS, edge_at, step
from delvelog.domain.rules.creatures.figures import able_member, class_of
from delvelog.domain.rules.creatures.sight import require_light
from delvelog.domain.rules.dungeon.traps import detect, find_trap, untried
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.places.discoveries import way_ref
from delvelog.domain.rules.places.layout import is_clear, known_doors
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
        ways = (floor.stairs.get(cell), *(floor.passages.get((cell, side)) for side in STEPS))
        hidden = {way_ref(way): f"hidden_way:{way.side or way.kind}" for way in ways if way and way.hidden}
        hidden |= {f"cache:{each.id}": f"hidden_cache:{each.id}" for each in floor.features_at(cell) if each.hidden}
        for ref, name in hidden.items():
            if ref not in state.here.uncovered:
                play.emit(ev.HiddenSetEvent(*state.level, ref, True))
                yield name
    elif kind == "room_traps":
        for area in _trapped_areas_in_reach(state):
            if area.trap and f"area:{area.id}" not in state.here.traps:
                find_trap(play, area.trap, f"area:{area.id}", finder)
                yield f"room_trap:{area.id}"
    else:
        yield from (f"construction:{each.id}" for each in floor.features_at(cell) if each.kind == "construction_trick")


def _trapped_areas_in_reach(state: State) -> Iterator[Area]:
    """The party's own, and those on whose threshold it stands. A trap on a door is found only at a door, and one
    that springs on leaving only from within.
    """
    areas, cell, doors = state.floor.areas, state.cell, known_doors(state)
    if (own := areas.get(cell)) and own.trap:
        yield own
    for side in STEPS:
        area = areas.get(step(cell, side))
        trigger = area.trap.trigger if area and area.trap else "leave"
        if area and trigger != "leave" and (side in doors or (trigger == "enter" and is_clear(state, cell, side))):
            yield area
