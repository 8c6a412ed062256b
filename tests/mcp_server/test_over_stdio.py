import subprocess

import msgspec
import pytest
from mcp import MCPError

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.events import AnyEvent
from delvelog.projections.views.game import PlayerView
from delvelog.replay import verify
from delvelog.replay.bot import Bot
from tests.mcp_server.clients import DELVELOG, over_stdio
from tests.rulings.policies import policy
from tests.scenes import ENTER, A, corridor, hall, hero, room

SEED = 918273645546372819


class Outcome(msgspec.Struct):
    accepted: bool
    events: list[AnyEvent]
    rejections: list[Rejection]


def play_out(model, session):
    """The bot, which knows only what the tools give it, plays until it has nothing left to do."""
    bot = Bot()
    while True:
        seen = model.view(session=session, limit=1000) | model.view(session=session, part="map")
        view = msgspec.convert({key: seen[key] for key in PlayerView.__struct_fields__}, PlayerView)
        if not (command := bot.choose(view)):
            return view
        receipt = model.execute(session=session, command=msgspec.to_builtins(command))
        assert all(event.pop("says") is not None for event in receipt["events"])
        bot.observe(command, msgspec.convert(receipt, Outcome))


def test_a_model_wins_the_demo_and_gets_its_ruling_back(tmp_path):
    store, swing = tmp_path / "game.db", {"type": "attempt", "params": {"action": "swing on the bell rope"}}
    ruling = policy("rope", match={"/action": "swing on the bell rope"}, scope="session", scope_id="demo")
    with over_stdio("--store", store, "--actor", "model-1") as model:
        model.start_session(name="demo", seed=1)
        asked = model.query(session="demo", **swing)
        assert (asked["data"]["reason_code"], asked["table_decision"]) == ("gm-discretion", None)
        assert model.execute(session="demo", command={"command_type": "record_ruling", "policy": ruling})["accepted"]

        assert play_out(model, "demo").mode == "victory"

        again = model.query(session="demo", **swing)
        assert again["table_decision"]["outcome"] == "Outcome of rope."
        assert again["rule_result"] == asked["rule_result"]
        assert "Outcome of rope." in str(model.table_evaluation(session="demo", **swing)["advisories"])
        assert model.query(session="demo", at=0, **swing)["table_decision"] is None
    with delvelog.open(store) as engine:
        assert verify(engine.session("demo")).ok
        assert {entry.actor for entry in engine.session("demo").log() if entry.cause is None} == {"model-1"}


def test_a_players_server_yields_no_secret(tmp_path):
    store = tmp_path / "SECRET-store.db"
    trap = {"kind": "room", "trigger": "enter", "effect": {"manual": "SECRET trap"}}
    level = corridor(
        doors={2: {"kind": "secret"}}, areas=[room(0, description="SECRET"), room(3, name="SECRET", trap=trap)]
    )
    with delvelog.open(store) as engine:
        engine.start("SECRET-table", hall(), [hero()])
        session = engine.start("ours", hall(level), [hero("thief")], seed=SEED)
        hidden = policy("SECRET-ruling", scope="session", scope_id="ours", visibility="dm-only")
        for command in (
            cmd.SetFlag("SECRET-flag", "SECRET"),
            cmd.RecordNote("SECRET note"),
            cmd.MarkTriggerFired("SECRET-trigger"),
            {"command_type": "record_ruling", "policy": hidden},
            cmd.AwardXP(A, 5, source="SECRET:source"),
            ENTER,
        ):
            assert session.execute(command, actor="dm", request_id=f"SECRET-{session.seq}").accepted
        secrets = ["SECRET", str(SEED), *(entry.hash for entry in session.log(0))]

    with over_stdio("--store", store, "--as", "player", "--session", "ours", mode="legacy") as model:
        assert set(model.tools) == {
            "view", "legal_commands", "command_schema", "execute", "log", "catalog", "query", "table_evaluation"
        }  # fmt: skip
        for direction in ("east", "east"):
            model.execute(command={"command_type": "move_party", "direction": direction})
            model.legal_commands()
        assert model.view()["location"]["position"] == [1, 0]
        for at in range(model.view()["seq"] + 2):
            for part in ("view", "map", "party", "journal", "treasure", "rulings", "triggers"):
                model.call("view", part=part, at=at)
        assert len(model.log(after=-1)["entries"]) == 4
        assert model.query(type="attempt")["table_decision"] is None
        model.table_evaluation(type="attempt")
        assert model.query(type="record_note", params={"text": "x"})["verdict"] == "illegal"
        assert "may not send" in model.execute(command={"command_type": "set_flag", "key": "a", "value": 1})["reason"]
        assert "unknown field `session`" in model.error("view", session="ours")
        assert "unknown field `table_policy`" in model.error("query", type="attempt", table_policy={})
        assert "no 'set_flag'" in model.error("command_schema", type="set_flag")
        assert "that you can send" in model.error("legal_commands", command_type="set_flag")
        for tool in ("start_session", "list_sessions", "why"):
            with pytest.raises(MCPError, match="no tool") as raised:
                model.call(tool)
            assert raised.value.code == -32602
    assert [secret for secret in secrets if secret in "".join(model.heard)] == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["--as", "player"], "the store has 2: give --session"), (["--member", A], "give --as player too")],
)
def test_a_server_that_would_reach_further_than_meant_does_not_start(tmp_path, arguments, complaint):
    with delvelog.open(tmp_path / "delvelog.db") as engine:
        for name in "ab":
            engine.start(name, hall(), [hero()])
    done = subprocess.run([DELVELOG, "mcp", *arguments], cwd=tmp_path, input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr
