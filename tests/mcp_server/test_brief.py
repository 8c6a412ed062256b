import json

import pytest
from msgspec import to_builtins

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay.bot import demo_adventure, roll_party
from delvelog.replay.fuzz.generators.adventures import KEY
from tests.mcp_server.clients import in_process, over_stdio
from tests.scenes import A, corridor, hall, hero, room

ORCS = room(2, encounter={"monsters": [{"template_id": "orc", "count_fixed": 2}], "stance": "attacks"})
PAIR = [hero(name=name, level=5, hp=40, gp=30, wields=["sword"]) for name in ("Hild", "Osric")]


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        engine.start("s", hall(corridor(doors={1: {}}, areas=[ORCS])), PAIR, seed=1)
        yield engine


def labels(model, **narrowing):
    legal = model.legal_commands(**narrowing)
    members = legal.get("members", {}).items()
    owned = [f"{name}: {words}" for names, each in members for name in names.split(", ") for words in each]
    return legal.get("party", []) + owned


def test_a_player_shops_explores_and_fights_by_labels_alone(tmp_path):
    with delvelog.open(tmp_path / "game.db") as engine:
        engine.start("s", hall(corridor(doors={1: {}}, areas=[ORCS])), PAIR, seed=1)
    with over_stdio("--store", tmp_path / "game.db", "--as", "player", "--brief") as model:
        assert "purchase_equipment" in model.legal_commands()["more"]
        assert "Hild: buy Lantern for 10 gp" in labels(model, command_type="purchase_equipment")
        assert "Lantern" in model.execute(command="Hild: buy Lantern for 10 gp")["says"][-1]
        model.execute(command=next(each for each in labels(model) if each.startswith("Enter")))
        assert "east: shut door, unexplored" in model.view()["here"]
        for label in ("Open the door to the east", "Go east", "Go east"):
            assert label in labels(model)
            assert model.execute(command=label)["accepted"]
        said = []
        while (view := model.view())["mode"] == "battle":
            name = view["encounter"]["yet_to_declare"][0]
            wanted = (f"{name}: attack", f"{name}: close")
            said += model.execute(command=next(each for each in labels(model) if each.startswith(wanted)))["says"]
        assert view["mode"] == "exploring"
        assert any(line.startswith(("Hild hits Orc", "Hild misses Orc")) for line in said)
        assert not [line for line in said if "(secret)" in line or "-000" in line]


@pytest.mark.parametrize("seat", [True, False])
def test_the_brief_labels_are_exactly_the_options(engine, seat):
    reader = engine.session("s").player() if seat else engine.session("s")
    with in_process(engine, session="s", seat=seat, brief=True) as model:
        more = model.legal_commands()["more"].split()
        listed = labels(model) + [label for each in more for label in labels(model, command_type=each)]
    assert sorted(listed) == sorted(option.label for option in reader.options())


def test_each_brief_reply_is_under_a_quarter_of_the_full_one():
    engine = delvelog.open("memory://")
    session = engine.start("s", demo_adventure(), roll_party(1, 3), seed=1)
    with in_process(engine, session="s", seat=True) as model:

        def share(tool, **arguments):
            full, brief = (json.dumps(getattr(model, tool)(**arguments, brief=each)) for each in (False, True))
            return len(brief) / len(full)

        assert share("view") < 0.25
        assert share("legal_commands", command_type="purchase_equipment") < 0.25
        session.execute(cmd.EnterDungeon("abbey"))
        assert share("legal_commands") < 0.25
        session.execute(cmd.SpawnMonsters(template_id="zombie", count_fixed=4, distance_feet=5))
        session.execute(cmd.EngageBattle())
        round_ = model.legal_commands()["accepted"]["resolve_battle_round"]["examples"][0]
        assert share("execute", command=round_, request_id="once") < 0.25


def test_a_label_that_is_no_option_gets_the_nearest(engine):
    with in_process(engine, session="s") as model:
        assert "'Hild: buy Lantern for 10 gp'" in model.error("execute", command="Hild: buy lantern for 10gp")


def test_a_stale_label_is_not_taken_for_another_items(engine):
    game = engine.session("s")
    game.execute(cmd.GrantItem(A, "sword_plus_1"))
    with in_process(engine, session="s") as model:
        assert "'Hild: equip Sword (unidentified)'" in model.error("execute", command="Hild: equip Sword")


@pytest.mark.parametrize("seat", [False, True])
def test_a_label_that_is_retried_later_gets_its_first_receipt(engine, seat):
    [enter] = engine.session("s").options(command_type="enter_dungeon")
    with in_process(engine, session="s", seat=seat) as model:
        first = model.execute(command=enter.label, request_id="once")
        assert first["accepted"] and model.execute(command=enter.label, request_id="once") == first
        assert "already used" in model.error("execute", command="Hild: buy Lantern for 10 gp", request_id="once")


def test_a_referee_undoes_and_reads_what_is_in_force_and_facts_by_kind(engine):
    with in_process(engine, session="s", brief=True) as model:
        model.execute(command=to_builtins(cmd.AwardXP(A, 100)))
        model.execute(command={"command_type": "record_fact", "kind": "chat.said"})
        assert model.execute(command="Undo the last command")["accepted"]
        assert [each["seq"] for each in model.log(in_force=True)["entries"]] == [0, 2]
        (fact,) = model.log(kind="chat.said")["entries"]
        assert fact["says"][0].startswith("(secret) ")


def test_a_whole_number_may_be_written_with_a_point(engine):
    with in_process(engine, session="s") as model:
        assert model.log(limit=5.0) == model.log(limit=5)
        assert model.execute(command={"command_type": "award_xp", "character_id": A, "amount": 7.0})["accepted"]
        assert "$.limit" in model.error("log", limit=5.5)


def test_a_player_that_does_not_lead_is_offered_no_move(engine):
    with in_process(engine, session="s", seat=True, members=[A], leads=False) as model:
        assert "party" not in model.legal_commands(brief=True)
        assert "may not send" in model.legal_commands()["refused"]["enter_dungeon"]


def test_the_catalog_gives_an_adventures_own_rows_to_the_referee_alone(engine):
    engine.start("own", hall(items=[KEY]), PAIR)
    with in_process(engine, session="own") as referee, in_process(engine, session="own", seat=True) as player:
        assert player.catalog(kind="item", id="sword")["row"]["cost_gp"] == 10
        assert player.catalog(kind="spells")["names"]["sleep"] == "Sleep"
        assert player.catalog()["kinds"]["classes"] >= 7
        assert referee.catalog(kind="item", id=KEY["id"])["row"]["name"] == KEY["name"]
        assert "no item row" in player.error("catalog", kind="item", id=KEY["id"])
        assert "needs a `kind`" in player.error("catalog", id="sword")
