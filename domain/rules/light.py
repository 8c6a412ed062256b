"""Torches, lanterns and burning oil."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.catalog.equipment import equipment
from delvelog.domain.goods import Goods, Lot
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.creatures import able_member, class_of, trait
from delvelog.domain.rules.effects import attach, attach_to_place, release
from delvelog.domain.rules.play import AT_LEISURE, Play, Rule, require, rule
from delvelog.domain.sheets import Effect
from delvelog.domain.state import TOWN, Member, State
from delvelog.domain.values import TURN

OIL = "oil_flask"
FLAME = Effect("light", traits={"light": 30, "flame": 1})
BURNING_POOL = Effect("burning_oil", damage="1d8", harms_as=("fire",))


def party_trait(state: State, name: str) -> bool:
    return any(name in effect.traits for member in state.party.values() for effect in member.effects)


def shines(state: State, name: str) -> bool:
    """Whether a member bears that light or darkness, or it lies on the party's cell."""
    lying = state.cell_effects.get(state.place("cell"), ()) if state.cell_effects else ()
    return party_trait(state, name) or any(name in effect.traits for effect in lying)


def is_lit(state: State) -> bool:
    return shines(state, "light") and not shines(state, "darkness")


def has_infravision(member: Member) -> bool:
    return "infravision" in class_of(member).traits or trait(member, "infravision") > 0


def require_light(state: State, or_infravision_of: Member | None = None) -> None:
    require(
        is_lit(state) or (or_infravision_of and has_infravision(or_infravision_of) and not shines(state, "blackness")),
        "exploration.action.requires_light",
    )


def can_kindle(state: State, member: Member) -> bool:
    return party_trait(state, "flame") or member.inventory.count("tinder_box") > 0


@rule(cmd.LightSource, AT_LEISURE)
def light_source(state: State, command: cmd.LightSource) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    lamp = equipment().get(item_id)
    lamp = require(
        lamp if lamp and (lamp.burn_turns or item_id == OIL) else None, "exploration.light.not_a_source", item=item_id
    )
    if item_id == OIL:
        pile = Goods() if state.level == TOWN else state.here.piles.get(state.cell, Goods())
        require(any(lot.item_id == OIL for lot in pile.items), "exploration.item.not_carried", item=OIL)
    else:
        for needed in (item_id, lamp.fuel or item_id):
            require(member.inventory.count(needed), "exploration.item.not_carried", item=needed)
    require(can_kindle(state, member), "exploration.light.no_flame")
    play = yield
    if not party_trait(state, "flame") and play.die("tinder", 6) > 2:
        play.emit(ev.LightFailedEvent(member.id))
    else:
        if item_id == OIL:
            _burn_pool(play)
        else:
            play.emit(ev.ItemConsumedEvent(member.id, lamp.fuel or item_id))
            attach(play, member, FLAME, lamp.burn_turns * TURN)
        play.emit(ev.LightLitEvent(member.id, item_id))
    pass_round(play)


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


@rule(cmd.ExtinguishSource, AT_LEISURE)
def extinguish_source(state: State, command: cmd.ExtinguishSource) -> Rule:
    member = able_member(state, command.character_id)
    require(trait(member, "flame"), "exploration.light.not_burning", character=member.id)
    play = yield
    release(play, member, lambda effect: "flame" in effect.traits)
