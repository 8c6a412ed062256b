"""Torches, lanterns and burning oil."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import TURN
from delvelog.domain.rules.creatures.effects import attach, attach_to_place, release
from delvelog.domain.rules.creatures.figures import able_member, is_able, trait
from delvelog.domain.rules.creatures.sight import can_kindle, party_trait
from delvelog.domain.rules.dungeon.turns import spend_round
from delvelog.domain.rules.names import piece_name
from delvelog.domain.rules.party.gear import not_carried
from delvelog.domain.rules.play import AT_LEISURE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import TOWN, Member, State

rules = Rules()


OIL = "oil_flask"
FLAME = Effect("light", traits={"light": 30, "flame": 1})
TORCH_FLAME = Effect("light", traits=FLAME.traits | {"torch": 1})
BURNING_POOL = Effect("burning_oil", damage="1d8", harms_as=("fire",))


@rules.on(cmd.LightSource, AT_LEISURE)
def light_source(state: State, command: cmd.LightSource) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    lamp = state.catalog.equipment.get(item_id)
    lamp = require(
        lamp if lamp and (lamp.burn_turns or item_id == OIL) else None, "exploration.light.not_a_source", item=item_id
    )
    if item_id == OIL:
        pile = Goods() if state.level == TOWN else state.here.piles.get(state.cell, Goods())
        if all(lot.item_id != OIL for lot in pile.items):
            raise not_carried(OIL, "not_poured")
    else:
        for needed in (item_id, lamp.fuel or item_id):
            require(member.inventory.count(needed), "exploration.item.not_carried", item=needed)
    require(can_kindle(state, member), "exploration.light.no_flame")
    play = yield
    for strike in range(1, TURN + 1):
        if party_trait(state, "flame") or play.die("tinder", 6) <= 2:
            break
        play.emit(ev.LightFailedEvent(member.id))
        spend_round(play)
        if not command.until_lit or strike == TURN or state.encounter or not is_able(member):
            return
    if item_id == OIL:
        _burn_pool(play)
    else:
        play.emit(ev.ItemConsumedEvent(member.id, lamp.fuel or item_id))
        attach(play, member, FLAME if lamp.fuel else TORCH_FLAME, lamp.burn_turns * TURN)
    play.emit(ev.LightLitEvent(member.id, item_id))
    spend_round(play)


@rules.member_options(cmd.LightSource)
def light_source_options(state: State, member: Member) -> Options:
    for item_id in dict.fromkeys((*member.inventory.pack, *member.inventory.in_slot("wielded"))):
        lamp = state.catalog.equipment.get(item_id)
        if lamp and lamp.burn_turns and item_id != OIL:
            yield Option(f"light {piece_name(lamp)}", cmd.LightSource(member.id, item_id))
    if state.level != TOWN and state.cell in state.here.piles:
        yield Option("set light to the oil on the floor", cmd.LightSource(member.id, OIL))


def _burn_pool(play: Play) -> None:
    state = play.state
    pile, place = state.here.piles[state.cell], state.place("pile")
    items = list(pile.items)
    flasks = items.pop([lot.item_id for lot in items].index(OIL)).quantity
    rest = replace(pile, items=(*items, Lot(OIL, flasks - 1)) if flasks > 1 else tuple(items))
    play.emit(ev.PileGatheredEvent())
    if rest:
        play.emit(ev.ItemsLeftBehindEvent(rest, place, place))
    attach_to_place(play, state.place("cell"), BURNING_POOL, TURN)


@rules.on(cmd.ExtinguishSource, AT_LEISURE)
def extinguish_source(state: State, command: cmd.ExtinguishSource) -> Rule:
    member = able_member(state, command.character_id)
    require(trait(member, "flame"), "exploration.light.not_burning", character=member.id)
    play = yield
    release(play, member, lambda effect: "flame" in effect.traits)


@rules.member_options(cmd.ExtinguishSource)
def extinguish_source_options(state: State, member: Member) -> Options:
    yield Option("put out the light", cmd.ExtinguishSource(member.id))
