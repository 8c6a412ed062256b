import pytest

from tests.journeys.coast import ADVENTURE, PARTY, PLACEMENT, SETTING
from tests.mcp_server.clients import in_process


@pytest.fixture(params=["referee", "seat"])
def play(request, prompt, session):
    return prompt(session if request.param == "referee" else session.player())


@pytest.mark.parametrize("line", ["se", "go southeast", "march south east", "Travel southeast, by the road"])
def test_a_heading_crosses_a_hex(play, session, line):
    said = play("set out", line)

    assert session.view().journey.hex == "0201"
    assert "== The Coast, 0201: clear ==" in said
    assert "northeast (road, clear)" in said


def test_a_spent_day_needs_a_camp_or_a_forced_march(play, session):
    play("se ne se ne", "sw nw")
    assert session.view().journey.march_left_rounds == 0

    assert "Try `camp`" in play("sw")
    assert "a full day's rest is owed" in play("forced march sw")
    assert "8 hours left" in play("camp")


def test_go_takes_the_party_to_a_town_a_dungeon_and_home(play, session):
    assert "== Saltgate ==" in play("go to saltgate")
    assert "You may enter hall." in play("go hall")
    play("enter", "e")
    assert session.view().mode == "exploring"

    play("home")
    assert session.view().journey.town_id == "ash"


def test_out_leaves_a_dungeon_for_its_hex_and_enter_goes_into_a_town(play, session):
    play("go hall", "enter", "out")
    assert (session.view().mode, session.view().journey.hex) == ("traveling", "0302")

    play("go 0101", "leave town", "enter")
    assert session.view().mode == "town"


def test_mounts_and_boats_are_bought_loaded_and_boarded(play, session):
    assert "Mule 30" in play("shop")
    assert "Transport: 2 mules." in play("Hild buy two mules")
    assert "Baggage: 100 gp" in play("Hild load 100 gp")
    play("Osric load rations", "Hild unload rations", "Hild unload 40 gp", "abandon mule")
    journey = session.view().journey
    assert (journey.baggage.coins.gp, journey.baggage.items, journey.transport[0].quantity) == (60, (), 1)

    assert "a canoe (aboard)" in play(
        "abandon mule", "Hild unload 60 gp", "go saltgate", "Osric buy canoe", "out", "board"
    )
    assert "Gulls wheel" in play("go gull point")
    assert "moored: here" in play("go ashore")


def test_hunting_foraging_and_mistakes(play):
    assert "hunts for 8 hours" in play("set out", "hunt")
    assert "by itself" in play("forage")
    assert "outdoors already" in play("set out")
    assert "rides whenever" in play("mount")
    assert "`ne` or `se`" in play("east")
    assert "Saltgate" in play("go narnia")
    assert "0101 to 0810" in play("go 0911")
    assert "in the wilderness" in play("Hild buy torch")
    assert "can't do that alone" in play("Hild go saltgate")
    assert "lost unawares" in play("help travel")


def test_the_map_draws_even_columns_lower(play):
    lines = play("map").split("\n")

    assert lines[2:5] == [
        "01 [seT]      cl=       seT       cl*",
        "         cl=       cl=       cl~        .",
        "02   .        foD        .         .",
    ]
    assert "  Saltgate: 0501, 4 hexes northeast" in lines


def test_undo_takes_back_a_whole_trip(prompt, session):
    prompt(session)("go saltgate", "undo")

    assert session.view().journey.town_id == "ash"


def test_a_model_starts_and_plays_a_journey(engine):
    with in_process(engine) as model:
        model.start_session(name="m", adventure=ADVENTURE, party=PARTY, setting=SETTING, placement=PLACEMENT)
    with in_process(engine, session="m", seat=True) as model:
        assert "Saltgate (0501, 4 hexes northeast)" in model.view(brief=True)["known_places"]
        for label in ("Set out from town", "Travel southeast, by the road"):
            assert label in model.legal_commands(brief=True)["party"]
            assert model.execute(command=label, brief=True)["accepted"]

        seen = model.view(brief=True)
        assert (seen["place"], seen["here"][0]) == ("The Coast, 0201: clear", "northeast: road, clear")
        assert "chart" not in model.view()["journey"]
        assert len(model.view(part="journey")["journey"]["chart"]) == 8
