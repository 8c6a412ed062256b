"""What a member may spend a round on besides fighting: hiding, changing arms, waking a friend, and the like."""

from functools import partial

from delvelog.domain import events as ev
from delvelog.domain.content.declaration import BattleDeclaration
from delvelog.domain.content.goods import Coins
from delvelog.domain.rules.combat.actions import Action, Phase
from delvelog.domain.rules.creatures.effects import is_magical_sleep, release
from delvelog.domain.rules.creatures.figures import (
    able_member,
    can_act,
    fit_member,
    gear,
    has,
    is_able,
    is_flesh,
    is_mobile,
    named_member,
)
from delvelog.domain.rules.creatures.sides import front_rank, out_of_hand
from delvelog.domain.rules.creatures.stealth import go_unnoticed, skill_odds
from delvelog.domain.rules.items.magic_items import require_unstuck, stuck
from delvelog.domain.rules.party.gear import carried, check_readying, equip, give
from delvelog.domain.rules.play import Play, Refusal, require
from delvelog.domain.state import Member, State


def check_hiding(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    chance, sides = require(skill_odds(state, member, "hide"), "battle.declaration.hide_not_a_thief")
    fit_member(state, member.id)
    require(member not in front_rank(state), "battle.declaration.hide_in_front_rank")
    return Action(member, Phase.PARTING, partial(go_unnoticed, member=member, skill="hide", chance=chance, sides=sides))


def check_handing_over(state: State, giver: Member, declaration: BattleDeclaration) -> Action:
    require(len(declaration.targets) == 1, "battle.declaration.target_count")
    recipient, item_id = able_member(state, declaration.targets[0]), declaration.item_id or ""
    require(recipient is not giver, "exploration.give.same_member")
    for each in (giver, recipient):
        require(not has(each, "swallowed"), "magic.cast.target_swallowed", target=each.id)
    goods = carried(state, giver, [item_id], Coins())
    require_unstuck(state, giver, [item_id])
    require(item_id not in out_of_hand(state, giver), "battle.declaration.weapon_thrown", item=item_id)

    def hand_over(play: Play) -> None:
        intact = all(giver.inventory.count(lot.item_id) >= lot.quantity for lot in goods.items)
        if intact and is_able(recipient) and item_id not in stuck(play.state, giver):
            give(play, giver, recipient, goods)
        else:
            play.emit(ev.ActionLostEvent(giver.id, item_id))

    return Action(giver, Phase.MAGIC, hand_over)


def sleeper_named(state: State, member_id: str) -> Member:
    sleeper = named_member(state, member_id)
    sleeps = [each for each in sleeper.effects if each.condition == "asleep"]
    is_spellbound = sleeps and is_flesh(sleeper) and all(map(is_magical_sleep, sleeps))
    require(is_spellbound, "exploration.wake.not_asleep", character=member_id)
    return sleeper


def check_waking(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    require(len(declaration.targets) == 1, "battle.declaration.target_count")
    sleeper = sleeper_named(state, declaration.targets[0])

    def wake(play: Play) -> None:
        release(play, sleeper, is_magical_sleep)

    return Action(member, Phase.MAGIC, wake)


def check_changing_arms(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    item_id = declaration.item_id or ""
    enchantment = state.enchantments.get(item_id) if item_id in member.inventory.pack else None
    if not (enchantment and gear(state, item_id)) or enchantment.identified:  # or a check would tell what it is
        check_readying(state, member, item_id)

    def ready(play: Play) -> None:
        try:  # its arms may have rusted or been destroyed earlier in the round
            fitting = check_readying(play.state, member, item_id)
        except Refusal:
            play.emit(ev.ActionLostEvent(member.id, item_id))
        else:
            equip(play, member, fitting)

    return Action(member, Phase.MAGIC, ready)


def check_trading_places(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    other = named_member(state, str(declaration.replacement_id))
    require(other is not member and can_act(other) and is_mobile(other), "battle.declaration.replacement_unavailable")

    def trade(play: Play) -> None:
        if is_mobile(member) and is_mobile(other):
            swap = {member.id: other.id, other.id: member.id}
            play.emit(ev.PartyReorderedEvent(tuple(swap.get(each, each) for each in play.state.party)))

    return Action(member, Phase.PARTING, trade)
