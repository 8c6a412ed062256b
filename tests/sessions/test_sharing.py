"""Sessions of one adventure share its parsed form."""

import gc
import weakref

import delvelog
from tests.scenes import EAST, ENTER, hall, hero


def world(session):
    return session._read(None, lambda state: state.world)


def test_sessions_share_an_adventure_and_nothing_of_their_play(durable_store):
    with delvelog.open(durable_store) as engine:
        for name, adventure in [("friday", hall()), ("monday", hall()), ("other", hall() | {"name": "Another"})]:
            engine.start(name, adventure, [hero(name=name)], seed=1).execute(ENTER)
    with delvelog.open(durable_store) as engine:
        friday, monday, other = map(engine.session, engine.sessions())
        assert world(friday).adventure is world(monday).adventure is not world(other).adventure
        assert world(friday).floors is world(monday).floors
        before = monday.player().view()
        for _ in range(3):
            friday.execute(EAST)
            friday.player().view()
        assert monday.player().view() == before and before.party[0].name == "monday"


def test_an_adventure_is_let_go_with_its_last_session():
    engine = delvelog.open("memory://")
    sessions = [engine.start(name, hall() | {"name": "Once"}, [hero()]) for name in ("friday", "monday")]
    original = weakref.ref(world(sessions[0]).original)
    assert world(sessions[1]).original is original()
    for session, is_kept in zip(sessions, (True, False), strict=True):
        engine.delete(session.name)
        gc.collect()
        assert (original() is not None) == is_kept
