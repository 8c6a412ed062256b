"""Wherever some command of a type is legal, the options hold one of that type."""

from pathlib import Path
from random import Random

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain.game import Game
from delvelog.domain.rulebook import STANDARD
from delvelog.domain.state import fold, opening
from delvelog.projections.seats.options import seat_options
from delvelog.replay import rebuild
from delvelog.replay.fuzz.generators import Temper
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig

# Release 1's fuzzer wrote these, with generators that knew nothing of options.
GOLDENS = sorted((Path(__file__).parents[1] / "goldens" / "rules-1").glob("*.jsonl"))
FREE_TEXT = {
    "add_journal_entry",
    "add_member",
    "amend_adventure",
    "apply_hazard",
    "begin_adventure",
    "bring_member",
    "hire_retainer",
    "increment_flag",
    "record_fact",
    "record_manifest",
    "record_note",
    "record_ruling",
    "roll_flag",
    "say",
    "set_flag",
    "set_ruleset",
    "set_stat",
    "stir_dice",
}


def missing(state, commands):
    """The types of those that are legal, and that the options lack."""
    game, found = Game(state), set()
    for command in commands:
        name = command.command_type
        if name == "mark_trigger_fired" and not state.world.adventure.triggers:
            continue  # it takes any text as a trigger's id
        if name in ("drop_items", "give_items") and not command.item_ids and not command.coins.count:
            continue  # moving nothing is legal, and is no button
        if name in cmd.COMMANDS and name not in FREE_TEXT and game.accepts(command):
            by_seat = isinstance(command, cmd.PlayerCommand) and not any(m.revoked for m in state.party.values())
            if not (seat_options(state, command_type=name) if by_seat else game.options(command_type=name)):
                found.add(name)
    return found


def test_only_commands_that_need_free_text_have_no_options():
    assert {name for name, kind in cmd.COMMANDS.items() if not STANDARD.rules[kind].options} == FREE_TEXT


def test_in_the_games_of_release_1():
    found = set()
    for path in GOLDENS:
        first, *entries = rebuild(path).log()
        fold(state := opening(first.command), [first])
        for entry in entries[:1_000]:
            found |= {(name, path.name, entry.seq) for name in missing(state, [entry.command])}
            fold(state, [entry])
    assert not found


@pytest.mark.parametrize("games", [range(2), pytest.param(range(2, 60), marks=pytest.mark.soak)])
def test_in_fuzzed_games_with_commands_from_other_moments(games):
    for number in games:
        trial, temper, random = (
            Trial(MemoryRig(Plan(1).setup(number)), stride=1_000),
            Temper(Random(number)),
            Random(number),
        )
        sent = []
        for _ in range(400):
            sent.append(temper.command(trial.state))
            assert not missing(trial.state, [sent[-1], *random.choices(sent, k=4)])
            trial.session.execute(sent[-1])
