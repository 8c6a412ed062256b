"""Rebuilding, verifying, executing and viewing, beside osrlib."""

import gc
import subprocess
import sys
import tempfile
from collections import Counter, deque
from functools import partial
from hashlib import sha256
from pathlib import Path
from time import process_time

from osrlib.core.character import party_to_document
from osrlib.core.events import Visibility
from osrlib.core.ruleset import Ruleset
from osrlib.crawl import commands as osr_commands
from osrlib.crawl.adventure import Adventure
from osrlib.persistence import replay_game

import delvelog
from benchmarks import games, peer
from benchmarks.turns import in_turns
from delvelog.domain.commands import parse_command
from delvelog.replay import rebuild, verify
from delvelog.stores.log.chain import decode_entry

ROUNDS = 3
IMPORT_ROUNDS = 25
VIEW_EVERY = 20


def timed(job, *arguments, **options):
    gc.collect()
    began = process_time()
    job(*arguments, **options)
    return process_time() - began


def executing(execute, commands):
    assert all([execute(command).accepted for command in commands])  # noqa: C419


def viewing(execute, view, commands, cold=None):
    """Each view is the first after some commands, so that no cache is asked the same thing twice."""
    seconds = 0
    for index, command in enumerate(commands):
        execute(command)
        if index % VIEW_EVERY == 0:
            if cold:
                forget_caches(cold)
            began = process_time()
            view()
            seconds += process_time() - began
    return seconds


def forget_caches(session):
    """So that the next view is built from nothing, as each of osrlib's is."""
    state = session._read(None, lambda state: state)
    state.world = state.world.without_caches()


def time_ours(game, path):
    commands = [parse_command(command) for command in game.commands]
    with delvelog.open("memory://") as engine:
        played, watched, cold = (engine.start(name, game.adventure, game.party, seed=game.seed) for name in "abc")
        times = {"execute": timed(executing, played.execute, commands)}
        times["view"] = viewing(watched.execute, watched.player().view, commands)
        times["cold view"] = viewing(cold.execute, cold.player().view, commands, cold)
        played.export(path, replace=True)
    assert verify(path).ok
    lines = path.read_bytes().splitlines()[:-1]
    # These take milliseconds, so they are tried more often.
    quick = {
        "rebuild": lambda: rebuild(path),
        "decode": lambda: list(map(decode_entry, lines)),
        "decode and drop": lambda: deque(map(decode_entry, lines), maxlen=0),
        "hash": lambda: deque((sha256(line).digest() for line in lines), maxlen=0),
    }
    tries = [{name: timed(job) for name, job in quick.items()} for _ in range(5)]
    return times | {name: min(each[name] for each in tries) for name in quick} | {"verify": timed(verify, path, jobs=1)}


def time_theirs(game):
    adventure = Adventure.model_validate(game.adventure)
    commands = [osr_commands.parse_command(command) for command in game.commands]
    played, watched = peer.start(game), peer.start(game)
    times = {"execute": timed(executing, played.execute, commands)}
    times["view"] = viewing(watched.execute, partial(watched.view, Visibility.PLAYER), commands)
    replay = timed(
        replay_game, game.seed, party_to_document(peer.characters(game.party)), adventure, Ruleset(), commands
    )
    return times | {"rebuild": replay, "verify": replay, "cold view": times["view"]}


def compare(name, ours, theirs):
    for engine, game in (("delvelog", ours), ("osrlib", theirs)):
        mix = Counter(command["command_type"] for command in game.commands).most_common()
        print(f"{name}, {engine}: " + ", ".join(f"{count} {kind}" for kind, count in mix))
    with tempfile.TemporaryDirectory() as folder:
        rounds = [(time_ours(ours, Path(folder, "game.jsonl")), time_theirs(theirs)) for _ in range(ROUNDS)]
    mine, peers = ({job: min(each[job] for each in side) for job in side[0]} for side in zip(*rounds, strict=True))
    for job in ("rebuild", "verify", "execute", "cold view", "view"):
        scale = 1e6 * (VIEW_EVERY if "view" in job else 1)
        us, them = scale * mine[job] / len(ours.commands), scale * peers[job] / len(theirs.commands)
        print(f"  {name} {job:10}{them / us:7.1f} x osrlib  ({us:.2f} against {them:.1f} microseconds each)")
    for job in ("decode", "decode and drop", "hash"):
        print(f"  {name} rebuild runs at {mine[job] / mine['rebuild']:.2f} of the rate of: {job}")


def import_seconds(module):
    probe = f"import time; began = time.perf_counter(); import {module}; print(time.perf_counter() - began)"
    return float(subprocess.check_output([sys.executable, "-c", probe]))


def compare_imports():
    ours, theirs = map(min, in_turns(IMPORT_ROUNDS, import_seconds, ("delvelog.public", "osrlib.persistence")))
    print(f"import takes {ours / theirs:.2f} of osrlib's time  ({1e3 * ours:.0f} against {1e3 * theirs:.0f} ms)")


def main():
    walk = games.walk()
    compare("walk", walk, walk)
    compare("caves", *peer.caves_in_both())
    compare_imports()
