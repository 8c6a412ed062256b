import pytest

import delvelog
from delvelog import InputError
from delvelog.domain import commands as cmd
from tests.scenes import EAST, ENTER, A, B, C, hall, hero, hold
from tests.table.test_declaring import battle, codes

BARRED = ["session.command.not_permitted"]


def town():
    return delvelog.open("memory://").start("s", hall(), [hero(gp=50, cha=18), hero(gp=50)], seed=1)


def test_a_seat_that_does_not_lead_acts_only_for_its_members():
    session = town()
    ann = session.player("ann", [A], leads=False)
    assert ann.execute(cmd.PurchaseEquipment(A, ("torch",))).accepted
    assert ann.execute({"command_type": "stir_dice", "nonce": "a"}).accepted
    assert codes(ann.execute(cmd.PurchaseEquipment(B, ("torch",)))) == BARRED
    assert codes(ann.execute(ENTER)) == BARRED
    assert codes(ann.execute(cmd.ReorderParty((B, A)))) == BARRED
    assert session.player("bo", [B]).execute(ENTER).accepted
    assert codes(ann.execute(EAST)) == BARRED
    assert codes(session.player("all", leads=False).execute(EAST)) == BARRED
    assert ann.options()
    assert {option.command.character_id for option in ann.options() if hasattr(option.command, "character_id")} == {A}
    assert not ann.options(command_type="move_party")


def test_only_a_leader_forces_a_round_that_names_nobody():
    session = battle()
    ann = session.player("ann", [A], leads=False)
    assert session.player("bo", [B], leads=False).execute(cmd.Declare(B, "attack")).accepted
    assert codes(ann.execute(cmd.ResolveBattleRound(hold_rest=True))) == BARRED
    assert ann.execute(cmd.ResolveBattleRound((hold(A),))).accepted


@pytest.mark.parametrize("start", [town, battle])
def test_a_guest_sends_nothing_and_sees_what_players_do(start):
    session = start()
    guest = session.player("guest", members=[], leads=False)
    assert guest.options() == ()
    for command in [*(option.command for option in session.options()), {"command_type": "stir_dice", "nonce": "a"}]:
        assert codes(guest.execute(command)) == BARRED
    assert guest.view() == session.player().view()


def test_a_seat_commands_its_own_retainers_only_when_told_to():
    session = town()
    hire = {"command_type": "hire_retainer", "employer_id": A, "character": hero(gp=9), "offer_modifier": 2}
    while len(session.view().party) < 3:
        assert session.execute(hire).accepted
    buy = cmd.PurchaseEquipment(C, ("torch",))
    assert codes(session.player("ann", [A]).execute(buy)) == BARRED
    assert codes(session.player("bo", [B], retainers=True).execute(buy)) == BARRED
    ann = session.player("ann", [A], retainers=True, leads=False)
    assert buy in [option.command for option in ann.options(character_id=C)]
    assert ann.execute(buy).accepted


@pytest.mark.parametrize("given", [{"leads": "no"}, {"retainers": None}])
def test_a_power_is_given_by_a_bool(given):
    with pytest.raises(InputError):
        town().player("ann", [A], **given)


def test_a_seat_whose_member_is_not_in_the_party_cannot_stir():
    session = delvelog.open("memory://").start("s", hall(), [hero()], seed=1)
    receipt = session.player("ann", ["nobody"], leads=False).execute({"command_type": "stir_dice", "nonce": "a"})
    assert [each.code for each in receipt.rejections] == ["session.command.not_permitted"]
