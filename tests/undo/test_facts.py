"""A host's own facts and metadata, and the types that it is given."""

import jsonschema
import msgspec
import pytest

import delvelog
from delvelog import schemas
from delvelog.domain import commands as cmd
from delvelog.replay import diff, verify
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.report import report
from tests.rulings.policies import policy
from tests.scenes import ENTER, A, B, hall, hero


@pytest.fixture
def engine():
    with delvelog.open("memory://", record_refusals=True) as engine:
        yield engine


@pytest.fixture
def session(engine):
    return engine.start("friday", hall(), [hero(), hero()], seed=1)


def test_a_fact_reaches_only_those_that_it_is_for(session):
    for audience in ("referee", "table", [B]):
        fact = {"command_type": "record_fact", "kind": "chat.said", "data": {"to": f"for-{audience[0]}"}}
        assert session.execute(fact | {"visible_to": audience}).accepted

    def heard(reader):
        return [each.events[0].data["to"] for each in reader.log(kind="chat")]

    assert heard(session) == ["for-r", "for-t", f"for-{B}"]
    assert heard(session.player(members=[A, B])) == ["for-t", f"for-{B}"]
    assert heard(session.player(members=[A])) == heard(session.player()) == ["for-t"]
    assert f"for-{B}" not in report(session, player=True)
    assert list(session.log(kind="chat.s")) == []
    assert verify(session).ok


@pytest.mark.parametrize("data", [{"text": "x" * 70_000}, {"n": float("nan")}, [1], {"raw": b"x"}])
def test_unusable_data_and_metadata_are_refused(session, data):
    with pytest.raises(delvelog.InputError):
        session.execute({"command_type": "record_fact", "kind": "chat.said", "data": data})
    with pytest.raises(delvelog.InputError):
        session.execute(ENTER, metadata=data)
    assert session.seq == 0


def test_a_fact_for_nobody_known_is_refused(session):
    receipt = session.execute(cmd.RecordFact("chat.said", {}, ("character-0009",)))
    assert receipt.rejections[0].code == "session.command.unknown_member"


def test_metadata_is_kept_for_the_referee_alone(engine, session):
    seat = session.player("ann")
    first = seat.execute(ENTER, request_id="m-1", metadata={"trace": "4bf9"})
    assert seat.execute(ENTER, request_id="m-1", metadata={"trace": "other"}) == first
    assert [each.metadata for each in session.log()] == [None, {"trace": "4bf9"}]
    assert b"4bf9" not in msgspec.json.encode([first, seat.view(), list(seat.log())])
    twin = engine.start("twin", hall(), [hero(), hero()], seed=1)
    twin.execute(ENTER)
    assert diff(session, twin).same


def test_a_view_can_leave_out_the_journal(session):
    for text in "abc":
        session.execute(cmd.AddJournalEntry(text))
    for reader in (session, session.player()):
        shown = [[line.text for line in reader.view(journal=lines).journal] for lines in (None, 9, 2, 0)]
        assert shown == [list("abc"), list("abc"), list("bc"), []]
    with pytest.raises(delvelog.InputError, match="journal"):
        session.view(journal=-1)


def test_each_result_decodes_from_its_json_and_fits_its_schema(engine):
    session = engine.start("friday", demo_adventure(), roll_party(1), seed=1)
    session.execute({"command_type": "record_ruling", "policy": policy()})
    seat, entered = session.player(), session.execute(cmd.EnterDungeon("abbey"))
    autoplay(session, commands=60, seed=1)
    results = {
        "receipt": [entered, session.execute(cmd.ReorderParty((A,))), seat.execute(cmd.Undo())],
        "entry": [*session.log(until=3)],
        "told": [*seat.log(until=3)],
        "feed_item": [[*engine.feed()][-1]],
        "option": seat.options()[:3],
        "view": [seat.view()],
        "referee_view": [session.view()],
        "party_projection": [session.project("party")],
        "journal": [session.project("journal")],
        "treasure": [session.project("treasure")],
        "triggers": [session.project("triggers")],
        "explanation": [session.why("hp")],
        "query_receipt": [session.query("move_party", {"direction": "north"})],
        "verdict": [verify(session)],
    }
    for name, some in results.items():
        schema = schemas.schema(name)
        assert schema["$schema"] == schemas.DIALECT and b'"items":false' not in msgspec.json.encode(schema)
        for result in some:
            text = msgspec.json.encode(result)
            decoded = msgspec.json.decode(text, type=type(result))
            assert msgspec.json.encode(decoded) == text
            assert decoded == result or name == "query_receipt"  # whose `data` may be any JSON
            jsonschema.Draft202012Validator(schema).validate(msgspec.json.decode(text))
    (refusal, _) = [*session.refusals()][-2:]
    assert msgspec.json.decode(msgspec.json.encode(refusal), type=delvelog.RecordedRefusal) == refusal


def test_documents_fit_their_schemas_with_an_envelope_or_without():
    def fits(name, document):
        plain = msgspec.json.decode(msgspec.json.encode(document))
        return jsonschema.Draft202012Validator(schemas.schema(name)).is_valid(plain)

    assert fits("adventure", demo_adventure()) and fits("adventure", hall())
    assert not fits("adventure", hall(twon={}))
    assert fits("party", [hero()]) and fits("party", {"characters": [hero()]})
    assert fits("party", {"kind": "party", "schema_version": 4, "payload": {"characters": [hero()]}})
