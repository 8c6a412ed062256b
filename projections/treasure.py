"""A double-entry ledger of coins and valuables. Each posting moves value between two accounts."""

from collections import Counter

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP, Goods
from delvelog.domain.entry import Entry
from delvelog.projections.seats.filter import Told
from delvelog.projections.story import adventure_after

COINS = "coins"
MARKET, JOINED, LEFT, LOST = "town:market", "outside:joined", "outside:left", "outside:lost"


class Posting(Frozen, rename={"from_": "from"}):
    seq: int
    from_: str
    to: str
    # "coins", or a valuable's instance id.
    what: str
    value_cp: int
    why: str
    adventure_id: str = ""


class Provenance(Frozen):
    """One valuable, from where it was found to where it is."""

    instance_id: str
    kind: str
    name: str
    value_gp: int
    found_at: str
    found_seq: int
    holder: str
    sold_seq: int | None
    # The one in which it was found.
    adventure_id: str = ""


class Treasure(Frozen):
    postings: tuple[Posting, ...]
    balances_cp: dict[str, int]
    valuables: tuple[Provenance, ...]


class TreasureProjection:
    def __init__(self) -> None:
        self._seq, self._adventure_id = 0, ""
        self._postings: list[Posting] = []
        self._balances = Counter[str]()
        self._valuables: dict[str, Provenance] = {}

    def apply(self, entry: Entry | Told) -> None:
        self._seq = entry.seq
        for event in entry.events:
            match event:
                case ev.SessionStartedEvent() | ev.AdventureEvent():
                    self._adventure_id = adventure_after(event, self._adventure_id)
                case ev.MemberAddedEvent(member, sheet):
                    self._balances[member] += 0
                    self._move(JOINED, member, sheet.inventory.everything(), "joined")
                    self._move(JOINED, f"bank:{member}", sheet.banked.everything(), "joined")
                case ev.MemberRemovedEvent(member, why, goods):
                    self._move(member, LEFT, goods, why)
                case ev.ItemAcquiredEvent(member, goods, origin, place):
                    self._move(place, member, goods, origin)
                case ev.ItemsGivenEvent(giver, recipient, goods):
                    self._move(giver, recipient, goods, "gift")
                case ev.ItemsTakenEvent(owner, taker, goods, why):
                    self._move(owner, taker, goods, why)
                case ev.DepositedEvent(member, goods):
                    self._move(member, f"bank:{member}", goods, "deposit")
                case ev.WithdrawnEvent(member, goods):
                    self._move(f"bank:{member}", member, goods, "withdrawal")
                case ev.ItemsDroppedEvent(member, goods, place):
                    self._move(member, place, goods, "dropped")
                case ev.ItemsLostEvent(member, goods, why):
                    self._move(member, LOST, goods, why)
                case ev.ItemsLeftBehindEvent(goods, source, place) if source != place:
                    self._move(source, place, goods, "left_behind")
                case ev.CoinsPaidEvent(payer, amount_cp, payee, why):
                    self._post(payer, payee, COINS, amount_cp, why)
                case ev.TreasureSoldEvent(seller, valuables, gp_value):
                    self._move(seller, MARKET, Goods(valuables=valuables), "sale")
                    self._post(MARKET, seller, COINS, gp_value * GP, "sale")

    def _move(self, source: str, to: str, goods: Goods, why: str) -> None:
        if goods.coins.count:
            self._post(source, to, COINS, goods.coins.value_cp, why)
        for each in goods.valuables:
            self._post(source, to, each.instance_id, each.value_gp * GP, why)
            found = Provenance(
                each.instance_id, each.kind, each.name, each.value_gp, source, self._seq, to, None, self._adventure_id
            )
            known = self._valuables.get(each.instance_id, found)
            self._valuables[each.instance_id] = replace(known, holder=to, sold_seq=self._seq if to == MARKET else None)

    def _post(self, source: str, to: str, what: str, value_cp: int, why: str) -> None:
        self._postings.append(Posting(self._seq, source, to, what, value_cp, why, self._adventure_id))
        self._balances[source] -= value_cp
        self._balances[to] += value_cp

    def result(self) -> Treasure:
        return Treasure(tuple(self._postings), dict(self._balances), tuple(self._valuables.values()))
