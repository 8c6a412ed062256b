"""Pins: digests of what the logs in a folder read as, written once by the release that wrote the logs.

Each reading of a log has a digest for every field, over the whole game, and these decide whether a pin holds. It also
has a digest for every point, over all the fields, and these say where a difference begins.

`python -m tests.goldens.pins LOG READING SEQ` prints the values. Run it with each release's Python to compare them.
"""

import json
import sys
from base64 import b64encode
from collections import defaultdict
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

from delvelog.replay import rebuild
from tests.goldens.canonical import MISREAD_BEFORE_RULES_3, Reader

PINS = "pins.json"
# The state is read after every entry, and the rest at this many points, the last entry among them.
POINTS = 6


def _told(game, at):
    batches = game.player().log(until=at)
    return [(each.seq, each.actor, bool(each.command), [event.code for event in each.events]) for each in batches]


READINGS = {
    "state": lambda game, at: game._read(at, lambda state: state),
    "adventure": lambda game, at: game._read(at, lambda state: state.world.adventure),
    "view": lambda game, at: game.view(at),
    "party": lambda game, at: game.project("party", at),
    "journal": lambda game, at: game.project("journal", at),
    "treasure": lambda game, at: game.project("treasure", at),
    "triggers": lambda game, at: game.project("triggers", at),
    "rulings": lambda game, at: game.project("rulings", at),
    "why_xp": lambda game, at: game.why("xp", at=at),
    "why_coins": lambda game, at: game.why("coins", at=at),
    "why_hp": lambda game, at: game.why("hp", at=at),
    "seat_view": lambda game, at: game.player().view(at),
    "seat_party": lambda game, at: game.player().project("party", at),
    "seat_journal": lambda game, at: game.player().project("journal", at),
    "seat_treasure": lambda game, at: game.player().project("treasure", at),
    "seat_rulings": lambda game, at: game.player().project("rulings", at),
    "seat_log": _told,
}


def pinned_logs():
    tests = Path(__file__).parents[1]
    return [log for pins in sorted(tests.rglob(PINS)) for log in sorted(pins.parent.glob("*.jsonl"))]


def write_pins(folder, rules):
    """Pin every field that the running code has. A folder that has pins keeps them."""
    reader, logs = Reader(), sorted(folder.glob("*.jsonl"))
    taken = {log.name: {reading: _digests(rebuild(log), reading, reader) for reading in READINGS} for log in logs}
    pins = {"rules": rules, "fields": {place: " ".join(names) for place, names in reader.fields.items()}, "logs": {}}
    for name, readings in taken.items():
        pins["logs"][name] = {}
        for reading, (by_column, by_point) in readings.items():
            columns = " ".join(by_column.get(column, "-") for column in _columns_of(reading, reader.fields))
            pins["logs"][name][reading] = [columns, " ".join(by_point.values())]
    with (folder / PINS).open("x", encoding="utf-8") as file:
        file.write(json.dumps(pins, indent=0) + "\n")


def differences(log, game=None):
    """A line for each reading that is not as pinned. `game` is the same log in a store; by default it is rebuilt."""
    game, reader = game or rebuild(log), _reader_for(log)
    misread = MISREAD_BEFORE_RULES_3 if _pins(log.parent)["rules"] < 3 else ()
    for reading, (columns, points) in _pins(log.parent)["logs"][log.name].items():
        by_column, by_point = _digests(game, reading, reader)
        pinned = zip(_columns_of(reading, reader.fields), columns.split(), strict=True)
        changed = [column for column, digest in pinned if by_column.get(column, "-") != digest]
        if changed := [column for column in changed if not column.endswith(misread)]:
            moments = zip(by_point.items(), points.split(), strict=False)
            seq = next((seq for (seq, now), was in moments if now != was), game.seq)
            yield (
                f"{', '.join(changed[:8])} changed, first seen after entry {seq}. "
                f"For the values, run: python -m tests.goldens.pins {log} {reading} {seq}"
            )


@cache
def _pins(folder):
    return json.loads((folder / PINS).read_bytes())


def _reader_for(log):
    pins = _pins(log.parent)
    return Reader({place: names.split() for place, names in pins["fields"].items()}, pins["rules"])


def _columns_of(reading, fields):
    places = [place for place in fields if place.partition(".")[0] == reading]
    return [reading, *(f"{place}.{name}" for place in places for name in fields[place])]


def _points(reading, last):
    if reading == "state":
        return range(last + 1)
    return sorted({last * step // POINTS for step in range(1, POINTS + 1)})


def _digests(game, reading, reader):
    """Those of each column, and those of each point."""
    histories, by_point = defaultdict(list), {}
    for seq in _points(reading, game.seq):
        columns = reader.columns(reading, READINGS[reading](game, seq))
        by_point[seq] = _digest(sorted(columns.items()))
        for column, values in columns.items():
            histories[column].append((seq, values))
    return {column: _digest(history) for column, history in histories.items()}, by_point


def _digest(value):
    """It is short, since it guards against mistakes and not against forgers."""
    return b64encode(sha256(msgspec.json.encode(value)).digest()[:3]).decode()


def show(log, reading, seq):
    value = READINGS[reading](rebuild(log), int(seq))
    for column, values in sorted(_reader_for(Path(log)).columns(reading, value).items()):
        print(column, msgspec.json.encode(values).decode())


if __name__ == "__main__":
    show(*sys.argv[1:])
