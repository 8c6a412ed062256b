"""Taking up a fallen comrade's gear."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods
from delvelog.domain.rules.creatures.figures import able_member, able_members, named_member
from delvelog.domain.rules.dungeon.haul import share_out
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.party.tally import withdraw_goods
from delvelog.domain.rules.play import AT_LEISURE, Option, Options, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules()


@rules.on(cmd.TakeFromBody, AT_LEISURE)
def take_from_body(state: State, command: cmd.TakeFromBody) -> Rule:
    """It was the party's already, so it earns no XP and sets off no trigger. What nobody can carry stays."""
    body = named_member(state, command.character_id)
    require(not body.current_hp, "party.body.not_dead", character=body.id)
    able = able_members(state)
    heirs = [able_member(state, command.recipient_id)] if command.recipient_id else able
    savings = body.banked.everything() if state.in_town else Goods()
    estate = require(body.inventory.everything() + savings, "party.body.nothing_left", character=body.id)
    taken = require(share_out(state, estate, heirs)[0], "party.body.no_room")
    play = yield
    if savings:
        withdraw_goods(play, body, savings)
    for heir_id, goods in taken.items():
        play.emit(ev.ItemsTakenEvent(body.id, heir_id, goods, "body"))
    if not state.in_town:
        pass_turns(play, 1)


@rules.options(cmd.TakeFromBody)
def take_from_body_options(state: State) -> Options:
    for body in state.party.values():
        if not body.current_hp:
            yield Option(f"Share out what {body.name} carried", cmd.TakeFromBody(body.id))
            for heir in state.living:
                yield Option(f"{heir.name}: take what {body.name} carried", cmd.TakeFromBody(body.id, heir.id))
