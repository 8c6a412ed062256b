"""The logs and stores that each release wrote open whole, read as they did, and play on."""

import pytest

import delvelog
from delvelog.replay import rebuild, verify
from delvelog.stores.positions import row_of
from tests.goldens.pins import differences
from tests.releases.known import EVERY_SESSION

every_session = pytest.mark.parametrize(("release", "name"), EVERY_SESSION, ids=str)
AUD, BRAN = "character-0001", "character-0002"
EAST, WEST, NORTH = ({"command_type": "move_party", "direction": each} for each in ("east", "west", "north"))


def fed(engine, after=None):
    return [f"{row_of(item.position)} {item.session} {item.entry.seq}" for item in engine.feed(after)]


def test_every_session_opens_whole(engine, release, kind, tmp_path):
    assert engine.sessions() == release.sessions
    for name in release.sessions:
        session = engine.session(name)
        assert session.head == release.kept(kind)["heads"][name]
        session.export(exported := tmp_path / f"{name}.jsonl")
        assert exported.read_bytes() == release.log(name, kind).read_bytes()


@every_session
def test_a_stored_session_reads_as_it_was_pinned(engine, release, kind, name):
    assert list(differences(release.log(name, kind), engine.session(name))) == []


def test_a_saved_position_resumes_the_feed(engine, release, kind):
    feed = release.kept(kind)["feed"]
    positions = [int(item.split()[0]) for item in feed]
    assert fed(engine) == feed
    for index in (0, len(feed) // 2, len(feed) - 1):
        assert fed(engine, positions[index]) == feed[index + 1 :]

    sent = [(name, engine.session(name).execute(WEST).seq) for name in ("what-if", "friday")]
    assert [(item.session, item.entry.seq) for item in engine.feed(positions[-1])] == sent
    assert fed(engine)[: len(feed)] == feed


@pytest.mark.parametrize("name", ["friday", "what-if"])
def test_a_retried_request_gets_its_first_receipt(engine, name):
    session = engine.session(name)
    head, firsts = session.head, {entry.request_id: entry for entry in session.log()}
    gift = {"command_type": "grant_coins", "character_id": AUD, "coins": {"gp": 5}}

    receipt = session.execute(gift, actor="dm", request_id="dm-1")
    assert (receipt.seq, receipt.events) == (firsts["dm-1"].seq, firsts["dm-1"].events)
    assert session.player("ann", [AUD]).execute(EAST, request_id="ann-1").seq == firsts["ann-1"].seq
    with pytest.raises(delvelog.InputError, match="already used"):
        session.execute(WEST, actor="dm", request_id="dm-1")
    assert session.head == head


def test_a_refusal_is_kept_and_later_ones_follow_it(engine):
    session = engine.session("friday")
    assert not session.execute(NORTH, actor="dm").accepted
    old, new = session.refusals()
    assert (old.actor, old.seat, old.request_id, old.command.direction) == ("ann", True, "ann-2", "north")
    assert old.at.startswith("2000-01-01")
    assert [each.code for each in old.rejections] == ["exploration.move.blocked"]
    assert (new.actor, new.after_seq) == ("dm", session.seq)


def explore(session):
    assert session.player("ann").execute(WEST, request_id="ann-3").accepted
    assert session.view().location.position == (2, 0)


def finish_the_battle(session):
    assert (session.view().mode, session.view().encounter.round) == ("battle", 1)
    weapons = {AUD: "sword", BRAN: "dagger"}
    for _ in range(100):
        if (view := session.view()).mode != "battle":
            break
        blow = {"action": "attack", "target_group_id": view.encounter.groups[0].id}
        declarations = [blow | {"character_id": each, "weapon_id": weapons[each]} for each in view.encounter.declarers]
        assert session.execute({"command_type": "resolve_battle_round", "declarations": declarations}).accepted
    assert session.view().mode in ("exploring", "game_over")


def reward_the_victors(session):
    view = session.view()
    assert (view.mode, view.location.kind) == ("victory", "dungeon")
    assert session.execute({"command_type": "award_xp", "character_id": AUD, "amount": 100}).accepted
    assert session.view().party[0].xp == view.party[0].xp + 100


def go_back_to_the_first_adventure(session):
    assert session.execute({"command_type": "place_party", "location": {"kind": "town"}}).accepted
    assert session.execute({"command_type": "resume_adventure", "adventure_id": "The Hall"}).accepted
    assert session.view().adventure.name == "The Hall"


PLAY_ON = {
    "campaign": go_back_to_the_first_adventure,
    "friday": explore,
    "what-if": explore,
    "mid-battle": finish_the_battle,
    "won": reward_the_victors,
}


def check_played_on(session, log):
    """The old entries are still there, and today's rules give every new one."""
    old = rebuild(log)
    assert session.seq > old.seq
    assert rebuild(session, old.seq).head == old.head
    assert rebuild(session).view() == session.view()
    verdict = verify(session)
    assert verdict.status != "altered"
    assert [each for each in verdict.differences if each.seq > old.seq] == []


@every_session
def test_a_stored_session_plays_on(store, release, kind, name):
    with delvelog.open(store) as engine:
        PLAY_ON[name](engine.session(name))
    with delvelog.open(store) as engine:
        check_played_on(engine.session(name), release.log(name, kind))


@every_session
def test_an_imported_log_plays_on(release, name):
    with delvelog.open("memory://") as engine:
        session = engine.import_log(release.log(name), name).session
        PLAY_ON[name](session)
        check_played_on(session, release.log(name))
