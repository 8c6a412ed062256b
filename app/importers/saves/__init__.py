"""Bringing a game over from an osrlib save."""

from typing import cast

from msgspec.structs import replace

from delvelog.domain.base.documents import as_json
from delvelog.domain.entry import StartSession
from delvelog.domain.game import Step
from delvelog.importers.documents import label_of
from delvelog.importers.saves.steps import import_steps
from delvelog.stores.documents import document_at


def imported_steps(source: object, name: str, seed: int | None, campaign_id: str | None, erasable: bool) -> list[Step]:
    """One for each entry, from entry 0."""
    what = label_of(source, "the save")
    start, *rest = import_steps(as_json(document_at(source), what), name, seed, campaign_id, what)
    return [replace(start, command=replace(cast(StartSession, start.command), erasable=erasable)), *rest]
