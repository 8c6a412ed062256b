import asyncio

import msgspec
import pytest

import delvelog
from delvelog import InputError, aio
from delvelog.domain import commands as cmd
from delvelog.projections.menu import overview
from tests.mcp_server.clients import in_process, over_stdio
from tests.scenes import ENTER, A, hall, hero

PAYMENT = cmd.RecordFact("payment", {"card": "HOSTS-OWN"}, "host")
SPAWN = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=30)
NOT_PERMITTED = ["session.command.not_permitted"]


@pytest.fixture(params=[False, True], ids=["plain", "erasable"])
def engine(request, tmp_path):
    with delvelog.open(tmp_path / "games.db", record_refusals=True) as engine:
        session = engine.start("friday", hall(), [hero()], seed=1, erasable=request.param)
        session.execute(PAYMENT, actor="llm", request_id="m-1")
        session.execute(cmd.RecordFact("plot", {"traitor": "Osric"}), metadata={"trace": "HOSTS-OWN"})
        yield engine


def codes(receipt):
    return [each.code for each in receipt.rejections]


def test_it_sends_players_commands_and_those_that_are_listed(engine):
    session = engine.session("friday")
    model = session.referee("llm", allow=["spawn_monsters", "record_fact"])
    forged = cmd.TurnParty("east", source="quest:x")
    for barred in (cmd.AwardXP(A, 10**9), cmd.Undo(0), PAYMENT, forged):
        assert codes(model.execute(barred)) == NOT_PERMITTED
    assert model.execute_all([ENTER, cmd.Undo(0)]).refused_at == 1
    assert session.seq == 2 and len(list(session.refusals())) == 5
    assert model.execute_all([ENTER, SPAWN, cmd.RecordFact("plot")]).accepted
    assert {entry.actor for entry in session.log(2)} == {"llm"}
    assert codes(session.referee().execute(cmd.EndEncounter())) == NOT_PERMITTED


def test_its_options_and_menu_have_only_what_it_may_send(engine):
    model = engine.session("friday").referee(allow=["heal", "grant_coins"])
    listed = {each.command for each in model.options() if isinstance(each.command, cmd.RefereeCommand)}
    assert {each.command_type for each in listed} == {"heal", "grant_coins"}
    assert {each.command for each in overview(model.menu, "referee")} == listed


class Everything(list):
    apply = list.append

    def result(self):
        return self


def test_no_reading_has_what_is_the_hosts(engine):
    session = engine.session("friday")
    model, followed = session.referee("llm"), session.referee("llm").follow()
    readings = [list(model.log()), model.project(Everything()), [next(followed), next(followed)]]
    assert [[entry.seq for entry in each] for each in readings] == [[0, 2]] * 3
    readings += [model.view(), model.patch(0), model.why("entry", 2), model.project("journal")]
    assert b"HOSTS-OWN" not in (told := msgspec.json.encode(readings)) and b"Osric" in told
    with pytest.raises(InputError, match="the host's own"):
        model.why("entry", "1")
    assert [entry.seq for entry in session.log(kind="payment")] == [1]
    assert list(session.player(members=[A]).log(0)) == []


@pytest.mark.parametrize(("allow", "said"), [(["spawn_monster"], "did you mean"), ("say", "`allow`"), ([1], "`allow`")])
def test_allow_is_a_list_of_command_types(engine, allow, said):
    with pytest.raises(InputError, match=said):
        engine.session("friday").referee(allow=allow)


def test_it_has_an_async_twin(engine, tmp_path):
    async def main():
        async with aio.open(tmp_path / "games.db") as awaited:
            model = (await awaited.session("friday")).referee("llm")
            return codes(await model.execute(cmd.Undo())), [entry.seq async for entry in model.log()]

    assert asyncio.run(main()) == (NOT_PERMITTED, [0, 2])


def test_over_mcp_no_referee_reads_or_writes_the_hosts_facts(engine):
    with in_process(engine, session="friday") as model:
        assert [[each["seq"] for each in model.log(brief=brief)["entries"]] for brief in (False, True)] == [[0, 2]] * 2
        assert "the host's own" in model.error("why", subject="entry", of=1)
        assert not model.execute(command=msgspec.to_builtins(PAYMENT))["accepted"]
        assert model.execute(command=msgspec.to_builtins(cmd.AwardXP(A, 5)))["accepted"]
        assert "HOSTS-OWN" not in "".join(model.heard)


def test_mcp_allow(engine, tmp_path):
    with over_stdio("--store", tmp_path / "games.db", "--allow", "spawn_monsters,say", "--allow", "heal") as model:
        assert {"start_session", "begin_adventure", "amend_adventure"}.isdisjoint(model.tools)
        assert model.execute(session="friday", command=msgspec.to_builtins(ENTER))["accepted"]
        legal = model.legal_commands(session="friday")
        assert {"spawn_monsters", "heal"} <= legal["fill_in"].keys() and "award_xp" not in str(legal)
        assert not model.execute(session="friday", command={"command_type": "undo"})["accepted"]
        assert model.execute(session="friday", command=msgspec.to_builtins(SPAWN))["accepted"]
