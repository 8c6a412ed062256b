"""Bringing a game over from an osrlib save."""

from typing import cast

from msgspec.structs import replace

from delvelog.domain.entry import StartSession
from delvelog.domain.game import Step
from delvelog.importers.documents import label_of
from delvelog.importers.saves.steps import import_steps
from delvelog.stores.documents import document_at


def imported_steps(source: object, name: str, seed: int | None, campaign_id: str | None, erasable: bool) -> list[Step]:
    """One for each entry, from entry 0."""
    start, *rest = import_steps(document_at(source), name, seed, campaign_id, label_of(source, "the save"))
    return [replace(start, command=replace(cast(StartSession, start.command), erasable=erasable)), *rest]
