"""Changing coins, and leaving things safe in town. Nothing in the bank weighs, opens a gate or earns XP."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import WORTH_CP, Coins
from delvelog.domain.rules.creatures.figures import able_member
from delvelog.domain.rules.items.magic_items import require_unstuck
from delvelog.domain.rules.names import belongings
from delvelog.domain.rules.party.gear import carried
from delvelog.domain.rules.party.payment import fewest_coins
from delvelog.domain.rules.party.tally import count_as_carried_in, withdraw_goods
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.rules.town.shop import require_service
from delvelog.domain.state import Member, State

rules = Rules("Wealth")


@rules.on(cmd.Deposit, ["town"])
def deposit(state: State, command: cmd.Deposit) -> Rule:
    member = able_member(state, command.character_id)
    goods = require(carried(state, member, command.item_ids, command.coins), "town.bank.nothing_named")
    require_unstuck(state, member, command.item_ids)
    play = yield
    play.emit(ev.DepositedEvent(member.id, goods))
    count_as_carried_in(play, -goods.value_cp)


@rules.member_options(cmd.Deposit, party_only=True)
def deposit_options(state: State, member: Member) -> Options:
    return _transfers(state, member, "deposit", cmd.Deposit)


@rules.on(cmd.Withdraw, ["town"])
def withdraw(state: State, command: cmd.Withdraw) -> Rule:
    member = able_member(state, command.character_id)
    goods = require(carried(state, _account(member), command.item_ids, command.coins), "town.bank.nothing_named")
    play = yield
    withdraw_goods(play, member, goods)


@rules.member_options(cmd.Withdraw, party_only=True)
def withdraw_options(state: State, member: Member) -> Options:
    return _transfers(state, _account(member), "withdraw", cmd.Withdraw)


@rules.on(cmd.ExchangeCoins, ["town"])
def exchange_coins(state: State, command: cmd.ExchangeCoins) -> Rule:
    require_service(state, "money_changer")
    member, value_cp = able_member(state, command.character_id), command.coins.value_cp
    require(carried(state, member, (), command.coins), "town.bank.nothing_named")
    received = fewest_coins(value_cp)
    if command.into != "fewest":
        count, over = divmod(value_cp, WORTH_CP[command.into])
        require(not over, "town.exchange.inexact", remainder_cp=over)
        received = Coins(**{command.into: count})
    require(member.inventory.purse.count - command.coins.count + received.count <= 10**9, "town.exchange.too_many")
    play = yield
    play.emit(ev.CoinsExchangedEvent(member.id, command.coins, received))


@rules.member_options(cmd.ExchangeCoins, party_only=True)
def exchange_coins_options(state: State, member: Member) -> Options:
    if (purse := member.inventory.purse) != fewest_coins(purse.value_cp):
        yield Option("change all coins into the fewest", cmd.ExchangeCoins(member.id, purse))


def _account(member: Member) -> Member:
    """The member as if it carried what it has banked."""
    return replace(member, inventory=member.banked)


def _transfers(state: State, owner: Member, verb: str, kind: type[cmd.BankCommand]) -> Options:
    purse = owner.inventory.purse
    if purse.count:
        yield Option(f"{verb} all coins", kind(owner.id, purse))
    if purse.gp > 100:
        yield Option(f"{verb} 100 gp", kind(owner.id, Coins(gp=100)))
    for item_id, name in belongings(state, owner).items():
        yield Option(f"{verb} {name}", kind(owner.id, item_ids=(item_id,)))
