"""What the shrinker makes of games that dropping commands alone would not cut down."""

from contextlib import closing

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.rig import Setup
from delvelog.replay.fuzz.shrinker import fault_of, shrink
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.scenes import EAST, ENTER, A, corridor, hall, hero

WEST, NOTE = cmd.MoveParty("west"), cmd.RecordNote("Nothing happens.")


def shrunk(invariant, *commands):
    adventure = delvelog.load_adventure(hall(corridor(wandering={"chance_in_six": 0})))
    setup = Setup(adventure, delvelog.load_party([hero(gp=5)]), delvelog.Ruleset(), 1)
    with closing(Trial(MemoryRig(setup), [invariant], thorough=False)) as trial:
        with pytest.raises(Broken) as broken:
            for command in commands:
                assert trial.send(command).accepted
        return list(shrink(fault_of(0, trial, broken.value), setup, MemoryRig, [invariant]).commands)


def test_an_undo_follows_its_entry_as_the_commands_before_it_are_dropped():
    def never_poor_again(session):
        purses = [session.view(at).party[0].inventory.purse.gp for at in (max(0, session.seq - 1), None)]
        assert purses != [12, 6]

    one, six = (cmd.GrantCoins(A, cmd.Coins(gp=gp)) for gp in (1, 6))
    commands = shrunk(never_poor_again, *[NOTE] * 9, one, *[NOTE] * 9, six, *[NOTE] * 9, cmd.Undo(15))
    assert commands == [one, six, cmd.Undo()]


def test_a_member_is_called_by_the_id_that_it_has_once_others_never_join():
    def no_cleric_has_xp(session):
        assert not any(each.xp for each in session.view().party if each.class_id == "cleric")

    thief, cleric = (cmd.AddMember(delvelog.load_party([hero(each)])[0]) for each in ("thief", "cleric"))
    commands = shrunk(no_cleric_has_xp, thief, thief, cleric, cmd.AwardXP("character-0004", 50))
    assert commands == [cleric, cmd.AwardXP("character-0002", 50)]


def test_a_referee_puts_the_party_where_it_had_walked():
    def nothing_is_written_in_the_third_cell(session):
        assert not (session.view().journal and session.view().location.position == (2, 0))

    writing = cmd.AddJournalEntry("We were here.")
    commands = shrunk(nothing_is_written_in_the_third_cell, ENTER, EAST, EAST, writing)
    assert [type(each) for each in commands] == [cmd.PlaceParty, cmd.AddJournalEntry]


def test_a_players_game_loses_its_detours_and_gains_no_referee():
    def nothing_is_dropped_twice_in_the_second_cell(session):
        around = session.view().surroundings
        assert not (around and around.pile and around.pile.coins.gp == 2 and session.view().location.position == (1, 0))

    drop = cmd.DropItems(A, coins=cmd.Coins(gp=1))
    commands = shrunk(nothing_is_dropped_twice_in_the_second_cell, ENTER, EAST, drop, EAST, WEST, drop)
    assert commands == [ENTER, EAST, drop, drop]
