"""A setting belongs to the campaign: it is checked, logged once, amended, and given late."""

import json

import pytest

import delvelog
from delvelog import InputError
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild, verify
from delvelog.replay.fuzz.plan import ON_A_MAP
from delvelog.sessions import snapshots
from delvelog.testing import fuzz
from tests.scenes import hall
from tests.wilderness.lands import NORTH, PLACEMENT, SOUTH, coast, land, route, town, traveller

CRIER = {"id": "crier", "kind": "custom", "shown_when": [{"condition_type": "flag_equals", "key": "news", "value": 1}]}
VALE = land(routes=route("road"), towns=[town("ford", "0504", features=[CRIER])])
SEQUEL = hall() | {"name": "Sequel"}


@pytest.fixture
def session(tmp_path):
    with delvelog.open(tmp_path / "a.db") as engine:
        placement = PLACEMENT | {"flags": {"won": "news"}}
        yield engine.start("g", hall(), [traveller()], seed=1, setting=VALE, placement=placement)


@pytest.mark.parametrize(
    ("setting", "problem"),
    [
        (land(rows=["CC", "C"]), "as long as the first"),
        (land(rows=["C?"]), "the `legend` has no '\\?'"),
        (land(rows=["CC"]), "0505 is off the map"),
        (land(rows=["C" * 100]), "length <= 99"),
        (land("water"), "0505 is water"),
        (land(routes=route("road", ["0101", "0103"])), "0101 is not next to 0103"),
        (land(towns=[town("home", "0101")]), "'home' is already in use"),
        (land(charted=["0100"]), "charted"),
        (land(zones=[{"id": "z", "hexes": ["0101"]}]), "give a `chance_in_six` or a `table`"),
        (hall(), "unknown field"),
    ],
)
def test_a_faulty_setting_is_refused(setting, problem):
    with pytest.raises(InputError, match=problem):
        delvelog.load_setting(setting)


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ({"placement": PLACEMENT}, "needs a setting"),
        ({"setting": VALE}, "give a `placement`"),
        ({"setting": VALE, "placement": {"town": "hom"}}, "no town has the id 'hom'"),
        ({"setting": coast(), "placement": PLACEMENT | {"dungeons": {"hall": {"at": "0909"}}}}, "0909 is water"),
        ({"setting": VALE, "placement": PLACEMENT | {"dungeons": {"pit": {"at": "0101"}}}}, "no dungeon has the id"),
    ],
)
def test_a_faulty_placement_is_refused(more, problem):
    with delvelog.open("memory://") as engine, pytest.raises(InputError, match=problem):
        engine.start("g", hall(), [traveller()], **more)


def test_a_file_may_have_a_bom_and_crlf(tmp_path):
    (path := tmp_path / "vale.json").write_text(json.dumps(VALE, indent=1), "utf-8-sig", newline="\r\n")
    assert delvelog.load_setting(path) == delvelog.load_setting(VALE)


def test_it_is_logged_once_and_the_party_stays_where_it_is(session, tmp_path):
    session.execute_all([cmd.SetOut(), NORTH, cmd.EnterTown()])
    receipt = session.begin(SEQUEL | {"setting": VALE}, placement={"town": "home"}, request_id="next")
    assert session.begin(SEQUEL, placement={"town": "home"}, request_id="next").seq == receipt.seq
    view = session.view()
    assert (view.adventure.name, view.adventure.town, view.journey.town_id) == ("Sequel", "Ford", "ford")
    session.export(path := tmp_path / "g.jsonl")
    assert path.read_text().count('"legend"') == 1
    assert rebuild(path).view() == view
    with pytest.raises(InputError, match="is placed in the setting 'other'"):
        session.begin(SEQUEL | {"setting": VALE | {"id": "other"}, "placement": PLACEMENT}, adventure_id="third")


def test_shared_flags_reach_the_settings_towns_and_later_adventures(session):
    session.execute_all([cmd.SetOut(), NORTH, cmd.EnterTown(), cmd.SetFlag("news", 1)])
    assert not session.view().town_features
    session.execute(cmd.SetFlag("won", 1))
    assert [each.feature_id for each in session.view().town_features] == ["crier"]
    session.begin(SEQUEL, placement={"town": "ford", "flags": {"heard": "news"}})
    assert session.view().flags == {"heard": 1}
    session.execute_all([cmd.SetFlag("heard", 2), cmd.ResumeAdventure("The Hall")])
    assert session.view().flags == {"won": 2, "news": 1}


def test_an_amendment_holds_for_every_adventure_and_through_snapshots(session, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "CLOSEST", 1)
    session.begin(SEQUEL, placement=PLACEMENT)
    assert session.amend(setting=VALE | {"name": "The Dale"}).accepted
    assert [each.path for each in list(session.log())[-1].command.changes] == ["/setting/name"]
    assert session.amend(SEQUEL | {"hooks": ["Go."]}).accepted
    for adventure_id in ("The Hall", "Sequel"):
        session.execute(cmd.ResumeAdventure(adventure_id))
        session.execute_all([cmd.RecordNote("a note")] * 600)
        with delvelog.open(tmp_path / "a.db") as engine:
            assert engine.session("g").view() == session.view()
        assert session.view().journey.setting == "The Dale"
    assert verify(session).ok
    assert [each.params for each in session.amend(setting=land()).rejections] == [{"kind": "town", "id": "ford"}]


def test_no_amendment_floods_the_dungeon_of_an_adventure_that_waits(session):
    session.begin(SEQUEL, placement={"town": "home", "dungeons": {"hall": {"at": "0101"}}})
    session.execute(cmd.ResumeAdventure("The Hall"))
    flooded = VALE | {"region": VALE["region"] | {"rows": ["W" + "C" * 8, *VALE["region"]["rows"][1:]]}}
    assert [each.params for each in session.amend(setting=flooded).rejections] == [{"kind": "hex", "id": "0101"}]


@pytest.mark.parametrize("way", ["amend", "begin"])
def test_a_campaign_that_began_without_one_is_given_one(way):
    with delvelog.open("memory://") as engine:
        session = engine.start("g", hall(), [traveller()])
        assert session.execute(cmd.SetOut()).rejections[0].code == "travel.map.none"
        assert getattr(session, way)(SEQUEL, setting=VALE, placement=PLACEMENT).accepted
        assert session.execute_all([cmd.SetOut(), NORTH, cmd.EnterDungeon("hall")]).accepted
        assert verify(session).ok
        session.execute(cmd.Undo(0))
        assert session.view().journey is None


def test_an_adventure_with_no_placement_is_played_off_the_map(session):
    session.begin(SEQUEL)
    assert session.execute_all([cmd.EnterDungeon("hall"), cmd.TravelToTown()]).accepted
    assert session.view().journey is None
    session.execute(cmd.ResumeAdventure("The Hall"))
    assert session.view().journey.town_id == "home"


@pytest.mark.parametrize("pattern", [{"pattern_type": "hex_entered", "at": "0504"}, {"pattern_type": "town_entered"}])
def test_an_edited_adventure_is_verified_in_the_logs_setting(session, pattern):
    session.execute_all([cmd.SetOut(), NORTH, SOUTH, cmd.EnterTown()])
    assert verify(session, adventure=hall(hooks=["Go."])).ok
    assert not verify(session, adventure=hall(triggers=[{"id": "t", "when": pattern}])).ok


def test_a_fuzzed_game_on_a_map_is_clean():
    report = fuzz(seed=1, games=1, first_game=ON_A_MAP - 1, jobs=1)
    assert report.ok
    assert "travel.journey.begun" in report.events.reached
