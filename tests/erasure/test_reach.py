"""Places that an erasure must reach besides an erasable session's own values."""

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import verify
from tests.erasure.games import ANN, BO, ERASED, copied_during, play, start
from tests.saves import made
from tests.scenes import A
from tests.sessions.games import ROLL


def test_the_reason_for_a_correction_is_personal():
    session = start(delvelog.open("memory://"))
    session.execute(cmd.AdjustXP(A, 5, "Ann lives in Leeds"), actor=ANN)

    def readings():
        return [repr(each) for each in (list(session.log(0)), list(session.player().log()), session.why("xp"))]

    assert all("Leeds" in each for each in readings())
    session.erase(actor=ANN)
    assert not any("Leeds" in each for each in readings()) and verify(session).ok


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_plain_session_loses_the_actors_refusals(any_store, everywhere):
    with delvelog.open(any_store, record_refusals=True) as engine:
        session = start(engine, erasable=False)
        for actor in (ANN, BO):
            session.player(actor).execute(ROLL)
        if everywhere:
            assert engine.erase(actor=ANN).not_erasable == ("friday",)
        else:
            with pytest.raises(delvelog.InputError, match="not erasable"):
                session.erase(actor=ANN)
        assert [each.actor for each in session.refusals()] == [BO]


@pytest.mark.parametrize(
    ("steps", "left"),
    [
        (["erase", "delete"], {BO, "cy", ERASED}),
        (["delete"], {ANN, BO, "cy"}),
    ],
)
def test_a_fork_under_way_is_erased_although_its_parent_is_deleted(durable_store, steps, left):
    with delvelog.open(durable_store) as engine:
        play(engine)
        deeds = {"erase": lambda: engine.erase(actor=ANN), "delete": lambda: engine.delete("friday")}
        copy = copied_during(engine, durable_store, lambda: [deeds[step]() for step in steps])
        assert {entry.actor for entry in copy.log()} - {None} == left and verify(copy).ok


def test_a_fork_is_refused_if_an_erasure_could_not_search_its_deleted_parent(durable_store):
    with delvelog.open(durable_store) as engine:
        play(engine)
        with pytest.raises(delvelog.SessionNotFoundError, match="was not stored"):
            copied_during(engine, durable_store, lambda: (engine.delete("friday"), engine.erase(actor=ANN)))
        assert engine.sessions() == []


class Killed(BaseException):
    pass


@pytest.mark.parametrize("copier", ["fork", "import_log"])
def test_a_copy_is_stored_without_what_was_erased_up_to_its_commit(any_store, copier, monkeypatch):
    with delvelog.open(any_store) as engine:
        parent, records = play(engine), engine._store._records
        parent.execute(ROLL, actor=ANN, request_id="r")
        write, pending = records.write, [lambda: engine.erase(actor=ANN)]

        def interrupted(each):
            if each.bulk and pending:
                pending.pop()()
            write(each)
            if each.bulk:
                raise Killed

        monkeypatch.setattr(records, "write", interrupted)
        with pytest.raises(Killed):
            getattr(engine, copier)(parent, "copy")
        copy = engine.session("copy")
        assert {entry.actor for entry in copy.log()} - {None} == {BO, ERASED} and verify(copy).ok
        assert copy.execute(ROLL, actor=ANN, request_id="r").seq == copy.seq > parent.seq


def test_a_game_from_an_osrlib_save_can_be_erasable():
    session = delvelog.open("memory://").import_save(made.save(), "friday", actor=ANN, erasable=True).session
    session.execute(cmd.AddJournalEntry("Ann lives in Leeds"), actor=ANN)
    assert session.erase(actor=ANN) == (0, 1, 2)
    assert session.view().journal[-1].text == ERASED and verify(session).ok
