"""What a command, a view and opening a session cost late in a campaign, beside what they did in its first adventure."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import delvelog
from benchmarks.turns import in_turns
from delvelog.domain import commands as cmd
from delvelog.replay.bot import autoplay, demo_adventure, roll_party

ADVENTURES, ENTRIES = 50, 100_000
# An opening folds the entries since the last snapshot, so it is timed all through the stretch between two.
ROUNDS, COMMANDS_A_ROUND = 60, 25
FACINGS = ("north", "east", "south", "west")


def play_through(session, entries):
    """The bot wins the adventure, and then goes on delving until it has this many entries."""
    stop = session.seq + entries
    while session.seq < stop:
        autoplay(session, stop - session.seq, seed=session.seq)
        if session.view().encounter:
            session.execute(cmd.EndEncounter())
        won = session.view().mode == "victory"
        session.execute(cmd.TravelToTown() if won else cmd.PlaceParty(cmd.Location("town")))


def campaign(path, adventures, entries):
    with delvelog.open(path) as engine:
        session = engine.start("game", demo_adventure(), roll_party(seed=1), seed=1)
        for number in range(adventures):
            assert not number or session.begin(demo_adventure(), adventure_id=f"module-{number}").accepted
            play_through(session, entries)
        entrance = next(each for each in session.options(command_type="place_party") if "entrance" in each.label)
        assert session.execute(entrance.command).accepted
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
        commands += seconds(lambda: session.execute(cmd.TurnParty(FACINGS[number % 4])))  # noqa: B023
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
    for name, before, after in zip(("a command", "a view", "opening"), first, late, strict=True):
        print(f"campaign: {name} costs {after / before:.2f} times in adventure {adventures}, at entry {last:,}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
