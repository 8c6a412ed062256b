from collections import Counter

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import GP
from delvelog.replay import simulate, verify
from delvelog.replay.bot import autoplay, demo_adventure, demo_sequel, roll_party
from delvelog.replay.bot.demo import PLACEMENTS, demo_setting
from delvelog.replay.bot.roster import wealth_cp
from tests.bot.islands import errand, errand_document, setting


def codes(session):
    return Counter(event.code for entry in session.log() for event in entry.events)


def commands(session):
    return Counter(type(entry.command) for entry in session.log())


def start(adventure, seed=1):
    return delvelog.open("memory://").start("game", adventure, roll_party(seed, 4), seed=seed)


def test_three_placed_adventures_are_won_by_road_and_by_boat_and_the_books_balance():
    session = start(errand("mill", "ford", "0102", gold=900))
    for sequel in (errand("barrow", "port", "0301"), errand("isle", "port", "0703"), None):
        autoplay(session, 2_000, seed=1)
        assert session.view().mode == "victory"
        assert not sequel or session.begin(sequel).accepted
    sent = commands(session)
    assert sent[cmd.BuyTransport] == 1 and sent[cmd.Embark] >= 2 and sent[cmd.Rest] and not sent[cmd.PlaceParty]
    assert verify(session).ok
    ledger = session.project("treasure")
    assert sum(ledger.balances_cp.values()) == 0
    assert any(each.why == "purchase" and each.value_cp >= 200 * GP for each in ledger.postings)
    for member in session.view().party:
        assert ledger.balances_cp[member.id] == wealth_cp([member])
        assert ledger.balances_cp.get(f"bank:{member.id}", 0) == member.banked.coins.value_cp


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_a_site_in_trackless_jungle_and_comes_home(seed):
    jungle = setting(["jjjjjj"] * 6, {"ford": "0101"}, roads=[], charted=[])
    autoplay(session := start(errand("ruin", "ford", "0505", jungle), seed), 3_000, seed=seed, referee=False)
    assert session.view().mode == "victory"


def test_it_scouts_for_a_site_that_is_on_no_chart():
    session = start(errand("cave", "ford", "0301", charted=False))
    autoplay(session, 3_000, referee=False)
    assert session.view().mode == "victory"


def test_it_stops_when_it_cannot_pay_for_the_only_way():
    far = setting(["sswwwwws"] * 3, {"port": "0202"}, roads=[])
    session = start(errand("isle", "port", "0802", far))
    autoplay(session, 400, referee=False)
    assert session.view().mode != "victory" and not commands(session)[cmd.BuyTransport]


def test_a_placed_adventure_is_simulated_whole_or_by_the_room():
    adventure = errand("mill", "ford", "0301")
    assert simulate(adventure, games=3, level=4, jobs=1).endings["victory"] == 3
    assert simulate(adventure, games=1, level=4, jobs=1, room="mill/1/hall").endings["victory"] == 1


def test_the_demo_crosses_its_setting():
    first = delvelog.load_adventure(demo_adventure(), setting=demo_setting(), placement=PLACEMENTS["demo"])
    session = delvelog.open("memory://").start("demo", first, roll_party(1), seed=1)
    autoplay(session, 20_000, seed=1)
    assert session.begin(demo_sequel(), placement=PLACEMENTS["sequel"]).accepted
    autoplay(session, 20_000, seed=1)
    view = session.view()
    assert (view.mode, view.journey.town_id) == ("victory", "upper-sallow")
    assert any(getattr(event, "name", None) == "Middle Sallow" for entry in session.log() for event in entry.events)


def test_an_edit_that_leaves_out_the_setting_is_played_in_the_logs_own():
    autoplay(session := start(errand("mill", "ford", "0301")), 500)
    assert verify(session, adventure=errand_document("mill")).ok
    assert verify(session, adventure=errand_document("mill", gold=11)).status == "edit_differs"
