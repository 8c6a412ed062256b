"""Sessions of one adventure share its parsed document and its floor plans, for as long as any of them holds it."""

from copy import copy
from hashlib import sha256
from weakref import WeakValueDictionary

import msgspec

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World

_originals: WeakValueDictionary[bytes, "_SharedWorld"] = WeakValueDictionary()


class _SharedWorld(World):
    # A copy keeps the world that it was made from alive, and so in `_originals`.
    original: World


def shared_world(adventure: Adventure) -> World:
    """Each has caches of its own, since they hold what one game's players have seen."""
    key = sha256(msgspec.json.encode(adventure)).digest()
    original = _originals.get(key) or _originals.setdefault(key, _SharedWorld(adventure))
    world = copy(original)
    world.original = original
    return world.without_caches()
