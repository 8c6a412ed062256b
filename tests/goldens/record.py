"""Records the goldens of today's rules: the fewest short seeded games that between them hold every command and event.

They are pinned as they are recorded. Released ones stand for what users have stored, and are refused.
"""

import json
import shutil
import sys
from contextlib import closing
from datetime import datetime
from itertools import islice
from pathlib import Path

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import entry as entry_module
from delvelog.domain.base.values import by_tag
from delvelog.domain.entry import RULES_VERSION, EngineCommand
from delvelog.domain.events import EVENTS
from delvelog.replay import rebuild
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.goldens.pins import write_pins
from tests.goldens.released import RELEASED
from tests.goldens.staged import staged

TODAY = Path(__file__).parent / f"rules-{RULES_VERSION}"
TYPES = {*cmd.COMMANDS, *by_tag(EngineCommand, entry_module), *EVENTS}
GAME_LENGTH, MOST_GAMES = 150, 500


def types_in(entries):
    return {name for entry in entries for name in (entry.command.command_type, *(each.code for each in entry.events))}


def ending(path):
    """Facts that no later rule may change."""
    view = rebuild(path).view()
    party = {each.id: [each.current_hp, each.xp, each.inventory.purse.value_cp] for each in view.party}
    return {"seq": view.seq, "mode": view.mode, "clock": view.clock_rounds, "flags": view.flags, "party": party}


def play(game, length, path=None):
    """The types that a game holds, each with the number of commands that it took to reach."""
    plan, reached = Plan(0), {}
    with closing(Trial(MemoryRig(plan.setup(game)), stride=10**9)) as trial:
        for count, command in enumerate(islice(plan.commands(game, trial), length), 1):
            if (receipt := trial.session.execute(command, actor="dm")).accepted:
                for name in (command.command_type, *(event.code for event in receipt.events)):
                    reached.setdefault(name, count)
        if path:
            trial.session.export(path)
    return reached


def record():
    if TODAY in RELEASED:
        sys.exit(f"{TODAY.name} is released, and is never recorded again. If outcomes change, raise RULES_VERSION.")
    shutil.rmtree(TODAY, ignore_errors=True)
    TODAY.mkdir()
    with delvelog.open("memory://", clock=lambda: datetime(2000, 1, 1)) as engine:
        for name, session in staged(engine):
            session.export(TODAY / f"{name}.jsonl")

    def missing():
        return TYPES - types_in(entry for path in TODAY.glob("*.jsonl") for entry in rebuild(path).log())

    games, unseen = {}, missing()
    while unseen and len(games) < MOST_GAMES:
        games[len(games)] = reached = play(len(games), GAME_LENGTH)
        unseen -= reached.keys()
    while wanted := missing() - unseen:
        game = max(games, key=lambda each: len(wanted & games[each].keys()))
        play(game, max(games[game][name] for name in wanted & games[game].keys()), TODAY / f"game-{game}.jsonl")
    endings = ",\n".join(f' "{path.name}": {json.dumps(ending(path))}' for path in sorted(TODAY.glob("*.jsonl")))
    (TODAY / "endings.json").write_text(f"{{\n{endings}\n}}\n")
    write_pins(TODAY, RULES_VERSION)
    if unseen:
        sys.exit(f"No game holds {', '.join(sorted(unseen))}: stage one in tests/goldens/staged")


if __name__ == "__main__":
    record()
