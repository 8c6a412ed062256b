import json

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.base.errors import InputError
from delvelog.replay import verify
from delvelog.replay.bot import demo_adventure
from delvelog.testing import check_golden, record_golden, update_golden
from tests.campaigns.games import HOME, level_of, module, play
from tests.scenes import EAST, ENTER, hero
from tests.test_command_line import run  # noqa: F401 (a fixture)

LOOT = (ENTER, EAST, cmd.TakeTreasure("chest"))


@pytest.fixture
def session():
    return delvelog.open("memory://").start("game", module(), [hero()], seed=1)


def edit(name="The Hall", gp=50, turns=1, description=""):
    document = module(name) | {"description": description}
    level_of(document)["areas"][0]["features"][0]["coins"]["gp"] = gp
    document["town"]["travel_turns"]["hall"] = turns
    return document


def parts_at(session, document):
    return [each.seq for each in verify(session, adventure=document).differences]


def test_an_edit_that_the_game_never_meets_passes(session):
    play(session, *LOOT)
    assert verify(session, adventure=edit(description="Damp.")) == verify(session)


def test_the_first_difference_is_shown(session):
    looted = play(session, *LOOT).seq
    play(session, cmd.OpenDoor("east"))
    verdict = verify(session, adventure=edit(gp=70))
    assert verdict.status == "edit_differs"
    [difference] = verdict.differences
    assert (verdict.ok, difference.seq, difference.kind) == (False, looted, "events")
    assert "would be 70, not 50" in difference.detail


def test_a_refusal_and_a_lost_follow_up(session):
    play(session, *LOOT)
    walled = module()
    del level_of(walled)["edges"]["1,0:west"]
    for document, expected in ((walled, (2, "refused")), (module() | {"triggers": []}, (3, "follow_ups"))):
        assert [(each.seq, each.kind) for each in verify(session, adventure=document).differences] == [expected]


def test_an_undo_goes_back_within_the_edited_game(session):
    play(session, ENTER, cmd.Undo())
    looted = play(session, *LOOT).seq
    assert parts_at(session, edit(gp=70)) == [looted]


def test_in_a_campaign_only_the_adventure_of_that_name_is_replaced(session):
    first = play(session, *LOOT).seq
    play(session, HOME)
    session.begin(module("The Crypt"))
    second = play(session, *LOOT).seq
    play(session, HOME, cmd.ResumeAdventure("The Hall"), ENTER)
    assert parts_at(session, edit()) == parts_at(session, edit("The Crypt")) == []
    assert parts_at(session, edit(gp=70)) == [first]
    assert parts_at(session, edit("The Crypt", gp=70)) == [second]
    with pytest.raises(InputError, match="no adventure named 'The Moor'; it has 'The Crypt', 'The Hall'"):
        verify(session, adventure=edit("The Moor"))


def test_an_edit_of_any_edition_is_made_to_them_all(session):
    play(session, ENTER, HOME)
    session.amend(edit(turns=5))
    play(session, ENTER, HOME)
    session.amend(edit(turns=9))
    play(session, cmd.Undo())
    looted = play(session, *LOOT).seq
    for turns in (1, 5, 9):
        assert parts_at(session, edit(turns=turns, description="Damp.")) == []
        assert parts_at(session, edit(turns=turns, gp=70)) == [looted]


def test_an_edit_that_takes_away_a_members_class_is_named():
    warden = hero("magic_user") | {"class_id": "warden"}
    session = delvelog.open("memory://").start("game", module(), [warden])
    with pytest.raises(InputError, match=r"the log's party.*'warden'"):
        verify(session, adventure=module() | {"classes": []})


def test_a_golden_is_brought_up_to_an_edit(session, tmp_path, run):  # noqa: F811
    session.amend(edit(turns=5))
    play(session, *LOOT)
    record_golden(session, golden := tmp_path / "golden.jsonl")
    (path := tmp_path / "edited.json").write_text(json.dumps(edit(turns=5, gp=70)))
    assert check_golden(golden, adventure=path) and update_golden(golden, adventure=path).changed
    assert "verified" in run("verify", str(golden), "--adventure", str(path))
    assert verify(golden).ok and verify(golden, adventure=path).ok and not verify(golden, adventure=edit(turns=5)).ok


def test_the_verb(run, tmp_path):  # noqa: F811
    run("golden", "record", "goldens")
    assert run("golden", "check", "goldens", "--adventure", "hall.json").endswith("ok\n")
    (tmp_path / "rich.json").write_text((tmp_path / "hall.json").read_text().replace('"gp":100', '"gp":700'))
    shown = run("golden", "check", "goldens", "--adventure", "rich.json", status=1)
    assert "entry 4 differs" in shown and "50      350" in shown
    assert "party.json" in run("golden", "check", "goldens", "--adventure", "party.json", status=2)


def test_another_adventures_golden_is_never_rewritten(session, tmp_path):
    play(session, *LOOT)
    record_golden(session, golden := tmp_path / "golden.jsonl")
    recorded = golden.read_bytes()
    with pytest.raises(InputError, match="no adventure named 'The Bell of Nether Sallow'; it has 'The Hall'"):
        update_golden(golden, adventure=demo_adventure())
    assert golden.read_bytes() == recorded
    assert update_golden(golden, adventure=edit("The Renamed Hall")).changed
