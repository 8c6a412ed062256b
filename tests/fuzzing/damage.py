"""Damaging documents at random, by the byte and by the field."""

import json

STRAYS = (
    *(None, True, False, 0, 1, -1, 2, 37, 1_001, 10**9, 2**63, -(2**63) - 1, 10**40, 0.5, 1e308),
    *("", "x", "0", "9" * 5_000, "monster-" + "9" * 30, "1d0", "1000d1000", "1,1:up", "\x00", "\ud800", "²", "{0}"),
    *([], [[]], [None], [0, 0], [-5, 10**6], ["x"], {}, {"x": 1}, {"": None}),
)
SPLINTERS = (
    b"",
    b"\n",
    b"\r",
    b'"',
    b"\\",
    b"{",
    b"]",
    b",",
    b"\x00",
    b"\xff",
    b"\xef\xbb\xbf",
    b"9" * 30,
    b"[" * 2_000,
)


def damage_bytes(random, data):
    at = random.randrange(len(data))
    to = at + random.choice((0, 1, 1, 8, 200))
    flipped = bytes([data[at] ^ 1 << random.randrange(8)])
    return random.choice(
        (
            data[:at] + flipped + data[at + 1 :],
            data[:at] + random.choice(SPLINTERS) + data[to:],
            data[:to] + data[at:],
            data[:at],
        )
    )


def _places(part, kind=""):
    """Each value's holder and key, with its path less the indexes."""
    for key, child in part.items() if isinstance(part, dict) else enumerate(part):
        path = f"{kind}.{part.get('code', '')}.{key}" if isinstance(part, dict) and key.isidentifier() else kind + "[]"
        yield path, part, key
        if isinstance(child, dict | list):
            yield from _places(child, path)


class FieldDamage:
    """Each kind of field is as likely to be hit as any other, however often the document repeats it."""

    def __init__(self, document):
        self.document = json.loads(json.dumps(document))
        self.kinds = {}
        for path, holder, key in _places(self.document):
            self.kinds.setdefault(path, []).append((holder, key))

    def __call__(self, random):
        """A damaged copy, and where it was damaged."""
        path = random.choice(list(self.kinds))
        holder, key = random.choice(self.kinds[path])
        sound, value = holder.copy(), holder[key]
        kin, kin_key = random.choice(self.kinds[path])
        # A stray of the same type gets past the decoder, to the code behind it.
        alike = [each for each in STRAYS if type(each) is type(value)] or STRAYS
        how = random.choice(("drop", "twice", "stray", "kin", "kin", "alike", "alike", "alike"))
        if how == "drop":
            del holder[key]
        elif how == "twice" and isinstance(holder, list):
            holder.append(value)
        else:
            holder[key] = kin[kin_key] if how == "kin" else random.choice(alike if how == "alike" else STRAYS)
        damaged = json.loads(json.dumps(self.document))
        place = f"{path} ({how}: {None if how == 'drop' else holder[key]!r:.60})"
        holder.clear()
        holder.update(sound) if isinstance(holder, dict) else holder.extend(sound)
        return damaged, place
