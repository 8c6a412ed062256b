"""What befalls the party as it leaves a cell and arrives in another. A room's trap may send it on again."""

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Trap
from delvelog.domain.adventure.routes import landing
from delvelog.domain.base.grid import STEPS, Cell, Direction, LevelKey, sides_of
from delvelog.domain.content.hazards import Slide
from delvelog.domain.content.rows.treasure import unguarded_type
from delvelog.domain.rules.combat.aftermath import conclude
from delvelog.domain.rules.combat.encounter import meet_occupants
from delvelog.domain.rules.combat.lairs import is_calm, is_tenanted, leave_hoard
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.figures import is_flesh
from delvelog.domain.rules.creatures.harm import hurt
from delvelog.domain.rules.dungeon.traps import sets_off, suffer
from delvelog.domain.rules.items.hoards import place_hoard, roll_hoard
from delvelog.domain.rules.party.prices import pass_gate
from delvelog.domain.rules.places.descriptions import describe_area, describe_level, is_new
from delvelog.domain.rules.places.discoveries import way_ref
from delvelog.domain.rules.play import Play
from delvelog.domain.state import TOWN, Member, State

# Chutes that lead to chutes could otherwise outrun the stack.
LONGEST_FALL = 50


def swing_shut(play: Play, cell: Cell | None) -> None:
    """Doors that the party opened, unless it stands by them or has wedged them."""
    here = play.state.here
    for edge in here.ajar:
        if not here.doors[edge].wedged and cell not in sides_of(edge):
            play.emit(ev.DoorSwungShutEvent(*edge))


def change_level(play: Play, level: LevelKey, via: str, narrative: str | None = None) -> None:
    state = play.state
    if state.level != TOWN:
        swing_shut(play, None)
    same_dungeon = level[0] == state.level[0]
    play.emit(ev.LocationEnteredEvent("level" if same_dungeon else "dungeon", level[0], *level, via, narrative))
    if not state.here.explored:
        describe_level(play, level)


def cross(play: Play, transition: Slide, via: str, cost: int) -> None:
    state = play.state
    narrative = pass_gate(play, transition.requires)
    start = state.level, state.cell
    level, left = (transition.to_dungeon_id, transition.to_level_number), state.floor.areas.get(state.cell)
    if level != state.level:
        change_level(play, level, via, narrative)
    else:
        if narrative:
            play.emit(ev.GatePassedEvent(narrative))
        if transition.side:
            swing_shut(play, transition.to_position)
    if via != "trap":
        _find_the_way_back(play, transition.to_position, start)
    arrive(play, transition.to_position, transition.to_facing, cost, left)


def _find_the_way_back(play: Play, cell: Cell, start: tuple[LevelKey, Cell]) -> None:
    """A hidden way is no secret to a party that has just come by it."""
    state = play.state
    for way in (state.floor.stairs.get(cell), *[state.floor.passages.get((cell, side)) for side in STEPS]):
        if way and way.hidden and landing(way) == start and way_ref(way) not in state.here.uncovered:
            play.emit(ev.HiddenSetEvent(*state.level, way_ref(way), True))


def gets_out(play: Play, area: Area | None, to: Cell | Slide) -> bool:
    """Says whether the party can still take its step, after a trap that springs as it leaves a room."""
    state = play.state
    if not (area and area.trap and area.trap.trigger == "leave"):
        return True
    level, cell = landing(to) if isinstance(to, Slide) else (state.level, to)
    is_staying = level == state.level and state.floor.areas.get(cell) is area
    return is_staying or (risk_room_trap(play, area, "leave") and party_rate(state) > 0)


def arrive(play: Play, cell: Cell, facing: Direction, cost: int, left: Area | None) -> None:
    state = play.state
    area = state.floor.areas.get(cell)
    is_first = area is not left and area is not None and cell not in state.here.explored and is_new(state, area)
    play.emit(ev.PartyMovedEvent(cell[0], cell[1], facing, state.pace + cost))
    if area and area is not left:
        play.emit(ev.LocationEnteredEvent("area", area.id, *state.level))
        if is_first:
            describe_area(play, area)
    if state.cell_effects:
        _pass_through_effects(play)
    if area and (area.treasure or area.trap or area.encounter):
        _enter(play, area, area is not left)


def _pass_through_effects(play: Play) -> None:
    """What lies on a cell harms or holds each member who enters it."""
    state = play.state
    for effect in state.cell_effects.get(state.place("cell"), ()):
        for member in filter(is_flesh, state.living):
            if effect.damage:
                hurt(play, member, play.roll("effects", effect.damage), effect.harms_as)
            elif effect.condition and effect.ends_at:
                attach(play, member, effect, effect.ends_at - state.clock)


def _enter(play: Play, area: Area, newly: bool) -> None:
    state = play.state
    notes = state.here.area_notes.get(area.id, ())
    if area.treasure and "stocked" not in notes:
        play.emit(ev.AreaNotedEvent(area.id, "stocked"))
        place_hoard(play, area, roll_hoard(play, area.treasure.letters or [unguarded_type(state.level[1])]))
    is_there = risk_room_trap(play, area, "enter") or _has_slid_within(state, area)
    if is_there and newly and area.encounter and is_tenanted(state, area) and not is_calm(state, area):
        meet_occupants(play, area.id, area.encounter)
    elif is_there and "resolved" in notes:
        leave_hoard(play, area)


def _has_slid_within(state: State, area: Area) -> bool:
    is_inside = state.mode == "exploring" and state.floor.areas.get(state.cell) is area
    return is_inside and any(map(is_flesh, state.party.values()))


def risk_room_trap(play: Play, area: Area | None, trigger: str, first: Member | None = None) -> bool:
    """Says whether anyone is still standing where the party was."""
    state = play.state
    stood = state.level, state.cell
    if area and area.trap and area.trap.trigger == trigger and f"area:{area.id}" not in state.here.traps:
        victim = next((each for each in (first, *state.party.values()) if each and is_flesh(each)), None)
        is_spent = area.trap.resets and f"area:{area.id}" in _sprung(play)
        if victim and not is_spent and sets_off(play, area.trap, victim):
            spring(play, area.trap, f"area:{area.id}", victim)
    return stood == (state.level, state.cell) and not state.encounter and any(map(is_flesh, state.party.values()))


def _sprung(play: Play) -> list[str]:
    """The traps that this command has set off."""
    return [event.trap_ref for event in play.events if isinstance(event, ev.TrapSprungEvent)]


def spring(play: Play, trap: Trap, ref: str, victim: Member) -> None:
    state, effect = play.state, trap.effect
    play.emit(ev.TrapSprungEvent(ref, victim.id))
    if trap.resets:
        play.emit(ev.TrapSetEvent(*state.level, ref, None, "sprung"))
    if trap.sprung_text:
        play.emit(ev.NarratedEvent(trap.sprung_text))
    victims = filter(is_flesh, state.living if trap.affects == "party" else [victim])
    saved = [suffer(play, effect, member) for member in victims]
    if effect.save and all(saved) and effect.save.on_save == "negates":
        return
    if effect.manual:
        play.emit(ev.RulingNeededEvent("trap", ref, victim.id, effect.manual))
    if effect.transition and not (effect.save and all(saved)):  # the party keeps together
        slide(play, effect.transition)


def slide(play: Play, way: Slide) -> None:
    """It takes the party away from any monsters that it was at peace with."""
    if play.state.living and len(_sprung(play)) <= LONGEST_FALL:
        if play.state.encounter:
            conclude(play, "ended")
        cross(play, way, "trap", 0)
