"""The steps of one run. They depend on the seed alone, and never on what a store did."""

import random
from typing import NamedTuple

PLAY = {"start": 3, "play": 22, "undo": 5, "redo": 3, "poll": 8, "peek": 6, "back_up": 5, "audit": 2}
FAULTS = {
    "restore": 5,
    "restore_entries": 2,
    "start_again": 4,
    "erase": 4,
    "fork": 2,
    "delete": 2,
    "kill_writers": 2,
    "freeze_writer": 1,
    "kill_updater": 3,
    # Only a file has this.
    "replace_file": 1,
    # Only a server has these.
    "cut": 6,
    "lose_commit": 3,
    "lose_reply": 3,
    "rewind_sequence": 1,
    "cache_sequence": 0.3,
    "crash": 0.1,
    "fail_over": 0.15,
}


class Step(NamedTuple):
    kind: str
    engine: int
    session: str
    other: str
    actor: str
    number: int


def steps_of(seed, count, faults):
    dice, names = random.Random(seed), ["s0", "s1"]
    weights = PLAY | {kind: FAULTS[kind] for kind in faults}
    opening = ["start_again", "start_again", "back_up"]
    for index in range(count):
        kind = opening[index] if index < len(opening) else dice.choices([*weights], [*weights.values()])[0]
        session, other = names[index] if index < 2 else dice.choice(names[-4:]), dice.choice(names[-4:])
        if kind in ("start", "fork"):
            names.append(session := f"s{len(names)}")
        yield Step(kind, dice.randrange(3), session, other, dice.choice(["ann", "bob", "cat"]), dice.randrange(10**6))
