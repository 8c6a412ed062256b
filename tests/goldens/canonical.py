"""A game as plain columns of values, read by the list of fields that a release had.

A column holds one field, such as `state.party[Member].xp`, of every struct at that place. A field that came later is
not on the release's list, so a struct may gain fields freely. The list names no Python class, apart from tags.
"""

import zlib
from collections import defaultdict

import msgspec
from msgspec import UNSET, Struct

from delvelog.domain.state.campaign import _unpacked

# Where today's code keeps a field that a release had elsewhere, or in another form. Each function is given the struct
# that had the field, as in `{1: {"state.flags": lambda state: state.story.flags}}`. The key is the rules version.
MOVED = {1: {}}

# The rules, the catalog or the narrator work these out on reading, so a later release may give other values.
_SHEET = ("armour_class", "thac0", "movement_rate", "load", "spell_slots", "can_prepare")
DERIVED = (
    *(f"{sheets}.{name}" for sheets in ("view.party", "party.members") for name in _SHEET),
    *(f"view.encounter.{name}" for name in ("declarers", "front_rank", "immobile", "reloading")),
    "view.surroundings.lit",
    "state.world",
    "state.catalog",
    ".modes",
    ".reasons.text",
)

# Releases 1 and 2 read these wrongly, so their pins don't decide them. They credited a `source` that a sender had
# written, and listed entries under an award that had earned none of it.
MISREAD_BEFORE_RULES_3 = ("journal.entries.source", ".reasons.chain.source", "why_xp.reasons.earned_in")


class Reader:
    """`fields` gives the names to read at each place. Without it, the reader lists every field that it meets."""

    def __init__(self, fields=None, rules=None):
        self._learning = fields is None
        self.fields = {} if fields is None else fields
        self._moved = MOVED.get(rules, {})

    def columns(self, name, value):
        found = defaultdict(list)
        found[name].append(self._outline(value, name, found))
        return found

    def _outline(self, value, place, found):
        """The value with a mark for each struct in it, whose own fields go to their columns in `found`."""
        if value is None or isinstance(value, str | int | float | bytes):
            return value
        if isinstance(value, Struct):
            tag = value.__struct_config__.tag
            self._read_fields(value, f"{place}[{tag}]" if tag else place, found)
            return {"struct": tag}
        if isinstance(value, dict):
            return [[key, self._outline(each, place, found)] for key, each in value.items()]
        if isinstance(value, tuple | list):
            return [self._outline(each, place, found) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(value)
        # Any other object is a cache, or is built from the adventure, which is pinned by itself.
        return {"unset": value is UNSET}

    def _read_fields(self, struct, place, found):
        if self._learning and place not in self.fields:
            self.fields[place] = [name for name in struct.__struct_fields__ if not f"{place}.{name}".endswith(DERIVED)]
        for name in self.fields.get(place, ()):
            column = f"{place}.{name}"
            if column in self._moved:
                value = self._moved[column](struct)
            elif column == "state.shelf.progress" and not self._learning:
                value = zlib.compress(msgspec.msgpack.encode(self._as_released(_unpacked(struct), "state")))
            else:
                value = getattr(struct, name, "no such field: see MOVED")
            found[column].append(self._outline(value, column, found))

    def _as_released(self, value, place):
        """A part of the state that is kept packed, without the fields that came later."""
        if isinstance(value, Struct):
            written = msgspec.msgpack.decode(msgspec.msgpack.encode(value))
            return {
                name: self._as_released(getattr(value, name), f"{place}.{name}")
                for name in written
                if name in self.fields.get(place, written) or f"{place}.{name}".endswith(DERIVED)
            }
        if isinstance(value, dict):
            return {key: self._as_released(each, place) for key, each in value.items()}
        return [self._as_released(each, place) for each in value] if isinstance(value, tuple | list) else value
