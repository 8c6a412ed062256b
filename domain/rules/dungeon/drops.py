"""Leaving things behind."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.combat.encounter import close_round
from delvelog.domain.rules.combat.pursuit import run_a_round
from delvelog.domain.rules.creatures.figures import able_member
from delvelog.domain.rules.items.magic_items import require_unstuck
from delvelog.domain.rules.names import belongings
from delvelog.domain.rules.party.gear import carried
from delvelog.domain.rules.party.tally import lose, set_down
from delvelog.domain.rules.play import Option, Options, Rule, Rules
from delvelog.domain.state import TOWN, Member, State

rules = Rules("Evasion and Pursuit")


@rules.on(cmd.DropItems, ["traveling", "exploring", "encounter"])
def drop_items(state: State, command: cmd.DropItems) -> Rule:
    member = able_member(state, command.character_id)
    goods = carried(state, member, command.item_ids, command.coins)
    require_unstuck(state, member, command.item_ids)
    play = yield
    if state.encounter and state.encounter.chase is not None:
        lose(play, member, goods, "bait")
        run_a_round(play, goods)
        return
    if state.outdoors:
        lose(play, member, goods, "abandoned")
    elif state.level == TOWN:  # it has no floor to leave them on
        play.emit(ev.ItemsLostEvent(member.id, goods, "bait"))
    else:
        set_down(play, goods)
        play.emit(ev.ItemsDroppedEvent(member.id, goods, state.place("pile")))
    if state.encounter:
        close_round(play)


@rules.member_options(cmd.DropItems, party_only=True)
def drop_items_options(state: State, member: Member) -> Options:
    for item_id, name in belongings(state, member).items():
        yield Option(f"drop {name}", cmd.DropItems(member.id, (item_id,)))
    if member.inventory.purse.count:
        yield Option("drop all coins", cmd.DropItems(member.id, coins=member.inventory.purse))
