"""The seat of a member who waits in town."""

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay.bot import demo_adventure, roll_party

EDRIC, SUNNIVA = "character-0001", "character-0002"


def test_who_waits_in_town_is_told_so_and_does_not_steer_the_party_below():
    with delvelog.open("memory://") as engine:
        session = engine.start("friday", demo_adventure(), roll_party(1)[:2], seed=1)
        ann, bo = session.player("ann", [EDRIC]), session.player("bo", [SUNNIVA])
        assert bo.execute(cmd.LeaveBehind(SUNNIVA)).accepted
        assert bo.describe(bo.execute(cmd.LightSource(SUNNIVA, "torch"))) == "Sunniva is waiting in town."
        assert [each.label for each in bo.options()] == ["Sunniva: rejoin the party"]

        assert ann.execute(cmd.EnterDungeon("abbey")).accepted
        assert bo.execute(cmd.MoveParty("east")).rejections[0].code == "session.command.not_permitted"
        assert not bo.options() and not bo.menu()
        assert bo.execute(cmd.Say("Good luck!", SUNNIVA)).accepted
        assert session.player("both", [EDRIC, SUNNIVA]).options(command_type="move_party")

        assert ann.execute(cmd.TravelToTown()).accepted
        assert bo.execute(cmd.Rejoin(SUNNIVA)).accepted
