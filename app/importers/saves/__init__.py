"""Bringing a game over from an osrlib save."""

from delvelog.importers.documents import document_at, label_of
from delvelog.importers.saves.steps import import_steps
from delvelog.stores.log.chain import HASH, Page
from delvelog.stores.log.entries import Clock, Sender, page_for, timestamp


def imported_page(
    source: object, name: str, seed: int | None, campaign_id: str | None, clock: Clock, sender: Sender
) -> Page:
    """Entries 0 and 1."""
    start, state = import_steps(document_at(source), name, seed, campaign_id, label_of(source, "the save"))
    now = timestamp(clock)
    first = page_for([start], 0, b"", now, sender, stamped=True)
    second = page_for([state], 1, first.lines[0][HASH], now, sender, stamped=False)
    return Page(first.lines + second.lines, first.entries + second.entries)
