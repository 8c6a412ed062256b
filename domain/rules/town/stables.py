"""Buying animals, vehicles and boats."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.waterways import is_navigable
from delvelog.domain.base.hexes import HEADINGS
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.transport import TRANSPORT, VESSELS
from delvelog.domain.rules.creatures.figures import able_member
from delvelog.domain.rules.hooks import AboutPrice
from delvelog.domain.rules.party.payment import pay, price_gp
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.rules.town.shop import SHOP, require_service
from delvelog.domain.state import Member, State

rules = Rules("Mounts")


def transport_cost_gp(state: State, buyer: Member, kind: str) -> int:
    return price_gp(state, AboutPrice(buyer.id, "item", kind), TRANSPORT[kind].cost_gp)


@rules.on(cmd.BuyTransport, ["town"])
def buy_transport(state: State, command: cmd.BuyTransport) -> Rule:
    country, kind = require(state.world.country, "travel.map.none"), command.transport_id
    require_service(state, "outfitter")
    member, journey = able_member(state, command.character_id), state.trek
    require(kind in TRANSPORT, "travel.transport.unknown", kind=kind)
    if vessel := VESSELS.get(kind):
        floats = any(is_navigable(country, journey.hex, each, vessel) for each in HEADINGS)
        require(floats, "travel.boat.no_water", kind=kind)
    owned = sum(each.get(kind, 0) for each in (journey.train, *journey.moored.values()))
    require(owned + command.quantity <= cmd.MOST_OF_A_KIND, "travel.transport.too_many", limit=cmd.MOST_OF_A_KIND)
    cost_gp = transport_cost_gp(state, member, kind) * command.quantity
    require(member.inventory.purse.value_cp >= cost_gp * GP, "items.purchase.insufficient_funds", cost_gp=cost_gp)
    play = yield
    pay(play, member, cost_gp * GP, SHOP, "purchase")
    play.emit(ev.TransportBoughtEvent(kind, command.quantity, journey.hex if vessel else None))


@rules.member_options(cmd.BuyTransport)
def buy_transport_options(state: State, member: Member) -> Options:
    for kind, row in TRANSPORT.items() if state.world.country else ():
        yield Option(
            f"buy a {row.name} for {transport_cost_gp(state, member, kind):,} gp", cmd.BuyTransport(member.id, kind)
        )
