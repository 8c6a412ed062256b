"""The viewer's page for a long game: its size, and what a step costs beside a frame in which nothing changes."""

import statistics
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import delvelog
from benchmarks import games
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.report import report
from tests.report.chromium import find_chromium, launch

# Milliseconds from a change of the timeline until its frame is laid out and painted, and from frame to frame.
TIME_FRAMES = """async stride => {
    const scrubber = document.getElementById("scrubber"), work = [], frames = [];
    let last = await new Promise(requestAnimationFrame);
    for (let i = 0; i < 500; i++) {
        const start = performance.now();
        if (stride) {
            scrubber.value = (1000 + i * stride) % scrubber.max;
            scrubber.dispatchEvent(new Event("input"));
        }
        await new Promise(done => setTimeout(done));
        work.push(performance.now() - start);
        const frame = await new Promise(requestAnimationFrame);
        frames.push(frame - last);
        last = frame;
    }
    return [work, frames];
}"""


def spread(times):
    return f"median {statistics.median(times):.1f} ms, 95% within {statistics.quantiles(times, n=20)[-1]:.1f} ms"


def growth_with_flags():
    """Ten times the flags should take about ten times as long to report."""
    with delvelog.open("memory://") as engine:
        seconds = {}
        for count in (1_000, 10_000):
            session = engine.start(f"flags-{count}", demo_adventure(), roll_party(1), seed=1)
            for number in range(count):
                session.execute({"command_type": "set_flag", "key": f"flag-{number}", "value": number})
            seconds[count] = min(timeit.repeat(partial(report, session), timer=time.process_time, number=1, repeat=3))
    print(f"a report of 10,000 flags takes {seconds[10_000] / seconds[1_000]:.1f} times as long as one of 1,000")


def main():
    growth_with_flags()
    if not find_chromium():
        print("Chromium is not installed, so the viewer was not measured")
        return
    with delvelog.open("memory://") as engine, tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        session = engine.start("long", games.module(), roll_party(1), seed=1)
        print(f"viewer: {autoplay(session, games.COMMANDS, seed=1):,} commands")
        for player in (True, False):
            start = time.perf_counter()
            size = (path := Path(folder, "game.html")).write_bytes(report(session, player=player).encode())
            print(f"{'players' if player else 'referee'}: {size / 1e6:.1f} MB in {time.perf_counter() - start:.1f} s")
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        start = time.perf_counter()
        page.goto(path.as_uri())
        print(f"opens in {time.perf_counter() - start:.1f} s")
        for name, stride in {"idle": 0, "step": 1, "jump": 3_571}.items():
            work, frames = page.evaluate(TIME_FRAMES, stride)
            print(f"{name}: work {spread(work)}; frames {spread(frames)}")
