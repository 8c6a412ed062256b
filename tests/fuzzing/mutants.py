"""Faults planted one at a time in a copy of the package, each of which the fuzzer must catch within a minute."""

import json
import os
import shutil
import subprocess
import sys
from compileall import compile_dir
from importlib.util import cache_from_source
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import delvelog

PACKAGE = Path(delvelog.__file__).parent
# In processor time, shrinking included. The games are counted, so that a busy machine plays the same ones.
SECONDS, GAMES = 60, 30


class Edit(NamedTuple):
    file: str
    sound: str
    faulty: str


# Each with the promises that it breaks.
MUTANTS = {
    "a rule writes state directly": (
        "live and rebuilt states agree",
        Edit(
            "domain/rules/dungeon/movement.py",
            "play.emit(ev.PartyTurnedEvent(command.facing))",
            "state.facing = command.facing",
        ),
    ),
    "a check draws a die": (
        "a refusal changes nothing",
        Edit(
            "domain/rules/dungeon/doors.py",
            "    require(not way.locked or",
            '    if way.locked:\n        state.draws["doors"] = state.draws.get("doors", 0) + 1\n'
            "    require(not way.locked or",
        ),
    ),
    "a coin is lost in a trade": (
        "the ledger balances",
        Edit("domain/rules/party/payment.py", "fewest_coins(-owed)", "fewest_coins(max(0, -owed - 1))"),
    ),
    "a gift is not booked": (
        "the ledger balances",
        Edit("projections/treasure.py", 'yield Transfer(giver, recipient, goods, "gift")', "pass"),
    ),
    "a view leaks a trap": (
        "a seat learns no secret",
        Edit(
            "projections/views/surroundings.py",
            'here.trap_beliefs.get(f"cache:{each.id}") == "found"',
            "bool(each.trap)",
        ),
    ),
    "a refusal leaks a secret door": (
        "a seat learns no secret",
        Edit(
            "domain/rules/dungeon/movement.py",
            'raise refusal("exploration.move.blocked", direction=direction)',
            "from delvelog.domain.base.grid import edge_at\n"
            "        door = edge_at(state.cell, direction) in floor.doors\n"
            '        raise refusal("exploration.move.blocked", direction=direction, door=door)',
        ),
    ),
    "the referee's notes are told": (
        "a seat learns no secret",
        Edit("domain/events/story.py", "class NoteRecordedEvent(SecretEvent", "class NoteRecordedEvent(PublicEvent"),
    ),
    "an order depends on hashing": (
        "no order depends on hashing",
        Edit(
            "domain/rules/dungeon/treasure.py", "in taken.items():", "in [(each, taken[each]) for each in set(taken)]:"
        ),
    ),
    "a rule rolls unseeded dice": (
        "the log verifies",
        "live and snapshotted states agree",
        Edit("domain/rules/dungeon/traps.py", 'play.die("trap", 6)', '__import__("random").randint(1, 6)'),
    ),
    "the dead search and trade": (
        "the dead don't act",
        Edit(
            "domain/rules/creatures/figures.py",
            'is_able(member) and not has(member, "stunned")',
            "is_able(member) or not member.current_hp",
        ),
    ),
    "a snapshot forgets the journal": (
        "live and snapshotted states agree",
        "an undo restores every reading",  # a live undo starts from a snapshot
        Edit("sessions/snapshots.py", "data = dump(state)", "data = dump(msgspec.structs.replace(state, journal=[]))"),
    ),
    "an undo leaves the clock": (
        "an undo restores every reading",
        Edit("domain/state/table.py", 'NEVER_UNDONE = ("past",', 'NEVER_UNDONE = ("clock", "past",'),
    ),
    "why counts what was undone": (
        "an undo restores every reading",
        Edit(
            "replay/reading.py",
            'book.notes("why", spans_in_force(state.rewinds, state.seq))',
            'book.notes("why", [range(state.seq + 1)])',
        ),
    ),
    "treasure earns XP twice": (
        "treasure earns XP once",
        Edit("domain/rules/party/tally.py", "ev.TallyKeptEvent(wealth_cp(state), ", "ev.TallyKeptEvent(0, "),
    ),
    "an option is not checked": (
        "every option is accepted",
        Edit("projections/seats/options.py", "(tries_the_unknown(state, command) or game.accepts(command))", "True"),
    ),
    "the options tell what an item is": (
        "twin games give a seat the same options",
        Edit("domain/rules/powers/choices.py", "if not enchantment.identified:", "if False:"),
    ),
    "a rule raises": (
        "nothing raises",
        Edit("domain/rules/dungeon/haul.py", "(each.share or 1)", "each.share"),
    ),
}


def planted(folder, *edits):
    """An environment in which Python finds an edited copy of the package. It has the bytecode, which saves seconds."""
    copy = shutil.copytree(PACKAGE, Path(folder, "delvelog"), ignore=shutil.ignore_patterns("__pycache__"))
    for source in PACKAGE.rglob("*.py"):
        if (bytecode := Path(cache_from_source(source))).exists():
            target = Path(cache_from_source(copy / source.relative_to(PACKAGE)))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(bytecode, target)
    for file, sound, faulty in edits:
        source = (copy / file).read_text("utf-8")
        assert sound in source, f"{file} no longer holds {sound!r}"
        (copy / file).write_text(source.replace(sound, faulty), "utf-8")
    return os.environ | {"PYTHONPATH": str(folder)}


def run(environment, *arguments, **options):
    command = [sys.executable, "-m", "delvelog", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", **options)


def hunt(name, seed):
    """The seconds that it took, or None if it was missed."""
    *promises, edit = MUTANTS[name]
    with TemporaryDirectory() as folder:
        environment, began = planted(folder, edit), sum(os.times()[2:4])
        done = run(environment, "fuzz", "--games", GAMES, "--seed", seed, "--jobs", 1, "--json", cwd=folder)
        seconds = sum(os.times()[2:4]) - began
    fault = json.loads(done.stdout or "{}").get("fault")
    found = (
        f"{fault['promise']}; game {fault['game']}, shrunk to {len(fault['commands'])}"
        if fault
        else done.stderr.strip()
    )
    caught = bool(fault) and seconds < SECONDS
    fitting = caught and fault["promise"] in promises
    print(f"{'caught' if fitting else 'MISSED'} in {seconds:4.1f} s: {name} ({found})", flush=True)
    return seconds if fitting else None


if __name__ == "__main__":
    compile_dir(PACKAGE, quiet=1)  # as an installed package is
    times = [hunt(name, os.environ.get("SEED", "1")) for name in sys.argv[1:] or MUTANTS]
    print(f"The median is {median(each or SECONDS for each in times):.1f} s.")
    sys.exit(None in times)
