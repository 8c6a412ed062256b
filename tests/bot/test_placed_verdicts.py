import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.importers import maps
from delvelog.importers.check import check_adventure
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.replay.bot.demo import PLACEMENTS, demo_setting
from delvelog.testing import explore
from tests.bot.islands import errand, errand_document, setting

INLAND = {"ford": "0103"}


def wins(adventure, found):
    session = delvelog.open("memory://").start("game", adventure, found.party, seed=found.seed)
    return all(session.execute(each).accepted for each in found.witness) and session.view().mode == "victory"


def warnings(adventure):
    return " ".join(each.message for each in check_adventure(msgspec.json.encode(adventure), "it").warnings)


def with_trigger(name, when, *consequences):
    return errand_document(name) | {"triggers": [{"id": "t", "when": when, "consequences": list(consequences)}]}


@pytest.mark.parametrize(("at", "boats"), [("0301", 0), ("0703", 1)])
def test_the_witness_makes_the_journey_with_no_referee_to_carry_it(at, boats):
    found = explore(adventure := errand("isle", "ford", at))
    assert (found.verdict, found.findings, found.unsettled) == ("winnable", (), ())
    sent = [type(each) for each in found.witness]
    assert wins(adventure, found) and cmd.PlaceParty not in sent and sent.count(cmd.BuyTransport) == boats
    assert not warnings(adventure)


def test_the_demo_can_be_won_in_its_setting():
    adventure = delvelog.load_adventure(demo_adventure(), setting=demo_setting(), placement=PLACEMENTS["demo"])
    found = explore(adventure)
    assert found.verdict == "winnable" and not found.findings and wins(adventure, found)


def test_an_island_is_out_of_reach_if_no_town_is_on_the_water():
    found = explore(adventure := errand("isle", "ford", "0703", setting(towns=INLAND)))
    assert found.verdict == "unwinnable"
    assert any(each.kind == "unreachable" and "hex 0703" in each.message for each in found.findings)
    assert "no way by land or by boat leads to the site of 'isle'" in warnings(adventure)


def test_a_boat_that_the_party_cannot_pay_for_leaves_it_unknown():
    found = explore(errand("isle", "port", "0802", setting(["sswwwwws"] * 3, {"port": "0202"}, roads=[])))
    assert found.verdict == "unknown" and found.unsettled


def test_a_party_that_is_put_on_an_island_has_no_way_home():
    away = {"command_type": "place_party", "location": {"kind": "wilderness"}, "hex": "0703"}
    document = with_trigger("mill", {"pattern_type": "item_acquired", "item_id": "mill-relic"}, away)
    found = explore(adventure := errand("mill", "ford", "0301", document=document))
    assert found.verdict == "unknown" and "stranded" in [each.kind for each in found.findings]
    assert "hex 0703, from which no way" in warnings(adventure)


@pytest.mark.parametrize(
    "when", [{"pattern_type": "hex_entered", "at": "0404"}, {"pattern_type": "town_entered", "town_id": "port"}]
)
def test_a_win_that_lies_off_the_road_is_never_ruled_out(when):
    document = errand_document("mill")
    document["quests"][0]["objectives"].append({"id": "visit", "when": {"pattern": when}})
    found = explore(adventure := errand("mill", "ford", "0301", document=document))
    assert (found.verdict, found.findings) == ("unknown", ()) and "doesn't follow" in found.unsettled[0]
    assert "never" not in warnings(adventure)


def test_generated_regions_load_and_differ():
    dungeon = maps.generate(1, 1)
    made = [maps.generated_text(maps.in_a_region(dungeon, seed)) for seed in range(40)]
    loaded = [delvelog.load_adventure(msgspec.json.decode(each)) for each in made]
    assert len({each.setting.region.rows for each in loaded}) == 40
    assert all(len(each.setting.towns) == 3 for each in loaded)


def test_a_generated_dungeon_is_won_in_its_region():
    adventure = maps.in_a_region(maps.generate(7, 1), 7)
    assert explore(adventure).verdict == "winnable" and not warnings(adventure)
    autoplay(session := delvelog.open("memory://").start("game", adventure, roll_party(1, 4), seed=1), 4_000)
    assert session.view().mode == "victory"
