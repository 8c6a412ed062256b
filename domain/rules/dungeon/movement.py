"""Moving the party, and what waits where it arrives."""

from collections.abc import Iterable

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Trap
from delvelog.domain.adventure.routes import landing
from delvelog.domain.base.grid import CELL_FEET, STEPS, Cell, Direction, LevelKey, sides_of, step
from delvelog.domain.base.hexes import hexes_between
from delvelog.domain.content.hazards import Slide
from delvelog.domain.content.rows.treasure import unguarded_type
from delvelog.domain.content.terms import DAY, TURN
from delvelog.domain.rules.clock import boundary, pass_until
from delvelog.domain.rules.combat.aftermath import conclude
from delvelog.domain.rules.combat.encounter import meet_occupants
from delvelog.domain.rules.combat.lairs import is_calm, is_tenanted, leave_hoard
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.figures import able_members, is_flesh
from delvelog.domain.rules.creatures.harm import hurt
from delvelog.domain.rules.dungeon.traps import sets_off, suffer
from delvelog.domain.rules.dungeon.turns import pass_turns, recover
from delvelog.domain.rules.items.hoards import place_hoard, roll_hoard
from delvelog.domain.rules.names import dungeon_name, in_words
from delvelog.domain.rules.party.experience import come_home
from delvelog.domain.rules.party.prices import pass_gate
from delvelog.domain.rules.party.trips import end_trip, open_trip, put_in_town
from delvelog.domain.rules.places.bearings import entrances_here, put_at, step_into_town, step_outdoors
from delvelog.domain.rules.places.descriptions import describe_area, describe_level, is_new
from delvelog.domain.rules.places.discoveries import known_passage, known_stairs, way_ref
from delvelog.domain.rules.places.gates import check_gate
from delvelog.domain.rules.places.layout import is_clear
from delvelog.domain.rules.places.ways_out import way_back, way_out
from delvelog.domain.rules.play import IN_PLAY, Flight, Option, Options, Play, Rule, Rules, refusal, require
from delvelog.domain.state import TOWN, Member, State

rules = Rules()


# Known ground is crossed three times as fast, so pace is counted in thirds of a foot.
FAMILIAR, UNKNOWN = CELL_FEET, 3 * CELL_FEET
# Chutes that lead to chutes could otherwise outrun the stack.
LONGEST_FALL = 50
# Of the way home after a victory, which is not played out.
HEXES_A_DAY = 3


@rules.on(cmd.MoveParty, ["exploring"])
def move_party(state: State, command: cmd.MoveParty) -> Rule:
    direction, floor = command.direction, state.floor
    rate = party_rate(state)
    if not rate:
        raise refusal("exploration.move.cannot_move")
    passage = known_passage(floor, state.here, state.cell, direction) if floor.passages else None
    if passage:
        check_gate(state, passage.requires, "exploration.transition.gate_refused")
    elif not is_clear(state, state.cell, direction):
        raise refusal("exploration.move.blocked", direction=direction)
    play = yield
    left = floor.areas.get(state.cell)
    if left and left.trap and not _gets_out(play, left, passage or step(state.cell, direction)):
        return
    if passage:
        there = state.levels.get((passage.to_dungeon_id, passage.to_level_number))
        _cross(play, passage, passage.kind, FAMILIAR if there and passage.to_position in there.explored else UNKNOWN)
    else:
        cell, here = step(state.cell, direction), state.here
        if here.ajar:
            _swing_shut(play, cell)
        _arrive(play, cell, direction, FAMILIAR if cell in here.explored else UNKNOWN, left)
    if state.pace >= 3 * rate:
        pass_turns(play, 1)


@rules.options(cmd.MoveParty)
def move_party_options(state: State) -> Options:
    for side in STEPS:
        yield Option(f"Go {side}", cmd.MoveParty(side))


@rules.on(cmd.TurnParty, ["exploring"])
def turn_party(state: State, command: cmd.TurnParty) -> Rule:
    able_members(state)
    play = yield
    play.emit(ev.PartyTurnedEvent(command.facing))


@rules.options(cmd.TurnParty)
def turn_party_options(state: State) -> Options:
    for side in STEPS:
        if side != state.facing:
            yield Option(f"Face {side}", cmd.TurnParty(side))


@rules.on(cmd.UseStairs, ["exploring"])
def use_stairs(state: State, command: cmd.UseStairs) -> Rule:
    stairs = require(known_stairs(state.floor, state.here, state.cell), "exploration.stairs.none")
    check_gate(state, stairs.requires, "exploration.transition.gate_refused")
    rate = require(party_rate(state), "exploration.move.cannot_move")
    play = yield
    if not _gets_out(play, state.floor.areas.get(state.cell), stairs):
        return
    _cross(play, stairs, stairs.kind, UNKNOWN)
    if state.pace >= 3 * rate:
        pass_turns(play, 1)


@rules.options(cmd.UseStairs)
def use_stairs_options(state: State) -> Options:
    if stairs := known_stairs(state.floor, state.here, state.cell):
        yield Option(f"Take the {in_words(stairs.kind)}", cmd.UseStairs())


@rules.on(cmd.EnterDungeon, ["town", "traveling"])
def enter_dungeon(state: State, command: cmd.EnterDungeon) -> Rule:
    dungeon_id = command.dungeon_id
    if state.world.country:
        require(state.outdoors, "travel.map.use_road")
        require(dungeon_id in entrances_here(state), "travel.site.none_here")
    level, cell = require(state.world.entrances.get(dungeon_id), "session.command.unknown_location", dungeon=dungeon_id)
    able_members(state)
    play = yield
    open_trip(play)
    if state.world.country:
        put_at(play, state.trek.hex)
    else:
        _travel(play, dungeon_id)
    _change_level(play, level, "entrance")
    _arrive(play, cell, "north", 0, None)


@rules.options(cmd.EnterDungeon)
def enter_dungeon_options(state: State) -> Options:
    for dungeon_id in entrances_here(state) if state.outdoors else (each.id for each in state.world.adventure.dungeons):
        yield Option(f"Enter {dungeon_name(state, dungeon_id)}", cmd.EnterDungeon(dungeon_id))


@rules.on(cmd.LeaveDungeon, ["exploring"])
def leave_dungeon(state: State, command: cmd.LeaveDungeon) -> Rule:
    require(state.world.country, "travel.map.none")
    require(state.cell == state.floor.level.entrance, "exploration.travel.not_at_entrance")
    able_members(state)
    play = yield
    _come_out(play)


@rules.options(cmd.LeaveDungeon)
def leave_dungeon_options(state: State) -> Options:
    if state.world.country:
        yield Option("Go out into the open", cmd.LeaveDungeon())


def _come_out(play: Play) -> None:
    """A dungeon that has no hex of its own lets the party out where it last was."""
    state = play.state
    site = state.country.placement.dungeons.get(state.level[0])
    _swing_shut(play, None)
    recover(play, 0)
    put_at(play, site.at if site and state.country.is_dry(site.at) else state.trek.hex, anew=True)
    step_outdoors(play)


@rules.on(cmd.TravelToTown, ["exploring", "victory"])
def travel_to_town(state: State, command: cmd.TravelToTown) -> Rule:
    require(state.mode == "victory" or not state.world.country, "travel.map.use_road")
    require(state.mode == "victory" or state.cell == state.floor.level.entrance, "exploration.travel.not_at_entrance")
    if state.mode != "victory":
        able_members(state)
    play = yield
    go_home(play)


@rules.options(cmd.TravelToTown)
def travel_to_town_options(state: State) -> Options:
    yield Option("Go back to town", cmd.TravelToTown())


def go_home(play: Play, via: str | None = None) -> None:
    """No trigger sees an arrival that has a `via`."""
    state = play.state
    if state.in_town:
        # The adventure was won in town, so there is no journey, and no arrival for a trigger to see.
        step_into_town(play, state.journey.town_id if state.journey else None, via="stayed")
        come_home(play)
        return
    if not state.outdoors:
        _swing_shut(play, None)
    if country := state.world.country:
        hexes = hexes_between(state.trek.hex, country.town_hexes[country.placement.town])
        pass_until(play, state.clock + hexes * DAY // HEXES_A_DAY)
    else:
        _travel(play, state.level[0])
    step_into_town(play, via=via)
    end_trip(play)


@rules.on(cmd.EndExpedition, ["town"])
def end_expedition(state: State, command: cmd.EndExpedition) -> Rule:
    require(state.carried_in_cp is not None, "town.expedition.none_open")
    play = yield
    end_trip(play)


@rules.options(cmd.EndExpedition)
def end_expedition_options(state: State) -> Options:
    yield Option("End the trip, and earn its XP", cmd.EndExpedition())


def require_footing(state: State, key: LevelKey, cell: Cell) -> None:
    level = require(state.world.levels.get(key), "session.command.unknown_location", dungeon=key[0])
    require(level.holds(cell), "session.command.out_of_bounds")


@rules.on(cmd.PlaceParty, (*IN_PLAY, "game_over", "left"))
def place_party(state: State, command: cmd.PlaceParty) -> Rule:
    require(not state.encounter or command.ends_expedition, "session.command.encounter_in_progress")
    match command.location:
        case cmd.Location(_, str(dungeon_id), int(number), (x, y), facing) if facing:
            require_footing(state, (dungeon_id, number), (x, y))
            play = yield
            open_trip(play)
            if state.world.country:
                _put_at_the_site(play, dungeon_id)
            play.emit(ev.LocationEnteredEvent("dungeon", dungeon_id, dungeon_id, number, "placed"))
            play.emit(ev.PartyMovedEvent(x, y, facing, state.pace))
        case cmd.Location("wilderness"):
            land, at = require(state.world.country, "travel.map.none"), str(command.hex)
            require(land.holds(at) and land.is_dry(at), "travel.map.unknown_hex", hex=at)
            play = yield
            open_trip(play)
            put_at(play, at, anew=state.level != TOWN)
            step_outdoors(play)
        case _:
            if town_id := command.town_id or "":
                country = require(state.world.country, "travel.map.none")
                require(town_id in country.towns, "travel.map.unknown_town", town=town_id)
            play = yield
            if not state.encounter:
                put_in_town(play, town_id, ends_trip=command.ends_expedition is not False)
            elif ("home", town_id) not in state.held:
                play.emit(ev.ChangeHeldEvent("home", town_id))


def _put_at_the_site(play: Play, dungeon_id: str) -> None:
    """A dungeon that has none is entered from the party's hex, or from its last town if that is water."""
    country, journey = play.state.country, play.state.trek
    site = country.placement.dungeons.get(dungeon_id)
    hexes = (*([site.at] if site else ()), journey.hex, country.town_hexes[journey.town_id])
    put_at(play, next(filter(country.is_dry, hexes)))


@rules.options(cmd.PlaceParty)
def place_party_options(state: State) -> Options:
    yield Option("Put the party in town", cmd.PlaceParty(cmd.Location("town")))
    if state.encounter:
        yield Option("Send the party home when the encounter ends", cmd.PlaceParty(cmd.Location("town"), True))
    for each in state.world.country.setting.towns if state.world.country else ():
        yield Option(f"Put the party in {each.town.name}", cmd.PlaceParty(cmd.Location("town"), town_id=each.id))
    for dungeon_id, (level, cell) in state.world.entrances.items():
        entrance = cmd.Location("dungeon", *level, cell, "north")
        yield Option(f"Put the party at the entrance of {dungeon_name(state, dungeon_id)}", cmd.PlaceParty(entrance))


def _travel(play: Play, dungeon_id: str) -> None:
    turns = play.state.world.adventure.town.travel_turns.get(dungeon_id, 0)
    pass_until(play, boundary(play.state.clock, TURN, turns))


def _swing_shut(play: Play, cell: Cell | None) -> None:
    """Doors that the party opened, unless it stands by them or has wedged them."""
    here = play.state.here
    for edge in here.ajar:
        if not here.doors[edge].wedged and cell not in sides_of(edge):
            play.emit(ev.DoorSwungShutEvent(*edge))


def _change_level(play: Play, level: LevelKey, via: str, narrative: str | None = None) -> None:
    state = play.state
    if state.level != TOWN:
        _swing_shut(play, None)
    same_dungeon = level[0] == state.level[0]
    play.emit(ev.LocationEnteredEvent("level" if same_dungeon else "dungeon", level[0], *level, via, narrative))
    if not state.here.explored:
        describe_level(play, level)


def _cross(play: Play, transition: Slide, via: str, cost: int) -> None:
    state = play.state
    narrative = pass_gate(play, transition.requires)
    start = state.level, state.cell
    level, left = (transition.to_dungeon_id, transition.to_level_number), state.floor.areas.get(state.cell)
    if level != state.level:
        _change_level(play, level, via, narrative)
    else:
        if narrative:
            play.emit(ev.GatePassedEvent(narrative))
        if transition.side:
            _swing_shut(play, transition.to_position)
    if via != "trap":
        _find_the_way_back(play, transition.to_position, start)
    _arrive(play, transition.to_position, transition.to_facing, cost, left)


def _find_the_way_back(play: Play, cell: Cell, start: tuple[LevelKey, Cell]) -> None:
    """A hidden way is no secret to a party that has just come by it."""
    state = play.state
    for way in (state.floor.stairs.get(cell), *[state.floor.passages.get((cell, side)) for side in STEPS]):
        if way and way.hidden and landing(way) == start and way_ref(way) not in state.here.uncovered:
            play.emit(ev.HiddenSetEvent(*state.level, way_ref(way), True))


def _gets_out(play: Play, area: Area | None, to: Cell | Slide) -> bool:
    """Says whether the party can still take its step, after a trap that springs as it leaves a room."""
    state = play.state
    if not (area and area.trap and area.trap.trigger == "leave"):
        return True
    level, cell = landing(to) if isinstance(to, Slide) else (state.level, to)
    is_staying = level == state.level and state.floor.areas.get(cell) is area
    return is_staying or (risk_room_trap(play, area, "leave") and party_rate(state) > 0)


def _arrive(play: Play, cell: Cell, facing: Direction, cost: int, left: Area | None) -> None:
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


def end_flight(play: Play, flight: Flight) -> None:
    if play.state.mode != "exploring":
        return
    if flight.doorway:
        _run(play, [flight.doorway])
    elif flight.feet and (route := way_back(play.state, flight.feet)):
        _run(play, route)
    else:
        _back_out(play)


def _back_out(play: Play) -> None:
    state = play.state
    way = way_out(state)
    if not way:
        return
    if way.cell != state.cell:
        play.emit(ev.PartyMovedEvent(*way.cell, state.facing, state.pace))
    beyond = way.transition or (way.direction and step(way.cell, way.direction))
    if beyond and not _gets_out(play, state.floor.areas.get(state.cell), beyond):
        return
    if way.transition:
        _cross(play, way.transition, way.transition.kind, 0)
    elif way.direction:
        cell = step(way.cell, way.direction)
        _swing_shut(play, cell)
        _arrive(play, cell, way.direction, 0, state.floor.areas.get(state.cell))
    elif state.world.country:
        _come_out(play)
    else:
        go_home(play)


def _run(play: Play, route: Iterable[Direction]) -> None:
    """To the end of the route, unless something stops the party."""
    state, level = play.state, play.state.level
    for side in route:
        cell = step(state.cell, side)
        if not _gets_out(play, state.floor.areas.get(state.cell), cell):
            return
        _swing_shut(play, cell)
        _arrive(play, cell, side, 0, state.floor.areas.get(state.cell))
        if state.encounter or (state.level, state.cell) != (level, cell) or not party_rate(state):
            return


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
        _cross(play, way, "trap", 0)
