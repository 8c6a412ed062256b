"""A double-entry ledger of coins and valuables. Each posting moves value between two accounts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.spoilers import public_ref
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP, Goods, Valuable
from delvelog.domain.state import State
from delvelog.projections.cursor import Cursor, Projection

COINS, BAGGAGE = "coins", "party:baggage"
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


class Transfer(Frozen):
    """Goods, or a payment in copper pieces, from one account to another."""

    source: str
    to: str
    what: Goods | int
    why: str


class _Booked(Frozen, array_like=True):
    """With no posting, a member's account is opened."""

    seq: int
    sent_seq: int
    to: str
    posting: Posting | None = None
    valuable: Valuable | None = None


def transfers(event: ev.Event) -> Iterator[Transfer]:
    match event:
        case ev.ItemAcquiredEvent(member, goods, origin, place):
            yield Transfer(place, member, goods, origin)
        case ev.DepositedEvent(member, goods):
            yield Transfer(member, f"bank:{member}", goods, "deposit")
        case ev.WithdrawnEvent(member, goods):
            yield Transfer(f"bank:{member}", member, goods, "withdrawal")
        case ev.BaggageLoadedEvent(member, goods):
            yield Transfer(member, BAGGAGE, goods, "loaded")
        case ev.BaggageUnloadedEvent(member, goods):
            yield Transfer(BAGGAGE, member, goods, "unloaded")
        case ev.BaggageLostEvent(goods):
            yield Transfer(BAGGAGE, LOST, goods, "lost")
        case ev.CoinsPaidEvent(payer, amount_cp, payee, why):
            yield Transfer(payer, payee, amount_cp, why)
        case ev.ItemsGivenEvent(giver, recipient, goods):
            yield Transfer(giver, recipient, goods, "gift")
        case ev.ItemsTakenEvent(owner, taker, goods, why):
            yield Transfer(owner, taker, goods, why)
        case ev.ItemsDroppedEvent(member, goods, place):
            yield Transfer(member, place, goods, "dropped")
        case ev.ItemsLostEvent(member, goods, why):
            yield Transfer(member, LOST, goods, why)
        case ev.ItemsLeftBehindEvent(goods, source, place) if source != place:
            yield Transfer(source, place, goods, "left_behind")
        case ev.TreasureSoldEvent(seller, valuables, gp_value):
            yield Transfer(seller, MARKET, Goods(valuables=valuables), "sale")
            yield Transfer(MARKET, seller, gp_value * GP, "sale")
        case ev.MemberAddedEvent(member, sheet):
            yield Transfer(JOINED, member, sheet.inventory.everything(), "joined")
            yield Transfer(JOINED, f"bank:{member}", sheet.banked.everything(), "joined")
        case ev.MemberRemovedEvent(member, why, goods):
            yield Transfer(member, LEFT, goods, why)


class TreasureProjection(Projection[_Booked, Treasure]):
    handles = (
        *(ev.ItemAcquiredEvent, ev.DepositedEvent, ev.WithdrawnEvent, ev.CoinsPaidEvent, ev.ItemsGivenEvent),
        *(ev.ItemsTakenEvent, ev.ItemsDroppedEvent, ev.ItemsLostEvent, ev.ItemsLeftBehindEvent),
        *(ev.TreasureSoldEvent, ev.MemberAddedEvent, ev.MemberRemovedEvent),
        *(ev.BaggageLoadedEvent, ev.BaggageUnloadedEvent, ev.BaggageLostEvent),
    )
    note_type = _Booked

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        if type(event) is ev.MemberAddedEvent:
            self.notes.append(_Booked(cursor.entry.seq, cursor.sent.seq, event.character_id))
        for transfer in transfers(event):
            if isinstance(what := transfer.what, int):
                self._book(cursor, transfer, what)
                continue
            if coins_cp := what.coins.value_cp:
                self._book(cursor, transfer, coins_cp)
            for each in what.valuables:
                self._book(cursor, transfer, each.value_gp * GP, each)

    def _book(self, cursor: Cursor, transfer: Transfer, value_cp: int, valuable: Valuable | None = None) -> None:
        seq, what = cursor.entry.seq, valuable.instance_id if valuable else COINS
        posting = Posting(seq, transfer.source, transfer.to, what, value_cp, transfer.why, cursor.state.adventure_id)
        self.notes.append(_Booked(seq, cursor.sent.seq, transfer.to, posting, valuable))

    def result(self, notes: Sequence[_Booked], state: State, for_players: bool) -> Treasure:
        postings: list[Posting] = []
        balances = defaultdict[str, int](int)
        first: dict[str, tuple[Valuable, Posting]] = {}
        last: dict[str, Posting] = {}
        for note in notes:
            if not (posting := note.posting):
                balances[note.to] += 0
                continue
            if for_players:
                posting = replace(posting, seq=note.sent_seq, from_=public_ref(posting.from_))
            postings.append(posting)
            balances[posting.from_] -= posting.value_cp
            balances[posting.to] += posting.value_cp
            if note.valuable:
                first.setdefault(posting.what, (note.valuable, posting))
                last[posting.what] = posting
        valuables = [_provenance(*first[each], last[each]) for each in first]
        return Treasure(tuple(postings), dict(balances), tuple(valuables))


def _provenance(it: Valuable, found: Posting, last: Posting) -> Provenance:
    sold_seq = last.seq if last.to == MARKET else None
    return Provenance(
        it.instance_id, it.kind, it.name, it.value_gp, found.from_, found.seq, last.to, sold_seq, found.adventure_id
    )
