import pytest

import delvelog
from delvelog.domain import commands as cmd
from tests.scenes import ENTER, A
from tests.sessions.games import BATCH, ROLL, award, ring, start, xp

BUY = cmd.PurchaseEquipment(A, ("crowbar",))
PAY = {"command_type": "grant_coins", "character_id": A, "coins": {"gp": 100}}


@pytest.fixture
def session():
    return start(delvelog.open("memory://"))


def test_a_retry_after_a_restart_gets_the_first_receipt(durable_store):
    with delvelog.open(durable_store) as engine:
        first = start(engine).execute(ring(), actor="dm", request_id="msg-1")
        engine.session("friday").execute(award(100))
    with delvelog.open(durable_store) as engine:
        session = engine.session("friday")
        assert session.execute(ring(), actor="dm", request_id="msg-1") == first
        assert (first.seq, first.last_seq, session.seq, xp(session)) == (1, BATCH, BATCH + 1, 101)


def test_a_copied_log_remembers_its_requests(session, tmp_path):
    rolled = session.execute(ROLL, actor="dm", request_id="msg-1")
    entered = session.player("dm").execute(ENTER, request_id="msg-1")
    session.export(tmp_path / "friday.jsonl")
    with delvelog.open(tmp_path / "other.db") as engine:
        copy = engine.import_log(tmp_path / "friday.jsonl", "copy").session
        assert copy.execute(ROLL, actor="dm", request_id="msg-1") == rolled
        assert copy.player("dm").execute(ENTER, request_id="msg-1") == entered
        assert copy.head == session.head


def test_the_json_form_of_a_command_is_the_same_command(session):
    first = session.execute(award(5), request_id="msg-1")
    again = {"amount": 5, "source": None, "character_id": A, "command_type": "award_xp"}
    assert session.execute(again, request_id="msg-1") == first


def test_a_retry_is_answered_although_its_expected_seq_has_passed(session):
    first = session.execute(ROLL, request_id="msg-1", expected_seq=0)
    assert session.execute(ROLL, request_id="msg-1", expected_seq=0) == first


@pytest.mark.parametrize("other", [ring(1), ROLL])
def test_an_id_is_for_one_command(session, other):
    session.execute(ring(True), request_id="msg-1")
    with pytest.raises(delvelog.InputError, match=r"'msg-1'.*another command"):
        session.execute(other, request_id="msg-1")
    assert session.seq == BATCH


def test_each_actor_has_its_own_ids(session):
    for actor, request_id in [(None, "a:b"), ("a", "b"), ("a", "b:c"), ("a:b", "c"), ("b", "b")]:
        session.execute(award(1), actor=actor, request_id=request_id)
    assert xp(session) == 5


def test_a_refusal_is_decided_again(session):
    assert not session.execute(BUY, request_id="msg-1").accepted
    session.execute(PAY)
    assert session.execute(BUY, request_id="msg-1").accepted


def test_a_seat_cannot_fetch_the_referees_receipt(session):
    session.execute(ROLL, actor="dm", request_id="msg-1")
    receipt = session.player("dm").execute(ROLL, request_id="msg-1")
    assert (receipt.events, receipt.rejections[0].code) == ((), "session.command.not_permitted")


def test_a_seat_cannot_use_up_the_referees_ids(session):
    assert session.player("dm").execute(ENTER, request_id="msg-1").accepted
    session.execute(award(100), actor="dm", request_id="msg-1")
    assert xp(session) == 100


def test_refusals_can_be_recorded_beside_the_log(durable_store):
    with delvelog.open(durable_store, record_refusals=True) as engine:
        session = start(engine)
        head = session.head
        receipt = session.execute(BUY, actor="dm", request_id="msg-1")
        session.player("discord:42").execute(ROLL)
    with delvelog.open(durable_store) as engine:
        session = engine.session("friday")
        session.execute(BUY)  # this engine records none
        referees, players = session.refusals()
        assert (referees.actor, referees.request_id, referees.after_seq) == ("dm", "msg-1", 0)
        assert (referees.command, referees.rejections) == (BUY, receipt.rejections)
        assert (players.actor, players.seat, players.at[-1]) == ("discord:42", True, "Z")
        assert (session.head, len(list(engine.feed()))) == (head, 1)
