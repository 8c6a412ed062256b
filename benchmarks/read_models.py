"""How fast `update` takes a store in, beside reading its feed, and what one undo then costs it."""

import time

import delvelog
from benchmarks.stores import durable_stores
from delvelog.replay.bot import demo_adventure, roll_party

SESSIONS, ENTRIES, ROUNDS = 20, 1_000, 5
ROLL = {"command_type": "roll_dice", "expression": "1d6"}
AWARD = {"command_type": "award_xp", "character_id": "character-0001", "amount": 1}


class Board(delvelog.ReadModel):
    """It has a row for each award, which is one entry in a hundred."""

    name = "board"

    def __init__(self, mark, version):
        self.mark, self.version = mark, version

    def create(self, db):
        db.execute("DROP TABLE IF EXISTS awards")
        db.execute("CREATE TABLE awards (session TEXT, seq INTEGER, PRIMARY KEY (session, seq))")

    def apply(self, db, session, entry):
        for event in entry.events:
            if event.code == "session.xp.awarded":
                db.execute(f"INSERT INTO awards VALUES ({self.mark}, {self.mark})", (session, entry.seq))

    def retract(self, db, session, after):
        db.execute(f"DELETE FROM awards WHERE session = {self.mark} AND seq > {self.mark}", (session, after))


def seconds_for(job, *arguments):
    """By the clock, and of this process's own work."""
    began = time.perf_counter(), time.process_time()
    job(*arguments)
    return time.perf_counter() - began[0], time.process_time() - began[1]


def game_of(length):
    game = delvelog.open("memory://").start("game", demo_adventure(), roll_party(seed=1), seed=1)
    for number in range(length):
        game.execute(ROLL if number % 100 else AWARD)
    return game


def undo_cost(engine, board, name):
    engine.session(name).execute({"command_type": "undo"})
    return seconds_for(engine.update, board)[1]


def measure(kind, engine):
    short, mark = game_of(ENTRIES), "?" if kind == "SQLite" else "%s"
    for number in range(SESSIONS):
        engine.import_log(short, str(number))
    engine.import_log(game_of(20 * ENTRIES), "long")
    feeds, updates = [], []
    for version in range(ROUNDS):
        feeds.append(seconds_for(lambda: sum(1 for _ in engine.feed())))
        updates.append(seconds_for(engine.update, board := Board(mark, version)))
    clock, own = (min(each[at] for each in feeds) / min(each[at] for each in updates) for at in (0, 1))
    undos = [min(undo_cost(engine, board, name) for _ in range(ROUNDS)) for name in ("long", "0")]
    print(
        f"{kind}: `update` runs at {clock:.2f} of the feed's rate ({own:.2f} in processor time); "
        f"an undo costs {undos[0] / undos[1]:.2f} times as much in a log 20 times as long"
    )


def main():
    with durable_stores() as (_, stores):
        for kind, store in stores.items():
            with delvelog.open(store()) as engine:
                measure(kind, engine)
