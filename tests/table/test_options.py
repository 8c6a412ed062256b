import re
from random import Random

import msgspec
import pytest

import delvelog
from delvelog import InputError, Option
from delvelog.domain import commands as cmd
from delvelog.domain.rights import Rights
from delvelog.projections.seats.options import seat_options
from delvelog.replay.fuzz.generators import Temper
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.promises.leaks import reloaded
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.scenes import ENTER, A, B, corridor, hall, hero


def start(*party, level=None):
    return delvelog.open("memory://").start("game", hall(level or corridor(doors={1: {}})), list(party), seed=1)


def labels(handle, **narrowing):
    return [option.label for option in handle.options(**narrowing)]


def test_an_option_is_a_label_and_a_command_that_is_accepted():
    session = start(hero(name="Hild"))
    session.execute(ENTER)
    assert session.options(command_type="open_door") == (Option("Open the door to the east", cmd.OpenDoor("east")),)
    assert labels(session, command_type="move_party") == []
    assert session.execute(cmd.OpenDoor("east")).accepted
    assert labels(session, command_type="move_party") == ["Go east"]


def test_a_seat_has_only_what_it_may_send():
    session = start(hero(name="Hild", gp=1), hero(name="Osric", gp=1))
    seat = session.player("ann", members=[A])
    assert "Hild: buy Torches (6) for 1 gp" in labels(seat)
    assert not [label for label in labels(seat) if label.startswith("Osric")]
    assert all(isinstance(option.command, cmd.PlayerCommand) for option in seat.options())
    assert labels(seat, command_type="award_xp") == []
    assert "Osric: award 100 XP" in labels(session, character_id=B)
    assert all(option.command.character_id == B for option in session.options(character_id=B))


def test_labels_hold_no_ids_and_are_all_different():
    session = start(hero(name="Twin", packs=["holy_water"]), hero(name="Twin", packs=["holy_water"]))
    session.execute(ENTER)
    session.execute(cmd.GrantItem(A, "potion_of_healing", 2))
    found = labels(session)
    assert len(found) == len(set(found))
    assert not [label for label in found if re.search(r"_|-\d{4}", label)]


def test_an_option_decodes_from_its_json():
    options = start(hero()).options()
    assert msgspec.json.decode(msgspec.json.encode(options), type=tuple[Option, ...]) == options


@pytest.mark.parametrize("narrowing", [{"command_type": "dance"}, {"character_id": "nobody"}, {"command_type": []}])
def test_narrowing_by_what_does_not_exist_is_an_error(narrowing):
    with pytest.raises(InputError):
        start(hero()).options(**narrowing)


def test_remembered_options_are_those_that_a_fresh_game_gives():
    trial, temper = Trial(MemoryRig(Plan(2).setup(0))), Temper(Random(2))
    for _ in range(60):
        trial.session.execute(temper.command(trial.state))
        for rights in (Rights(), Rights(frozenset([A]), leads=False)):
            assert seat_options(trial.state, rights) == seat_options(reloaded(trial.state), rights)


def test_a_spell_is_offered_only_while_its_caster_can_cast():
    session = start(hero("cleric", level=2, memorized_spells=[{"spell_id": "cure_light_wounds"}]), hero())
    seat = session.player()
    before = labels(seat, command_type="cast_spell")
    assert session.execute(cmd.SetCondition(A, "paralysed")).accepted
    assert before and not labels(seat, command_type="cast_spell")
    session.execute(cmd.Undo())
    assert labels(seat, command_type="cast_spell") == before
