"""Paying from a purse, and making change."""

from msgspec.structs import asdict

from delvelog.domain import events as ev
from delvelog.domain.content.goods import WORTH_CP, Coins
from delvelog.domain.rules.hooks import AboutPrice, reckoned
from delvelog.domain.rules.party.tally import new_valuables, write_off_losses
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Member, State


def price_gp(state: State, about: AboutPrice, usual_gp: int) -> int:
    return max(0, reckoned(state, "price", about, usual_gp))


def pay(play: Play, payer: Member, amount_cp: int, payee: str, why: str) -> None:
    if amount_cp:
        play.emit(ev.CoinsPaidEvent(payer.id, amount_cp, payee, why, after_paying(payer.inventory.purse, amount_cp)))
        if new_valuables(play.state):  # otherwise it comes off the trip's treasure, as in osrlib, until the next find
            write_off_losses(play)


def after_paying(purse: Coins, owed: int) -> Coins:
    """The smallest coins go first, and change comes in the fewest."""
    coins = asdict(purse)
    for coin, worth in reversed(WORTH_CP.items()):
        spent = min(coins[coin], max(0, -(-owed // worth)))
        coins[coin] -= spent
        owed -= spent * worth
    return Coins(**coins) + fewest_coins(-owed)


def fewest_coins(value_cp: int) -> Coins:
    coins = {}
    for coin, worth in WORTH_CP.items():
        coins[coin], value_cp = divmod(value_cp, worth)
    return Coins(**coins)
