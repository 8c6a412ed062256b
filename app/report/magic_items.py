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
        # Each entry from which an item went by a new name, with its id and that name.
        self.namings: list[tuple[int, str, str]] = []
        self._names: dict[str, str] = {}

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        match event:
            case ev.ItemIdentifiedEvent(item_id) if item_id in self._names:
                self._name(cursor, item_id)
            case ev.ItemConsumedEvent(member_id, item_id) if item_id in self._names:
                if (member := cursor.state.party.get(member_id)) and not member.inventory.count(item_id):
                    self._book(cursor, Transfer(member_id, "outside:used", Goods((Lot(item_id),)), "used"))
            case _:
                for transfer in transfers(event):
                    self._book(cursor, transfer)

    def _book(self, cursor: Cursor, moved: Transfer) -> None:
        source = public_ref(moved.source) if cursor.for_players else moved.source
        for lot in moved.what.items if isinstance(moved.what, Goods) else ():
            if lot.item_id in cursor.state.enchantments:
                self._name(cursor, lot.item_id)
                self.postings.append(Posting(_seq(cursor), source, moved.to, lot.item_id, 0, moved.why))

    def _name(self, cursor: Cursor, item_id: str) -> None:
        if (name := cursor.item(item_id)) != self._names.get(item_id):
            self._names[item_id] = name
            self.namings.append((_seq(cursor), item_id, name))


def _seq(cursor: Cursor) -> int:
    return cursor.sent.seq if cursor.for_players else cursor.entry.seq
