"""Finding, following and deleting work in a store that an earlier release wrote, under that release's grants."""

from itertools import islice

import pytest

import delvelog
from tests.read_models.models import Copy, in_force
from tests.releases.known import FIRST_SESSIONS
from tests.releases.test_stored import WEST
from tests.scenes import hall, hero


def test_sessions_are_found_alike_before_and_after_an_upgrade(engine, release):
    engine.start("new", hall(), [hero()], labels={"guild": "42"}, campaign_id="new")

    def searches():
        asked = [{}, {"labels": {"guild": "42"}}, {"campaign_id": "new"}, {"after": "won", "limit": 2}]
        return [engine.find(**each) for each in [*asked, {"campaign_id": "autumn"}]]

    before = searches()
    names = [[each.name for each in found] for found in before]
    assert names == [[*release.sessions, "new"], ["new"], ["new"], ["mid-battle", "what-if"], FIRST_SESSIONS]
    unindexed = len(release.sessions) if release.number == 1 else 0
    assert (engine.upgrade(), engine.upgrade()) == (unindexed, 0)
    assert searches() == before


def test_a_follower_goes_on_from_a_saved_position(engine):
    feed = list(engine.feed())
    items = engine.follow(feed[2].position)
    assert list(islice(items, len(feed) - 3)) == feed[3:]
    seq = engine.session("friday").execute(WEST).seq
    assert next(items).entry.seq == seq


def test_a_session_is_archived_with_no_upgrade(engine, release, tmp_path):
    feed = list(engine.feed())
    engine.archive("friday", tmp_path / "friday.jsonl")
    assert (tmp_path / "friday.jsonl").read_bytes() == release.log("friday").read_bytes()
    assert list(engine.feed()) == [item for item in feed if item.session != "friday"]
    assert [each.name for each in engine.find()] == release.sessions[1:]
    with pytest.raises(delvelog.SessionNotFoundError, match="was deleted"):
        engine.session("friday")


def test_deleting_every_session_blanks_all_that_the_release_stored(engine, release):
    records = engine._store._records
    last = records.last_position()
    for name in release.sessions:
        engine.delete(name)
    left = {
        "" if topic.startswith("-") else topic.partition("#")[0] for *_, topic, _ in records.between(0, last, 10_000)
    }
    of_the_one_deleted_before = {"delvelog.card", "delvelog.deleted", "delvelog.tombstone"}
    assert left == {""} | (of_the_one_deleted_before if release.number > 1 else set())


def test_a_read_model_skips_what_the_releases_fork_copied(engine, store, kind, request):
    assert {item.session for item in engine.feed() if item.copied} == {"what-if"}
    if kind == "postgres":
        with pytest.raises(delvelog.StoreError, match="needs CREATE"):
            engine.update(Copy(store))
        request.getfixturevalue("postgres").execute(f"GRANT CREATE ON SCHEMA {store.rpartition('=')[2]} TO PUBLIC")
    engine.update(model := Copy(store))
    assert model.rows() == in_force(engine)
