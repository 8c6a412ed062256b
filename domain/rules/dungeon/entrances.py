"""Into a dungeon, out of it and home, by the party's own way or at the referee's word."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import Cell, LevelKey
from delvelog.domain.base.hexes import hexes_between
from delvelog.domain.content.terms import DAY, TURN
from delvelog.domain.rules.clock import boundary, pass_until
from delvelog.domain.rules.creatures.figures import able_members
from delvelog.domain.rules.dungeon.arrivals import arrive, change_level, swing_shut
from delvelog.domain.rules.dungeon.turns import recover
from delvelog.domain.rules.names import dungeon_name
from delvelog.domain.rules.party.experience import come_home
from delvelog.domain.rules.party.trips import end_trip, open_trip, put_in_town
from delvelog.domain.rules.places.bearings import entrances_here, put_at, step_into_town, step_outdoors
from delvelog.domain.rules.play import IN_PLAY, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import TOWN, State

rules = Rules()

# Of the way home after a victory, which is not played out.
HEXES_A_DAY = 3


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
    change_level(play, level, "entrance")
    arrive(play, cell, "north", 0, None)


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
    come_out(play)


@rules.options(cmd.LeaveDungeon)
def leave_dungeon_options(state: State) -> Options:
    if state.world.country:
        yield Option("Go out into the open", cmd.LeaveDungeon())


def come_out(play: Play) -> None:
    """A dungeon that has no hex of its own lets the party out where it last was."""
    state = play.state
    site = state.country.placement.dungeons.get(state.level[0])
    swing_shut(play, None)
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
        swing_shut(play, None)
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
