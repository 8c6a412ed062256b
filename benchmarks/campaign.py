"""What a command, a view and opening a session cost late in a campaign, beside what they did in its first adventure."""

import sys
import tempfile
import time
from functools import partial
from operator import truediv
from pathlib import Path
from statistics import mean

import delvelog
from benchmarks.turns import in_turns
from delvelog.domain import commands as cmd
from delvelog.replay.bot import autoplay, demo_adventure, roll_party

ADVENTURES, ENTRIES = 50, 100_000
# An opening folds the entries since the last snapshot, so it is timed all through the stretch between two.
ROUNDS, COMMANDS_A_ROUND = 60, 25
MOST_BY_THE_BOT = 400
FACINGS = ("north", "east", "south", "west")


def to_the_entrance(session):
    if session.view().encounter:
        session.execute(cmd.EndEncounter())
    session.execute(cmd.TravelToTown())
    assert session.execute(cmd.PlaceParty(cmd.Location("town"))).accepted
    entrance = next(each for each in session.options(command_type="place_party") if "entrance" in each.label)
    assert session.execute(entrance.command).accepted


def play_through(session, entries):
    """The bot plays for victory, and the party then turns on the spot until the adventure has this many entries."""
    stop = session.seq + entries
    autoplay(session, min(entries, MOST_BY_THE_BOT), seed=session.seq)
    to_the_entrance(session)
    for number in range(stop - session.seq):
        session.execute(cmd.TurnParty(FACINGS[number % 4]))


def campaign(path, adventures, entries):
    with delvelog.open(path) as engine:
        session = engine.start("game", demo_adventure(), roll_party(seed=1), seed=1)
        for number in range(adventures):
            if number:
                session.execute(cmd.PlaceParty(cmd.Location("town")))
                assert session.begin(demo_adventure(), adventure_id=f"module-{number}").accepted
            play_through(session, entries)
        return session.seq


def seconds(job):
    began = time.process_time()
    job()
    return time.process_time() - began


def opening(path):
    with delvelog.open(path) as engine:
        return seconds(lambda: engine.session("game").seq)


def one_round(game):
    path, session = game
    commands = views = 0
    for number in range(COMMANDS_A_ROUND):
        commands += seconds(partial(session.execute, cmd.TurnParty(FACINGS[number % 4])))
        views += seconds(session.view)
    return commands, views, opening(path)


def main(adventures=ADVENTURES, entries=ENTRIES):
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "first.db"), Path(folder, "long.db")
        campaign(paths[0], 1, entries // adventures)
        last = campaign(paths[1], adventures, entries // adventures)
        with delvelog.open(paths[0]) as short, delvelog.open(paths[1]) as long:
            games = [(path, engine.session("game")) for path, engine in zip(paths, (short, long), strict=True)]
            first, late = ([*map(mean, zip(*each, strict=True))] for each in in_turns(ROUNDS, one_round, games))
    for name, ratio in zip(("a command", "a view", "opening"), map(truediv, late, first), strict=True):
        print(f"campaign: {name} costs {ratio:.2f} times as much after {adventures} adventures and {last:,} entries")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
