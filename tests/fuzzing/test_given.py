"""Properties of our own parsers, folds and stores, on values that Hypothesis draws."""

from contextlib import suppress
from itertools import count

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.adventure.editions import as_document, edition, edits_between
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.state import dump, load
from delvelog.replay import rebuild, verify
from delvelog.replay.history import reading_of
from delvelog.testing import Scene, strategies
from tests.scenes import hall, hero

few = settings(max_examples=12)
texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=30)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=12,
)
numbers = count()


def as_json(value):
    return msgspec.json.decode(msgspec.json.encode(value))


@given(st.integers(1, 20), st.sampled_from([2, 4, 6, 8, 10, 12, 20, 100]), st.integers(-9, 9), st.sampled_from("dD"))
def test_dice_roll_within_the_bounds_that_are_read(number, sides, modifier, letter):
    text = f"{number}{letter}{sides}{modifier:+}"
    dice = parse_dice(text)
    assert (dice.least, dice.most) == (number + modifier, number * sides + modifier)
    assert dice.least <= Scene(hall(), [hero()]).when(cmd.RollDice(text)).events[0].total <= dice.most


@given(st.text("0123456789dkhlx%+-* ", max_size=10))
def test_any_text_is_dice_or_is_refused_as_input(text):
    with suppress(delvelog.InputError):
        command = cmd.parse_command({"command_type": "roll_dice", "expression": text})
        assert Scene(hall(), [hero()]).when(command).events


@given(st.data(), st.sampled_from(sorted(cmd.COMMANDS.items())))
def test_any_fields_are_a_command_that_reads_back_or_are_refused_as_input(data, named):
    fields = data.draw(st.dictionaries(st.sampled_from(named[1].__struct_fields__), values, max_size=4))
    try:
        command = cmd.parse_command({**fields, "command_type": named[0]})
    except delvelog.InputError:
        return
    assert cmd.parse_command(as_json(command)) == command


@few
@given(strategies.adventures(3), strategies.adventures(3))
def test_an_adventure_reads_back_and_any_edit_of_it_is_a_patch(old, new):
    assert delvelog.load_adventure(as_json(as_document(old))) == old
    assert edition(old, edits_between(old, new)) == new


@few
@given(strategies.parties())
def test_a_party_reads_back_from_its_file_and_from_a_session(party):
    assert delvelog.load_party(as_json(party)) == delvelog.load_party(party)
    with delvelog.open("memory://") as engine:
        first = engine.start("first", hall(), party, seed=1)
        assert engine.start("second", hall(), first.characters(), seed=1).view().party == first.view().party


@few
@given(st.data(), strategies.adventures(2), strategies.parties(), strategies.rulesets())
def test_a_fold_gives_each_moment_as_it_was_played_and_a_snapshot_gives_it_back(data, adventure, party, ruleset):
    with delvelog.open("memory://") as engine:
        session = engine.start("game", adventure, party, ruleset=ruleset, seed=1)
        session.execute(cmd.EnterDungeon("crypt"))
        views = [session.view()]
        for _ in range(15):
            session.execute(data.draw(strategies.commands(session)))
            views.append(session.view())
        game = rebuild(session)
        assert [game.view(view.seq) for view in views] == views
        assert reading_of(game).read(None, lambda state: dump(load(dump(state), state.world)) == dump(state))


@pytest.mark.parametrize("kind", ["memory", "sqlite"])
def test_a_store_gives_back_whatever_it_is_given(kind, tmp_path):
    with delvelog.open("memory://" if kind == "memory" else tmp_path / "games.db") as engine:

        @settings(max_examples=25)
        @given(st.lists(st.dictionaries(texts, values, max_size=3), min_size=1, max_size=4), st.booleans())
        def keep(facts, erasable):
            name = f"game-{next(numbers)}"
            session = engine.start(name, hall(), [hero()], seed=1, erasable=erasable)
            session.execute_all([cmd.RecordFact("host.noted", each) for each in facts], actor="host")
            session.export(path := tmp_path / f"{name}.jsonl.zst")
            copy = engine.import_log(path, f"{name}-copy").session
            assert [entry.command.data for entry in copy.log(0)] == facts
            assert copy.head == session.head
            assert verify(copy).ok

        keep()
