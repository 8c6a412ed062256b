"""Keeping a party fit to go on: light, rest, loads and marching order."""

from msgspec.structs import asdict

from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import GP, Coins
from delvelog.domain.content.terms import TURN
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.sheets import MemberView
from delvelog.projections.views.surroundings import Surroundings
from delvelog.replay.bot import kit, roster
from delvelog.replay.bot.memory import Ideas, Trip

LADEN = 1_300
POCKET_MONEY = 400
LONGEST_WAIT = 30


def form_up(view: PlayerView) -> Ideas:
    for member in roster.able(view):
        yield from kit.equip(member)
    order = sorted(
        view.party, key=lambda each: (roster.is_lost(each), 2 * each.current_hp < each.max_hp, each.armour_class or 0)
    )
    if any(wanted is not now for wanted, now in zip(order, view.party, strict=True)):
        yield cmd.ReorderParty(tuple(member.id for member in order))


def keep_a_light(view: PlayerView, around: Surroundings) -> Ideas:
    """The next is lit from the last, since tinder is slow."""
    burns_until = max([member.light_until or 0 for member in view.party])
    if burns_until - view.clock_rounds > TURN or (around.lit and not burns_until):
        return
    for member in roster.able(view):
        if burns_until or roster.count(member, "tinder_box"):
            if roster.count(member, "lantern") and roster.count(member, "oil_flask"):
                yield cmd.LightSource(member.id, "lantern")
            if roster.count(member, "torch"):
                yield cmd.LightSource(member.id, "torch")


def recover(trip: Trip, living: list[MemberView]) -> Ideas:
    held_up = any(not member.movement_rate for member in living)
    if any(each.fatigued or "exhausted" in each.conditions for each in living) or held_up:
        if trip.turns_waited < LONGEST_WAIT:
            trip.turns_waited += 1
            yield cmd.Rest("turn")
    else:
        trip.turns_waited = 0


def lighten(trip: Trip, view: PlayerView) -> Ideas:
    """Copper is left where it lies, and so is what would stop its bearer from walking."""
    for member in roster.living(view):
        purse = member.inventory.purse
        if purse.cp > POCKET_MONEY:
            yield cmd.DropItems(member.id, coins=Coins(cp=purse.cp))
        if purse.count > POCKET_MONEY and not member.movement_rate and member.load > LADEN:
            trip.homeward = True
            yield cmd.DropItems(member.id, coins=all_but(purse, POCKET_MONEY))


def strip_the_fallen(view: PlayerView) -> Ideas:
    for member in view.party:
        if "dead" in member.conditions and roster.wealth_cp([member]):
            yield cmd.TakeFromBody(member.id)


def all_but(purse: Coins, room: int) -> Coins:
    """All the coins but the best few."""
    left = {}
    for coin, count in asdict(purse).items():
        left[coin] = max(0, count - room)
        room = max(0, room - count)
    return Coins(**left)


def is_laden(living: list[MemberView]) -> bool:
    return sum([member.load for member in living]) > LADEN * len(living)


def has_had_enough(trip: Trip, view: PlayerView, living: list[MemberView]) -> bool:
    gained_cp = roster.wealth_cp(view.party) - trip.wealth_cp
    return (
        len(living) < trip.strength
        or roster.health(living) < min(0.6, trip.health)
        or (trip.torches > 0 and not any(roster.count(member, "torch") for member in living))
        or (gained_cp > 0 and is_laden(living))
        or gained_cp > 100 * GP * sum(member.level for member in living)
    )
