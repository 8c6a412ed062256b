"""A price in coins and items, which the party pays whole or not at all, in marching order; and a gate's tolls."""

from collections import Counter
from collections.abc import Iterable

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Price
from delvelog.domain.adventure.story import Gate
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.rules.party.payment import pay
from delvelog.domain.rules.party.tally import lose
from delvelog.domain.rules.places.gates import held_as, holder_of, payers, tolls_of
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


def pass_gate(play: Play, gate: Gate | None) -> str | None:
    """Pay its tolls, and return what its author says on success."""
    if not gate:
        return None
    for toll in tolls_of(gate):
        if found := holder_of(play.state, toll):
            payer, item_id = found
            if gems := tuple(each for each in payer.inventory.valuables if each.instance_id == item_id):
                lose(play, payer, Goods(valuables=gems), "taken")
            else:
                play.emit(ev.ItemConsumedEvent(payer.id, item_id))
    return gate.says.success or None


def settle(play: Play, bill: Bill, payee: str) -> None:
    for member_id, due in bill.items():
        pay(play, play.state.party[member_id], due.value_cp, payee, "price")
        if due.goods:
            lose(play, play.state.party[member_id], due.goods, "paid")
