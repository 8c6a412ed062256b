import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import delvelog
from delvelog import aio
from delvelog.cli import app
from delvelog.domain import commands as cmd
from delvelog.replay import verify
from tests.house.test_open_table import PICK, goods
from tests.scenes import ENTER, A, B, hall, hero

WAND = {"instance_type": "magic_item", "instance_id": "magic-item-0001", "template_id": "wand_of_cold"}
SPAWN = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=30)


def tables(engine, erasable=False):
    mira = hero(name="Mira", gp=100)
    mira["inventory"]["items"] = [WAND | {"charges_remaining": 3, "identified": True}]
    home = engine.start("home", hall(items=[PICK]), [mira, hero(name="Hild")], seed=1, erasable=erasable)
    gifts = [
        cmd.GrantItem(A, "pick"),
        cmd.GrantValuable(character_id=A, name="Ruby", value_gp=500),
        cmd.AwardXP(A, 300),
    ]
    assert home.execute_all([*gifts, {"command_type": "deposit", "character_id": A, "coins": {"gp": 40}}]).accepted
    return home, *(
        engine.start(name, hall(), [hero(name=name)], seed=2, erasable=erasable) for name in ("east", "west")
    )


def miras(*sessions):
    return [(each.name, member) for each in sessions for member in each.characters() if member.name == "Mira"]


def test_no_undo_loses_or_doubles_her():
    home, east, _ = tables(engine := delvelog.open("memory://"))
    assert engine.transfer(A, "home", "east").accepted
    for session in (home, east):
        assert session.execute(cmd.RollDice("1d6")).accepted and session.execute(cmd.Undo()).accepted
        for undo in (cmd.Undo(), cmd.Undo(0)):
            assert [each.code for each in session.execute(undo).rejections] == ["session.undo.crosses_a_transfer"]
    assert [name for name, _ in miras(home, east)] == ["east"]


@pytest.mark.parametrize("erasable", [False, True])
def test_a_character_goes_round_three_sessions_and_back_and_loses_nothing(any_store, erasable):
    with delvelog.open(any_store) as engine:
        home, east, west = sessions = tables(engine, erasable)
        [(_, before)] = [(_, mira)] = miras(*sessions)
        for source, target in [(home, east), (east, west), (west, home)]:
            assert engine.transfer(mira.id, source.name, target, actor="dm").accepted
            [(where, mira)] = miras(*sessions)
            assert (where, goods(mira)) == (target.name, goods(before))
            target.execute(cmd.AwardXP(mira.id, 100))
            before = replace(before, xp=before.xp + 100)
            *_, arrival, _ = (why := target.why("xp", "Mira")).reasons
            assert next(target.log(arrival.seq - 1)).command.source == f"transfer:{source.name}"
            assert why.total == mira.xp + 100
        assert (mira.id, mira.xp) == (A, 500) and all(verify(each).ok for each in sessions)
        assert [home.why(each, "Mira").total for each in ("xp", "coins", "hp")] == [600, 6000, 8]
        assert (home.why("item", "pick").total, east.why("xp", "Mira").total, home.why("xp").total) == (1, 400, 600)


def test_a_refusal_at_either_end_changes_neither(any_store):
    with delvelog.open(any_store) as engine:
        home, east, _ = tables(engine)
        east.execute_all([ENTER, SPAWN])
        before = home.view(), east.view()
        assert [engine.transfer(each, home, east).rejections[0].code for each in (A, "nobody")] == [
            "session.command.wrong_mode",
            "session.command.unknown_member",
        ]
        assert (home.view(), east.view()) == before


def test_one_who_waits_in_town_can_go():
    engine = delvelog.open("memory://")
    home, east, _ = tables(engine)
    home.execute_all([cmd.LeaveBehind(A), ENTER])
    assert engine.transfer(A, home, east).accepted and [name for name, _ in miras(home, east)] == ["east"]


def test_a_retry_moves_nobody(any_store):
    with delvelog.open(any_store) as engine:
        home, east, west = tables(engine)
        first = engine.transfer(A, home, east, "t-1")
        assert engine.transfer(A, "home", "east", request_id="t-1") == first and east.seq == first.last_seq
        for other in [(B, home, east), (A, home, west), (A, west, east), (A, east, home)]:
            with pytest.raises(delvelog.InputError, match="already used"):
                engine.transfer(*other, "t-1")


def test_a_transfer_does_not_wake_the_unconscious():
    home, *_ = tables(engine := delvelog.open("memory://"))
    home.execute_all([cmd.SetRuleset({"death_at": -10}), cmd.DealDamage(A, 12)])
    with pytest.raises(delvelog.InputError, match="unconscious"):
        engine.transfer(A, "home", "east")


def test_bad_ends_are_refused():
    engine = delvelog.open("memory://")
    home, east, _ = tables(engine)
    for arguments in [(A, home, "home"), (A, home, tables(delvelog.open("memory://"))[1]), (5, home, east), (A, 5, 6)]:
        with pytest.raises(delvelog.InputError):
            engine.transfer(*arguments)
    with pytest.raises(delvelog.SessionNotFoundError):
        engine.transfer(A, home, "nowhere")


def test_rivals_that_pass_her_to_and_fro_never_copy_her(durable_store):
    def work(names):
        with delvelog.open(durable_store) as engine:
            for _ in range(12):
                for _, mira in miras(engine.session(names[0])):
                    engine.transfer(mira.id, *names)
                engine.session(names[1]).execute(cmd.RollDice("1d6"))

    with delvelog.open(durable_store) as engine, ThreadPoolExecutor(4) as pool:
        sessions = tables(engine)
        list(pool.map(work, [("home", "east"), ("east", "home"), ("home", "west"), ("west", "home")]))
        assert len(miras(*sessions)) == 1 and all(verify(each).ok for each in sessions)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("stride", [97, pytest.param(1, marks=pytest.mark.soak)])
def test_a_kill_at_any_line_leaves_her_in_one_session(durable_store, stride):
    def die_at(line):
        lines = count()

        def trace(frame, event, _):
            if event == "line" and next(lines) == line:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace if "delvelog/sessions/" in (name := frame.f_code.co_filename) or "/backends/" in name else None

        sys.settrace(trace)

    with delvelog.open(durable_store) as engine:
        home, east, _ = tables(engine)
        for line in count(0, stride):
            [(where, mira)] = miras(home, east)
            ends = ("home", "east") if where == "home" else ("east", "home")
            if not (child := os.fork()):
                try:
                    die_at(line)
                    engine.transfer(mira.id, *ends, str(line))
                finally:
                    os._exit(0)
            was_killed = os.waitpid(child, 0)[1]
            for each in (home, east):  # a write waits for any commit that the child had sent
                each.execute(cmd.RollDice("1d6"))
            assert len(miras(home, east)) == 1
            assert engine.transfer(mira.id, *ends, str(line)).accepted
            assert [name for name, _ in miras(home, east)] == [ends[1]]
            if not was_killed:
                break
        assert line and verify(home).ok and verify(east).ok


def test_the_verb_and_the_async_engine_transfer_too(tmp_path):
    async def back():
        async with aio.open(store) as engine:
            east = await engine.session("east")
            return await engine.transfer((await east.characters())[-1].id, east, "home")

    with delvelog.open(store := str(tmp_path / "campaign.db")) as engine:
        sessions = tables(engine)
        done = CliRunner().invoke(app, ["transfer", "mira", "home", "east", "--store", store])
        assert "Mira" in done.output and [name for name, _ in miras(*sessions)] == ["east"]
        assert asyncio.run(back()).accepted and [name for name, _ in miras(*sessions)] == ["home"]
