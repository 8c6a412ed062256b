"""A step overland on a small map and on the largest, beside the osrlib in `DELVELOG_OSRLIB_4_PYTHON`.

That Python runs this file too, and has no delvelog, so each engine is imported where it is used.
"""

import gc
import os
import sys
from subprocess import PIPE, Popen
from time import process_time

ROUNDS, DAYS = 5, 60
SIZES = (10, 99)
LEGEND = {"C": "clear", "F": "forest", "H": "hills", "G": "grassland"}
SCORES = dict.fromkeys(("str", "int", "wis", "dex", "con", "cha"), 10)
HERO = {"name": "Hale", "class_id": "fighter", "race": "human", "level": 1, "xp": 0, "alignment": "lawful"}
PARTY = {"characters": [HERO | {"scores": SCORES, "max_hp": 8, "current_hp": 8}] * 4}
CELLAR = {"id": "cellar", "levels": [{"number": 1, "width": 1, "height": 1, "entrance": [0, 0]}]}
ADVENTURE = {"name": "A walk", "town": {"name": "Town"}, "dungeons": [CELLAR]}
PLACEMENT = {"town": "home", "dungeons": {"cellar": {"at": "0101"}}}


def setting(size):
    """All of it is charted and at peace, with a road down each column and a named place in each row."""
    span = range(1, size + 1)
    region = {
        "rows": ["".join("CFHG"[(x + y) % 4] for x in span) for y in span],
        "legend": LEGEND,
        "routes": [{"kind": "road", "path": [f"{x:02}{y:02}" for y in span]} for x in span],
        "places": [{"at": f"{y:02}{y:02}", "name": f"Tor {y}", "landmark_range": 2} for y in span],
        "zones": [{"id": "peace", "hexes": [f"{x:02}{y:02}" for x in span for y in span], "chance_in_six": 0}],
        "charted": "all",
    }
    return {
        "id": "plain",
        "name": "Plain",
        "region": region,
        "towns": [{"id": "home", "at": "0101", "town": {"name": "Home"}}],
    }


def days(size):
    """Five hexes a day, from one end of a road to the other and back."""
    headings = (["south"] * (size - 1) + ["north"] * (size - 1)) * DAYS
    return [
        [{"command_type": "travel", "direction": each} for each in headings[5 * day : 5 * day + 5]]
        for day in range(DAYS)
    ]


def ours(size):
    import delvelog

    session = delvelog.open("memory://").start(
        "walk", ADVENTURE, PARTY, seed=1, setting=setting(size), placement=PLACEMENT
    )
    return session.execute, session.player().view


def theirs(size):
    from osrlib.core.events import Visibility
    from osrlib.crawl.adventure import Adventure, AdventurePlacement, Setting
    from osrlib.crawl.commands import parse_command
    from osrlib.crawl.party import Party
    from osrlib.crawl.session import GameSession

    session = GameSession.new(
        Party.model_validate({"members": PARTY["characters"]}),
        Adventure.model_validate(ADVENTURE),
        seed=1,
        setting=Setting.model_validate(setting(size)),
        placement=AdventurePlacement.model_validate(PLACEMENT),
    )
    return lambda command: session.execute(parse_command(command)), lambda: session.view(Visibility.PLAYER)


def seconds_a_step(engine, size, with_view):
    """Processor time. Camps are not timed, and nor is the first day, in which an engine indexes the map."""
    execute, view = engine(size)
    assert execute({"command_type": "set_out"}).accepted
    gc.collect()
    times = []
    for steps in days(size)[: DAYS // 10 if with_view and engine is theirs else DAYS]:
        began = process_time()
        for step in steps:
            assert execute(step).accepted
            if with_view:
                view()
        times.append((process_time() - began) / len(steps))
        assert execute({"command_type": "rest", "kind": "night"}).accepted
    return sum(times[1:]) / len(times[1:])


def main():
    from benchmarks.release import ask
    from benchmarks.turns import in_turns

    with Popen([os.environ["DELVELOG_OSRLIB_4_PYTHON"], __file__], stdin=PIPE, stdout=PIPE, encoding="utf-8") as peer:
        for job, with_view in (("a step", 0), ("a step and a view", 1)):
            subjects = [(engine, size) for engine in (ours, theirs) for size in SIZES]

            def measure(subject, with_view=with_view):
                engine, size = subject
                return seconds_a_step(ours, size, with_view) if engine is ours else ask(f"{size} {with_view}", peer)

            small, large, their_small, their_large = map(min, in_turns(ROUNDS, measure, subjects))
            print(
                f"  {job:20}{1e6 * small:.0f} µs on 10 x 10, and {large / small:.2f}x that on 99 x 99; "
                f"{their_small / small:.1f}x and {their_large / large:.1f}x osrlib's rate"
            )


if __name__ == "__main__":
    for line in sys.stdin:
        print(seconds_a_step(theirs, *map(int, line.split())), flush=True)
