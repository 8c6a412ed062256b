"""Where each magic item went. The page lists these among the ledger's postings, though they have no price."""

from delvelog.domain import events as ev
from delvelog.domain.adventure.spoilers import public_ref
from delvelog.domain.content.goods import Goods, Lot
from delvelog.projections.cursor import Cursor, Reader
from delvelog.projections.treasure import Posting, Transfer, TreasureProjection, transfers


class MagicItems(Reader):
    handles = (*TreasureProjection.handles, ev.ItemConsumedEvent, ev.ItemIdentifiedEvent)

    def __init__(self) -> None:
        self.postings: list[Posting] = []
        # By id, as they were last known.
        self.names: dict[str, str] = {}

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        match event:
            case ev.ItemIdentifiedEvent(item_id) if item_id in self.names:
                self.names[item_id] = cursor.item(item_id)
            case ev.ItemConsumedEvent(member_id, item_id) if item_id in self.names:
                if (member := cursor.state.party.get(member_id)) and not member.inventory.count(item_id):
                    self._book(cursor, Transfer(member_id, "outside:used", Goods((Lot(item_id),)), "used"))
            case _:
                for transfer in transfers(event):
                    self._book(cursor, transfer)

    def _book(self, cursor: Cursor, moved: Transfer) -> None:
        seq, source = (
            (cursor.sent.seq, public_ref(moved.source)) if cursor.for_players else (cursor.entry.seq, moved.source)
        )
        for lot in moved.what.items if isinstance(moved.what, Goods) else ():
            if lot.item_id in cursor.state.enchantments:
                self.names[lot.item_id] = cursor.item(lot.item_id)
                self.postings.append(Posting(seq, source, moved.to, lot.item_id, 0, moved.why))
