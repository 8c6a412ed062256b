"""An adventure as a log holds it: the document that one entry brought, and the amendments of later ones."""

from collections.abc import Iterable
from typing import Any

import msgspec

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.patches import Edit, apply_patch, patch_between

# A power's first mode is its default.
_ORDERED = ("modes", "reversed_modes", "uses")


def as_document(adventure: Adventure | dict[str, Any]) -> dict[str, Any]:
    """A copy in JSON form. That of an `Adventure` leaves out its defaults."""
    document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(adventure))
    return document


def patched(adventure: Adventure | dict[str, Any], edits: Iterable[Edit]) -> dict[str, Any]:
    document = as_document(adventure)
    apply_patch(document, edits)
    return document


def edition(adventure: Adventure | dict[str, Any], edits: tuple[Edit, ...] = ()) -> Adventure:
    """It is not validated again, as nothing in a log is."""
    if edits:
        adventure = patched(adventure, edits)
    return adventure if isinstance(adventure, Adventure) else msgspec.convert(adventure, Adventure)


def edits_between(old: Adventure, new: Adventure) -> tuple[Edit, ...]:
    return tuple(patch_between(as_document(old), as_document(new), _ORDERED))


def is_of_the_setting(edit: Edit) -> bool:
    return edit.path.split("/")[1:2] == ["setting"]


def default_id(name: str) -> str:
    """Frozen: the id of a log's first adventure, and of any that is given none."""
    return name or "adventure"
