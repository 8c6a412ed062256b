from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import count

import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import verify
from delvelog.replay.bot import autoplay, demo_adventure, demo_sequel, roll_party
from tests.rulings.policies import manifest, policy
from tests.scenes import EAST, ENTER, WEST, A, hall
from tests.sessions.games import ADVENTURE, BATCH, ROLL, award, ring, start, xp


@pytest.fixture
def session():
    return start(delvelog.open("memory://", record_refusals=True))


def ticking():
    ticks = count()
    return delvelog.open("memory://", clock=lambda: datetime(2000, 1, 1) + timedelta(seconds=next(ticks)))


def test_it_writes_the_entries_that_single_calls_would():
    played, singly, together = (
        each.start("friday", demo_adventure(), roll_party(1), seed=1) for each in [ticking(), ticking(), ticking()]
    )
    autoplay(played, 250, seed=1)
    commands = [entry.command for entry in played.log(0) if entry.cause is None]
    receipts = [singly.execute(each, actor="dm", metadata={"a": 1}) for each in commands]
    receipt = together.execute_all(iter(commands), actor="dm", metadata={"a": 1})
    assert (together.head, together.view()) == (singly.head, singly.view())
    assert receipt == replace(receipts[0], last_seq=singly.seq, events=sum((each.events for each in receipts), ()))


def test_a_refusal_stores_nothing_and_spends_no_dice(any_store):
    with delvelog.open(any_store, record_refusals=True) as engine:
        session, twin = start(engine), start(engine, "twin")
        before, refused = session.view(), session.execute_all([ROLL, ring(), EAST, award(5)], request_id="m")
        assert (refused.accepted, refused.refused_at, refused.seq, refused.events) == (False, 2, None, ())
        assert session.view() == before and [(each.command, each.after_seq) for each in session.refusals()] == [
            (EAST, 0)
        ]
        assert session.execute(ROLL, request_id="m") == twin.execute(ROLL)
        assert (session.execute(EAST).refused_at, session.execute(ROLL).refused_at) == (0, None)


@pytest.mark.parametrize(
    "commands", [[], [ROLL] * 1001, "roll", ROLL, {"command_type": "wait"}, None, [ROLL, {}], count()]
)
def test_what_is_no_list_of_commands_is_refused(session, commands):
    with pytest.raises(delvelog.InputError, match=r"1 to 1,000|^command 1: "):
        session.execute_all(commands)
    assert session.seq == 0


@pytest.mark.parametrize("erasable", [False, True])
def test_a_retry_gets_the_whole_first_receipt(any_store, erasable):
    commands = [ring(), cmd.RecordNote("hello"), ROLL]
    with delvelog.open(any_store) as engine:
        session = start(engine, erasable=erasable)
        first = session.execute_all(commands, actor="dm", request_id="m")
        session.execute(ROLL, actor="dm")
        for each in (session, engine.fork(session, "fork")):
            assert each.execute_all(commands, actor="dm", request_id="m") == first
        for others in (commands[:2], [*commands, ROLL], [ring(), ROLL, ROLL]):
            with pytest.raises(delvelog.InputError, match="already used"):
                session.execute_all(others, actor="dm", request_id="m")
        session.execute(cmd.Undo(to_seq=BATCH))
        assert session.execute_all(commands, actor="dm", request_id="m") == replace(first, undone=True)
        session.execute(cmd.Undo(to_seq=first.last_seq))
        assert session.execute_all(commands, actor="dm", request_id="m") == first


def test_each_entry_has_its_own_personal_values():
    session = start(delvelog.open("memory://"), erasable=True)
    receipt = session.execute_all([cmd.AddJournalEntry("one"), ring(), cmd.AddJournalEntry("two")], actor="ann")
    assert receipt.events == tuple(event for entry in session.log(0) for event in entry.events)
    assert session.erase(actor="ann") == (1, 2, 5) and verify(session).ok


def test_an_undo_or_an_amendment_looks_back_within_its_own_write(session):
    commands = [
        cmd.BeginAdventure(demo_sequel(), "sequel"),
        award(1),
        award(10),
        cmd.Undo(),
        cmd.Undo(to_seq=0),
        cmd.AmendAdventure(ADVENTURE | {"name": "Renamed"}),
        award(100),
        award(1000),
        cmd.Undo(),
    ]
    assert session.execute_all(commands).accepted
    assert xp(session) == 100 and verify(session).ok
    assert (
        session.execute_all([cmd.BeginAdventure(hall(name="Next")), ROLL, cmd.Undo()]).accepted and verify(session).ok
    )


def test_a_seat_sends_only_its_own_and_hears_no_secret(session):
    seat = session.player("ann")
    refused = seat.execute_all([ENTER, award(5)])
    assert (refused.refused_at, refused.rejections[0].code, session.seq) == (1, "session.command.not_permitted", 0)
    receipt = seat.execute_all([ENTER, EAST, WEST], request_id="m")
    assert receipt.events == tuple(event for told in seat.log(0) for event in told.events)
    assert seat.execute_all([ENTER, EAST, WEST], request_id="m") == receipt


NORTH = cmd.MoveParty("north")


@pytest.mark.parametrize("erasable", [False, True])
@pytest.mark.parametrize(
    "looks", [[EAST], [cmd.Search(A, "secret_doors")], [cmd.TurnParty("west"), cmd.RollDice("1d6", visible_to="table")]]
)
def test_a_seat_gets_no_free_look_ahead(looks, erasable):
    sessions = [start(ticking(), erasable=erasable) for _ in range(2)]
    for each in sessions:
        each.execute_all([cmd.GrantItem(A, "torch"), cmd.GrantItem(A, "tinder_box"), ENTER])
        while not each.view().party[0].light_until:
            each.execute(cmd.LightSource(A, "torch"))
    together, singly = (each.player("ann") for each in sessions)
    *stored, refusal = map(singly.execute, [*looks, NORTH])
    receipt = together.execute_all([*looks, NORTH, WEST], request_id="m")
    assert (receipt.accepted, receipt.refused_at, receipt.rejections) == (True, len(looks), refusal.rejections)
    assert receipt.last_seq == stored[-1].last_seq and together.view() == singly.view()
    assert together.execute_all([*looks, NORTH, WEST], request_id="m") == receipt
    with pytest.raises(delvelog.InputError, match="already used"):
        together.execute_all([*looks, cmd.TurnParty("north")], request_id="m")
    assert together.execute(cmd.TurnParty("north")).seq == receipt.last_seq + 1


def test_what_a_seat_could_foresee_is_all_or_none(session):
    seat = session.player("ann")
    session.execute(cmd.GrantCoins(A, {"gp": 100}))
    shopping = [cmd.PurchaseEquipment(A, ("dagger",)), cmd.EquipItem(A, "dagger"), cmd.Say("Done.")]
    receipt = seat.execute_all([*shopping, NORTH])
    assert (receipt.accepted, receipt.refused_at, session.seq) == (False, 3, 1)
    last = seat.execute_all([ENTER, EAST]).last_seq
    receipt = seat.execute_all([*[WEST, EAST] * 10, NORTH])
    assert (receipt.accepted, receipt.refused_at, session.seq) == (False, 20, last) and verify(session).ok


def test_each_entry_names_its_ruling_and_the_receipt_has_the_first(session):
    session.record_manifest(manifest(policy(type="move_party", scope="session", scope_id="friday")))
    receipt = session.execute_all([ROLL, ENTER, EAST], request_id="m")
    assert [entry.ruling for entry in session.log(1)] == [None, None, "p"]
    assert receipt.table_decision and session.execute_all([ROLL, ENTER, EAST], request_id="m") == receipt


def test_rivals_never_come_between_its_commands(durable_store):
    def work(number):
        with delvelog.open(durable_store) as engine:
            return [engine.session("friday").execute_all([ring(), ROLL], actor=str(number)) for _ in range(10)]

    with delvelog.open(durable_store) as engine, ThreadPoolExecutor(3) as pool:
        session = start(engine)
        receipts = [each for some in pool.map(work, range(3)) for each in some]
        assert sorted((each.seq, each.last_seq) for each in receipts) == [(n, n + 3) for n in range(1, 121, 4)]
        assert xp(session) == 30 and verify(session).ok


def test_a_seat_is_told_where_a_batch_ends():
    session = start(delvelog.open("memory://"))
    receipt, seat = session.execute(ring()), session.player()
    [told] = seat.log(0)
    assert told.last_seq == receipt.last_seq and seat.view(at=told.last_seq) == seat.view() != seat.view(at=told.seq)
