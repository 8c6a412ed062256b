"""A price in coins and items, which the party pays whole or not at all, in marching order."""

from collections import Counter
from collections.abc import Iterable

from delvelog.domain.adventure.document import Price
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.rules.party.payment import pay
from delvelog.domain.rules.party.tally import lose
from delvelog.domain.rules.places.gates import held_as, payers
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Member, State


class Due(Frozen):
    value_cp: int
    goods: Goods


# By member.
Bill = dict[str, Due]


def bill_for(state: State, price: Price, besides: Iterable[str] = ()) -> Bill | None:
    """None if the party can't pay it all, and one of each item `besides`."""
    owed_cp, owed = price.value_cp, Counter(besides)
    for item in price.items:
        owed[item.item_id] += item.quantity
    bill = {}
    for member in payers(state):
        value_cp = min(owed_cp, member.inventory.purse.value_cp)
        owed_cp -= value_cp
        if (goods := _put_up(state, member, owed)) or value_cp:
            bill[member.id] = Due(value_cp, goods)
    return None if owed_cp or owed.total() else bill


def _put_up(state: State, member: Member, owed: Counter[str]) -> Goods:
    """All that the member has of what is owed, which is then owed no more."""
    gems, goods = {each.instance_id: each for each in member.inventory.valuables}, Goods()
    for wanted in owed:
        for item_id in held_as(state, member, wanted):
            if count := min(owed[wanted], member.inventory.count(item_id) or 1):
                owed[wanted] -= count
                goods += Goods(valuables=(gems[item_id],)) if item_id in gems else Goods((Lot(item_id, count),))
    return goods


def settle(play: Play, bill: Bill, payee: str) -> None:
    for member_id, due in bill.items():
        pay(play, play.state.party[member_id], due.value_cp, payee, "price")
        if due.goods:
            lose(play, play.state.party[member_id], due.goods, "paid")
