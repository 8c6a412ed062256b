"""What release 2 added to a store is still there: erasures, undos, amendments, labels, tombstones and checkpoints."""

import pytest

import delvelog
from delvelog import audit
from delvelog.replay import verify
from tests.releases.known import RELEASES

pytestmark = pytest.mark.parametrize("release", RELEASES[1:], ids=str)


def lines(session):
    return [each.text for each in session.view().journal]


def test_the_erasure_undo_and_amendment_stand(engine):
    session = engine.session("campaign")
    view, verdict = session.view(), verify(session)
    assert lines(session)[:2] == ["[erased]", "A line by bo."]
    assert view.party[0].inventory.purse.gp == 40
    assert (view.adventure.id, view.adventure.name) == ("second", "The Great Hall")
    assert [len(each) for each in (verdict.erasures, verdict.undos, verdict.amendments)] == [1, 1, 1]


def test_another_person_can_be_erased(engine):
    line = {"command_type": "add_journal_entry", "text": "A line by bo."}
    session = engine.session("campaign")
    first = session.execute(line, actor="bo", request_id="bo-1").seq
    assert session.erase(actor="bo") == (first,)
    assert lines(session)[:2] == ["[erased]", "[erased]"]
    assert verify(session).status != "altered"


def test_labels_find_the_living_and_the_deleted_name_stays_taken(engine, release, kind):
    assert [each.name for each in engine.find(labels={"guild": "7"})] == ["campaign"]
    assert [(each.name, each.head) for each in engine.deleted()] == [("gone", release.kept(kind)["deleted"])]
    with pytest.raises(delvelog.SessionExistsError):
        engine.fork("friday", "gone")


def test_a_signed_checkpoint_still_fits(engine, release, kind):
    kept, session = release.kept(kind), engine.session("campaign")
    seen = audit.open_checkpoint(kept["checkpoint"], kept["key"])
    assert session.execute({"command_type": "roll_dice", "expression": "1d6"}).accepted
    private, public = audit.generate_key("games.example.org")
    later = audit.open_checkpoint(session.checkpoint(private), public)
    assert audit.check_consistency(seen, later, session.prove_consistency(seen.size, later.size))
    assert verify(session, checkpoints=[kept["checkpoint"]], key=kept["key"]).status != "altered"
