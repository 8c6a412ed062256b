"""From one view to another, as the operations of a JSON Patch (RFC 6902)."""

from typing import Any

import msgspec

from delvelog.domain.base.patches import patch_between
from delvelog.projections.views.game import PlayerView

Operation = dict[str, Any]


def whole_view(now: PlayerView) -> list[Operation]:
    """For a client whose copy can't be known."""
    fields = msgspec.json.decode(msgspec.json.encode(now))
    return [{"op": "replace", "path": f"/{name}", "value": value} for name, value in fields.items()]


def view_patch(then: PlayerView, now: PlayerView, *, erased: str | None, renamed: bool) -> list[Operation]:
    """It is made from the two views alone, and so tells nothing that they don't.

    A client's copy of `then` may be older than an erasure or an amendment, both of which change old views too. So the
    lines that now read `erased`, and the name of a room that may be `renamed`, are set in any case.
    """
    old, new = (msgspec.json.decode(msgspec.json.encode(each)) for each in (then, now))
    for line in old["journal"] if erased else ():
        if line["text"] == erased:
            line["text"] = False
    if renamed and old["surroundings"]:
        old["surroundings"]["area_name"] = False
    return [
        {"op": edit.op, "path": edit.path} | ({} if edit.op == "remove" else {"value": edit.value})
        for edit in patch_between(old, new)
    ]
