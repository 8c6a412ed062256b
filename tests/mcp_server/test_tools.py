import json

import pytest
from jsonschema import Draft202012Validator

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.queries import QUESTIONS
from tests.mcp_server.clients import in_process
from tests.rulings.policies import CONTEXT, manifest, policy
from tests.scenes import A, B, hall, hero

AWARD = {"command_type": "award_xp", "character_id": A, "amount": 100}


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        engine.start("friday", hall(), [hero(), hero()], seed=1)
        yield engine


@pytest.fixture
def model(engine):
    with in_process(engine, session="friday", actor="model") as model:
        yield model


def test_the_tool_list_is_under_16_kb_and_every_schema_stands_alone(engine):
    with in_process(engine) as model:
        assert len("".join(model.heard).encode()) < 16_000
        for tool in model.tools.values():
            Draft202012Validator.check_schema(tool.input_schema)
            assert tool.input_schema["type"] == "object" and "$ref" not in str(tool.input_schema)
        assert [name for name, tool in model.tools.items() if not tool.annotations.read_only_hint] == [
            "start_session",
            "execute",
            "improvise",
            "begin_adventure",
            "amend_adventure",
        ]


def test_every_command_and_query_has_a_schema(model):
    for name in [*cmd.COMMANDS, *QUESTIONS]:
        Draft202012Validator.check_schema(model.command_schema(type=name))
    award = Draft202012Validator(model.command_schema(type="award_xp"))
    assert award.is_valid(AWARD) and not award.is_valid(AWARD | {"amount": -1})


def test_a_rejection_is_a_result_with_a_reason(model):
    receipt = model.execute(command={"command_type": "move_party", "direction": "east"})
    assert (receipt["accepted"], receipt["reason"]) == (False, "move_party can't be done in the mode town.")
    assert receipt["rejections"][0]["code"] == "session.command.wrong_mode"


def test_a_retry_gets_the_first_receipt(model):
    assert model.execute(command=AWARD, request_id="a") == model.execute(command=AWARD, request_id="a")
    assert model.view()["party"][0]["xp"] == 100
    assert "another command" in model.error("execute", command=AWARD | {"amount": 1}, request_id="a")
    assert "is at entry 1, not 0" in model.error("execute", command=AWARD, expected_seq=0)


def test_malformed_arguments_are_errors_that_say_what_to_mend(model):
    assert "`command`" in model.error("execute")
    assert "$.amount" in model.error("execute", command=AWARD | {"amount": "much"})
    assert "$.limit" in model.error("log", limit=0)
    assert "journal" in model.error("view", part="diary")
    assert "no entry 7" in model.error("view", at=7)


def test_a_view_leaves_out_the_map_and_says_what_else_it_left(model, engine):
    for command in (cmd.EnterDungeon("hall"), *(cmd.AddJournalEntry(text) for text in "abc")):
        engine.session("friday").execute(command)
    view = model.view(limit=2)
    assert "map" not in view
    assert ([line["text"] for line in view["journal"]], view["left_out"]) == (["b", "c"], {"journal": 1})
    assert [line["text"] for line in model.view(part="journal", at=2)["entries"]] == ["a"]
    assert len(model.view(part="map")["map"][0]["cells"]) == 1
    assert model.view(part="encounter") == {"seq": 4, "mode": "exploring", "encounter": None}


def test_the_log_is_read_in_pages_and_without_the_adventure(model):
    for character in (A, B, A):
        model.execute(command=AWARD | {"character_id": character})

    def page(**arguments):
        log = model.log(**arguments)
        return [entry["seq"] for entry in log["entries"]], log["more"]

    assert page(limit=2) == ([2, 3], True)
    assert page(after=0, limit=2) == ([1, 2], True)
    assert page(after=1, limit=2) == ([2, 3], False)
    assert page(character=B, code="session.xp") == ([2], False)
    assert model.log()["entries"][0]["command"] == {"command_type": "start_session"}


def test_why_traces_a_figure_to_its_sender(model):
    model.execute(command=AWARD)
    why = model.why(subject="xp", of=A)
    assert (why["total"], why["reasons"][-1]["chain"][-1]["actor"]) == (100, "model")


def test_queries_take_a_policy_and_its_context_without_a_session(engine):
    asked = {"type": "attempt", "table_policy": manifest(policy()), "policy_context": CONTEXT}
    with in_process(engine) as model:
        assert model.query(**asked)["table_decision"]["policy_id"] == "p"
        assert "Outcome of p." in str(model.table_evaluation(**asked)["advisories"])
        assert model.query(type="attempt", table_policy=manifest(policy()))["table_decision"] is None


def test_a_player_commands_only_its_own_members(engine):
    buy = {"command_type": "purchase_equipment", "item_ids": ["torch"]}
    with in_process(engine, session="friday", seat=True, members=[A]) as model:
        assert "may not send" in model.execute(command=buy | {"character_id": B})["reason"]
        assert "costs 1 gp" in model.execute(command=buy | {"character_id": A})["reason"]


def test_a_model_can_name_no_file_but_those_in_the_documents_folder(engine, tmp_path):
    (folder := tmp_path / "offered").mkdir()
    (outside := tmp_path / "outside.json").write_text(json.dumps(hall()))
    (folder / "hall.json").write_text("\ufeff" + json.dumps(hall()) + "\r\n")
    (folder / "party.json").write_text(json.dumps([hero(name="Ann")]))
    (folder / "pointer.json").write_text(json.dumps(str(outside)))
    with in_process(engine, documents=folder) as model:
        for name in (str(outside), "../outside.json"):
            assert "no document" in model.error("start_session", name="x", adventure=name)
            assert "no document" in model.error("start_session", name="x", party=name)
        assert "holds no adventure" in model.error("start_session", name="x", adventure="pointer.json")
        assert model.start_session(name="a", adventure="hall.json", party="party.json")["party"][0]["name"] == "Ann"
        assert model.start_session(name="b", adventure=hall())["adventure"]["name"] == "The Hall"
        assert model.list_sessions() == {
            "sessions": ["friday", "a", "b"],
            "documents": ["hall.json", "party.json", "pointer.json"],
        }


def test_errors_name_neither_the_store_nor_a_fault_within(tmp_path, monkeypatch):
    with delvelog.open(tmp_path / "SECRET.db") as engine, in_process(engine) as model:
        model.start_session(name="a", adventure=hall())
        assert "already has that name" in model.error("start_session", name="a", adventure=hall())
        assert "no session" in model.error("view", session="b")
        monkeypatch.setattr(delvelog.Session, "view", lambda *_: {}["SECRET"])
        assert "the server failed" in model.error("view", session="a")
        engine.close()
        assert "same request_id" in model.error("execute", session="a", command=AWARD)
    assert "SECRET" not in "".join(model.heard)
