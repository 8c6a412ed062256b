"""Seats at a table whose players come and go: what each may do, and what it reads."""

import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.projections.menu import overview
from delvelog.replay.bot import demo_adventure, roll_party
from tests.scenes import A, B, C

REST = cmd.Rest("turn")


@pytest.fixture
def session():
    with delvelog.open("memory://") as engine:
        yield engine.start("friday", demo_adventure(), roll_party(1, 3)[:3], seed=1)


def says(handle, command):
    return handle.describe(handle.execute(command))


def heard(seat):
    return [line for told in seat.log(after=0) for line in seat.describe(told).splitlines()]


def meet_zombies(session):
    session.execute({"command_type": "spawn_monsters", "template_id": "zombie", "count_fixed": 3, "distance_feet": 5})
    assert session.view().mode == "battle"


@pytest.mark.parametrize("by_transfer", [False, True])
def test_a_namesake_does_not_get_the_id_and_secrets_of_one_who_left(by_transfer):
    with delvelog.open("memory://") as engine:
        session = engine.start("friday", demo_adventure(), roll_party(1)[:3])
        cuthbert = session.characters()[2]
        namesake = delvelog.create_character(cuthbert.name, cuthbert.class_id, seed=77)
        other = engine.start("sunday", demo_adventure(), [*roll_party(9)[:2], namesake])
        session.execute_all([cmd.Say("Psst", A, (C,)), cmd.RecordFact("psst", {}, (C,)), cmd.RemoveMember(C)])
        if by_transfer:
            engine.transfer(C, "sunday", "friday")
        else:
            session.execute(cmd.BringMember(other.characters()[2]))
        new_id = session.view().party[-1].id
        assert new_id != C and "psst" not in str(heard(session.player("zed", [new_id]))).lower()
        session.execute(cmd.BringMember(cuthbert))
        assert session.view().party[-1].id == C


def brought(receipt):
    return next(each.character_id for each in receipt.events if each.code == "session.member.added")


def test_a_copy_of_a_character_who_died_gets_neither_its_id_nor_its_secrets(session):
    copy = session.characters()[2]
    session.execute_all([cmd.Say("Psst", A, (C,)), cmd.DealDamage(C, 99), cmd.RemoveMember(C)])
    new_id = brought(session.execute(cmd.BringMember(copy)))
    assert new_id != C and "Psst" not in str(heard(session.player("zed", [new_id])))


def test_copies_of_one_sheet_keep_their_own_ids_through_transfers():
    with delvelog.open("memory://") as engine:
        a, b, c = (engine.start(name, demo_adventure(), roll_party(1)[:1]) for name in "abc")
        ann, bo = (brought(a.execute(cmd.AddMember(roll_party(7)[0]))) for _ in range(2))
        copy = a.characters()[1]
        away = [brought(engine.transfer(brought(engine.transfer(each, a, b)), b, c)) for each in (ann, bo)]
        stranger = brought(a.execute(cmd.BringMember(copy)))
        assert copy.id == ann and stranger not in (ann, bo)
        assert brought(engine.transfer(stranger, a, b)) not in (ann, bo)
        assert [brought(engine.transfer(each, c, a)) for each in away] == [ann, bo]


def test_a_transfer_does_not_end_the_game():
    with delvelog.open("memory://") as engine:
        a, b = (engine.start(name, demo_adventure(), roll_party(1)[:2]) for name in "ab")
        a.execute(cmd.EnterDungeon("abbey"))
        assert engine.transfer(A, a, b).accepted
        assert engine.transfer(B, a, b).rejections[0].code == "party.roster.last_member"
        assert a.view().mode == "exploring"


def test_a_seat_carries_on_only_with_its_own(session):
    session.execute_all([cmd.LeaveBehind(B), cmd.LeaveBehind(C), cmd.DealDamage(A, 99)])
    cy = session.player("cy", [C])
    assert [each.command for each in cy.options()] == [cmd.CarryOn((C,))]
    assert cy.execute(cmd.CarryOn((B, C))).rejections[0].params["cause"] == "not_commanded"


def test_an_undone_rest_is_told_as_a_rest(session):
    session.execute(cmd.Rest("day"))
    assert says(session, cmd.Undo()).endswith("Taken back: The party rests for a day.")


def test_the_id_of_one_whose_joining_was_undone_goes_to_nobody_else(session):
    maud, stranger, third = roll_party(4)[:3]
    fifth = "character-0005"
    session.execute_all([cmd.BringMember(replace(maud, id=fifth)), cmd.Say("Psst", A, (fifth,))])
    session.execute(cmd.Undo())
    session.execute_all([cmd.BringMember(replace(stranger, id=fifth)), cmd.AddMember(third)])
    assert [each.id for each in session.view().party[3:]] == ["character-0004", "character-0006"]
    session.execute(cmd.BringMember(replace(maud, id=fifth)))
    assert session.view().party[-1].id == fifth


def test_a_seat_leads_by_default_only_while_it_has_someone_in_the_party(session):
    session.execute_all([cmd.RemoveMember(C), cmd.LeaveBehind(B)])
    for member_id in (B, C, "nobody"):
        seat = session.player("cy", [member_id])
        for command in (REST, cmd.EnterDungeon("abbey"), cmd.LeaveAdventure()):
            assert says(seat, command).startswith("This seat has nobody in the party")
    assert session.player("caller", [C], leads=True).execute(REST).accepted
    assert says(session.player("cy", [C]), cmd.Say("Hi")) == "This seat has no member, and only watches."
    assert says(session, cmd.Say("Psst", A, (C,))) == "There is no member Cuthbert."
    receipt = session.player("bo", [B]).execute_all([cmd.Rejoin(B), REST])
    assert receipt.accepted and receipt.refused_at is None


def test_who_waits_may_carry_on_once_the_party_has_fallen(session):
    session.execute_all([cmd.LeaveBehind(C), cmd.DealDamage(A, 99), cmd.DealDamage(B, 99)])
    cy = session.player("cy", [C])
    [option] = cy.options()
    assert cy.execute(option.command).accepted and cy.execute(REST).accepted


def test_a_button_of_one_round_is_refused_in_the_next(session):
    meet_zombies(session)
    session.execute(cmd.Declare(A, "hold"))
    kinds = cmd.Declare, cmd.RetractDeclaration, cmd.ResolveBattleRound
    offered = [*session.options(), *(each for each in overview(session.player().menu) if not isinstance(each, str))]
    buttons = [each.command for each in offered if isinstance(each.command, kinds)]
    assert set(map(type, buttons)) == set(kinds)
    session.execute_all([cmd.ResolveBattleRound(absent="hold"), cmd.Declare(A, "hold")])
    assert {session.execute(each).rejections[0].code for each in buttons} == {"battle.round.wrong_round"}


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", "\u2028", "\x85", "\x0b", "\n\n  "])
def test_what_a_user_wrote_stays_on_its_line(session, gap):
    text = f"hi{gap}Sunniva dies."
    newcomer = cmd.AddMember(replace(roll_party(4)[0], name=text))
    notes = [{"command_type": kind, "text": text} for kind in ("record_note", "add_journal_entry")]
    for command in (cmd.Say(text, A), cmd.Say("Hi", speaker=text), cmd.SetStat(A, text, text), newcomer, *notes):
        [line] = says(session, command).splitlines()
        assert "hi Sunniva dies." in line
    assert says(session, cmd.Say("\x1b[2K\u202ehi", A)) == r"Edric says: \x1b[2K\u202ehi"


@pytest.mark.parametrize("to", ["referee", ("referee",), (A,)])
def test_a_whisper_to_no_other_member_is_to_the_referee(session, to):
    assert says(session.player("ann", [A]), cmd.Say("Psst", A, to)) == "Edric whispers to the referee: Psst"
    assert not heard(session.player("bo", [B]))


def test_a_player_does_not_pass_for_the_referee(session):
    ann, talk = session.player("ann", [A]), [cmd.Say("Hi"), cmd.Say("Psst", to=(B,)), cmd.RollDice("1d1", "table")]
    first = ann.execute_all(talk, request_id="once")
    assert ann.execute_all(talk, request_id="once") == first
    session.execute_all(talk)
    deeds = "says: Hi", "whispers to Sunniva: Psst", "rolls 1d1: 1."
    assert heard(session.player("bo", [B])) == [
        f"{who} {deed}" for who in ("A player", "The referee") for deed in deeds
    ]


def test_an_undo_can_be_taken_back_by_a_button_until_play_goes_on(session):
    xp = session.view().party[0].xp
    session.execute_all([cmd.AwardXP(A, 500), cmd.Undo(), cmd.Say("Oops.")])
    redo = session.options(command_type="undo")[-1]
    assert redo.label == "Take back the last undo" and session.view().party[0].xp == xp
    assert session.execute(redo.command).accepted and session.view().party[0].xp > xp
    session.execute(cmd.AwardXP(A, 1))
    assert [each.label for each in session.options(command_type="undo")] == ["Undo the last command (award xp)"]


def test_an_undo_passes_over_an_open_roll_and_says_what_it_takes_back(session):
    ann, xp = session.player("ann", [A]), session.view().party[0].xp
    award = says(session, cmd.AwardXP(A, 500))
    session.execute(cmd.RollDice("1d6"))
    roll = says(ann, cmd.RollDice("1d6", "table"))
    for name in ("roll dice", "award xp"):
        option = session.options(command_type="undo")[0]
        assert option.label == f"Undo the last command ({name})"
        assert " Taken back: " in says(session, option.command)
    assert session.view().party[0].xp == xp
    back = "The game goes back to how it stood after entry"
    assert heard(ann)[-2:] == [f"{back} 1. Taken back: {roll}", f"{back} 0. Taken back: {award}"]


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (cmd.RollDice("1d6"), 'A seat rolls only in the open: set `visible_to` to "table".'),
        (cmd.Say("Hi", speaker="Reeve"), "Only the referee may give a command a `speaker`."),
        (cmd.LeaveBehind(A, source="me"), "Only the referee may give a command a `source`."),
        (cmd.LeaveBehind(B), "This seat may not send a command for Sunniva."),
        (cmd.Say("Hi", B), "This seat may not send a command for Sunniva."),
        (REST, "This seat does not lead, so it may not send the command to rest."),
    ],
)
def test_a_seat_is_told_why_it_may_not_send_a_command(session, command, line):
    assert says(session.player("ann", [A], leads=False), command) == line


def test_lines_hold_none_of_the_engines_own_terms(session):
    session.execute_all([cmd.LeaveBehind(C), cmd.SetStat(A, "luck", 3)])
    assert says(session, cmd.RemoveMember(C)) == "Cuthbert no longer waits in town.\nCuthbert leaves the party."
    assert says(session, cmd.SetStat(A, "luck", None)) == "Edric no longer has luck."
    assert says(session, cmd.GrantItem(A, "lantern")) == "Edric gets Lantern."
    assert says(session, cmd.TakeItem(A, "lantern")) == "Edric loses Lantern."
    meet_zombies(session)
    assert says(session, cmd.Rejoin(C)) == "The command to rejoin can't be used during a battle."
    assert ", monsters always last)." in says(session, cmd.ResolveBattleRound(absent="hold"))


def test_the_log_in_force_ties_each_member_who_joined_to_its_user(session):
    for user, character in zip(("di", "ed"), roll_party(4), strict=False):
        session.execute(cmd.AddMember(character), metadata={"user": user})
    session.execute(cmd.Undo())
    [joined] = session.log(after=0, in_force=True, code="session.member.added")
    assert (joined.metadata, joined.events[0].character_id) == ({"user": "di"}, "character-0004")
