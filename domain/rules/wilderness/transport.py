"""Boarding boats, giving up transport, and the baggage that it carries."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.rows.transport import TRANSPORT, VESSELS
from delvelog.domain.rules.creatures.encumbrance import weight
from delvelog.domain.rules.creatures.figures import able_member, able_members
from delvelog.domain.rules.creatures.haulage import baggage_limit, baggage_weight, fits_aboard
from delvelog.domain.rules.items.magic_items import require_unstuck
from delvelog.domain.rules.names import belongings
from delvelog.domain.rules.party.gear import carried
from delvelog.domain.rules.places.bearings import go_ashore
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.rules.wilderness.watches import ask_ruling
from delvelog.domain.state import Member, State

rules = Rules("Water Vessels")


def _boats_here(state: State) -> dict[str, int]:
    return state.trek.moored.get(state.trek.hex, {})


@rules.on(cmd.Embark, ["traveling"])
def embark(state: State, command: cmd.Embark) -> Rule:
    hands, kind = len(able_members(state)), command.transport_id
    require(not state.trek.afloat, "travel.boat.afloat")
    count = require(_boats_here(state).get(kind), "travel.transport.none_here", kind=kind)
    require(fits_aboard(state, kind, count), "travel.load.too_heavy")
    play = yield
    play.emit(ev.EmbarkedEvent(kind, count))
    if (crew := VESSELS[kind].crew * count) > hands:
        ask_ruling(play, kind, f"it takes a crew of {crew}, who must be found and paid")


@rules.options(cmd.Embark)
def embark_options(state: State) -> Options:
    for kind in _boats_here(state):
        yield Option(f"Go aboard the {TRANSPORT[kind].name}", cmd.Embark(kind))


@rules.on(cmd.Disembark, ["traveling"])
def disembark(state: State, command: cmd.Disembark) -> Rule:
    able_members(state)
    require(state.trek.afloat, "travel.boat.not_afloat")
    require(state.country.is_dry(state.trek.hex), "travel.boat.no_shore")
    play = yield
    go_ashore(play)


@rules.options(cmd.Disembark)
def disembark_options(state: State) -> Options:
    yield Option("Go ashore", cmd.Disembark())


@rules.on(cmd.AbandonTransport, ["town", "traveling"])
def abandon_transport(state: State, command: cmd.AbandonTransport) -> Rule:
    """The baggage stays with the party, which must then take it up or drop it."""
    require(state.world.country, "travel.map.none")
    able_members(state)
    kind = command.transport_id
    owned = (state.trek.train | _boats_here(state)).get(kind, 0)
    require(command.quantity <= owned, "travel.transport.none_here", kind=kind)
    play = yield
    play.emit(ev.TransportLostEvent(kind, command.quantity, state.trek.hex if kind in VESSELS else None))


@rules.options(cmd.AbandonTransport)
def abandon_transport_options(state: State) -> Options:
    for kind in state.trek.train | _boats_here(state) if state.world.country else ():
        yield Option(f"Give up a {TRANSPORT[kind].name}", cmd.AbandonTransport(kind))


@rules.on(cmd.LoadBaggage, ["town", "traveling"])
def load_baggage(state: State, command: cmd.LoadBaggage) -> Rule:
    require(state.world.country, "travel.map.none")
    member = able_member(state, command.character_id)
    goods = require(carried(state, member, command.item_ids, command.coins), "travel.baggage.nothing_named")
    require_unstuck(state, member, command.item_ids)
    limit = baggage_limit(state)
    require(limit and baggage_weight(state) + weight(state, goods) <= limit, "travel.baggage.no_room")
    play = yield
    play.emit(ev.BaggageLoadedEvent(member.id, goods))


@rules.member_options(cmd.LoadBaggage)
def load_baggage_options(state: State, member: Member) -> Options:
    if state.world.country and (state.trek.train or state.trek.afloat or _boats_here(state)):
        yield from _transfers(state, member, "load", cmd.LoadBaggage)


@rules.on(cmd.UnloadBaggage, ["town", "traveling"])
def unload_baggage(state: State, command: cmd.UnloadBaggage) -> Rule:
    member = able_member(state, command.character_id)
    porter = replace(member, inventory=state.baggage)
    goods = require(carried(state, porter, command.item_ids, command.coins), "travel.baggage.nothing_named")
    play = yield
    play.emit(ev.BaggageUnloadedEvent(member.id, goods))


@rules.member_options(cmd.UnloadBaggage)
def unload_baggage_options(state: State, member: Member) -> Options:
    if state.journey:
        yield from _transfers(state, replace(member, inventory=state.baggage), "unload", cmd.UnloadBaggage)


def _transfers(state: State, holder: Member, verb: str, kind: type[cmd.LoadBaggage | cmd.UnloadBaggage]) -> Options:
    for item_id, name in belongings(state, holder).items():
        yield Option(f"{verb} {name}", kind(holder.id, (item_id,)))
    if holder.inventory.purse.count:
        yield Option(f"{verb} all coins", kind(holder.id, coins=holder.inventory.purse))
