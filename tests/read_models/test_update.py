import asyncio
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import delvelog
from delvelog import aio
from delvelog.sessions.engine import updater_of
from delvelog.stores.positions import row_of
from tests.postgres import table_at
from tests.read_models.models import Copy, in_force
from tests.sessions.games import ADVENTURE, ROLL, award, hero, ring, start
from tests.simulation.sites import SQLiteSite
from tests.stores.test_mishaps import until

UNDO = {"command_type": "undo"}
FACT = {"command_type": "record_fact", "kind": "paid", "data": {"by": "SECRET"}}


@pytest.fixture
def engine(durable_store):
    with delvelog.open(durable_store) as engine:
        yield engine


@pytest.fixture
def model(durable_store):
    return Copy(durable_store)


def calls_of(engine, model):
    model.calls.clear()
    engine.update(model)
    assert model.rows() == in_force(engine)
    return [call[::2] for call in model.calls]


def test_each_entry_is_applied_once(engine, model):
    session = start(engine)
    assert calls_of(engine, model) == [("create",), ("apply", 0)]
    session.execute(ring())
    assert calls_of(engine, model) == [("apply", 1), ("apply", 2), ("apply", 3)]
    assert calls_of(engine, model) == []


def test_an_undo_costs_only_what_it_takes_back_and_a_redo_what_it_restores(engine, model):
    session = start(engine)
    for command in (award(1), award(2), FACT):
        session.execute(command)
    engine.update(model)
    session.execute(UNDO)
    assert calls_of(engine, model) == [("retract", 1), ("apply", 3)]
    session.execute(award(3))
    assert calls_of(engine, model) == [("apply", 5)]
    session.execute(UNDO | {"to_seq": 2})
    assert calls_of(engine, model) == [("retract", 1), ("apply", 2), ("apply", 3)]


def test_a_forks_copied_entries_are_skipped_even_when_they_are_erased(engine, model):
    engine.start("friday", ADVENTURE, [hero()], erasable=True).execute(FACT, actor="ann")
    engine.fork("friday", "child").execute(ROLL, actor="ann")
    engine.update(model)
    assert [seq for name, seq, _ in model.rows() if name == "child"] == [2, 3] and "SECRET" in str(model.rows())
    engine.erase(actor="ann")
    calls_of(engine, model)
    assert "SECRET" not in str(model.rows()) and '"ann"' not in str(model.rows())


def test_a_deletion_is_retracted_and_its_name_forgotten(engine, model):
    start(engine).execute(ROLL), start(engine, "monday")
    engine.update(model)
    engine.session("friday").execute(UNDO)
    engine.delete("friday")
    assert calls_of(engine, model) == [("retract", -1)]


def test_any_run_of_undos_redos_and_erasures_leaves_what_is_in_force(engine, model):
    dice, session = random.Random(1), engine.start("friday", ADVENTURE, [hero()], erasable=True)
    for _ in range(40):
        for _ in range(dice.randint(1, 6)):
            redo = UNDO | {"to_seq": dice.randint(max(session.seq - 15, 0), session.seq)}
            session.execute(dice.choice([ROLL, ring(), FACT, UNDO, redo, redo]), actor=dice.choice("ab"))
        if dice.random() < 0.15:
            session.erase(actor="a")
        calls_of(engine, model)


def test_a_new_version_is_built_afresh(engine, model):
    start(engine).execute(ROLL)
    engine.update(model)
    model.version = 2
    assert calls_of(engine, model) == [("create",), ("retract", -1), ("apply", 0), ("apply", 1)]


def test_a_model_that_raises_keeps_nothing_of_its_page(engine, model, monkeypatch):
    session = start(engine)
    engine.update(model)
    session.execute(ROLL), session.execute(ROLL)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(model, "apply", lambda db, name, entry: Copy.apply(model, db, name, entry) or 1 / (2 - entry.seq))
        engine.update(model)
    assert calls_of(engine, model) == [("apply", 1), ("apply", 2)]


def test_a_model_that_commits_is_stopped_before_it_can_count_twice(engine, model, monkeypatch):
    start(engine)
    with monkeypatch.context() as patch, pytest.raises(Exception, match=r"(?i)commit"):
        patch.setattr(model, "apply", lambda db, name, entry: Copy.apply(model, db, name, entry) or db.commit())
        engine.update(model)
    assert calls_of(engine, model) == [("apply", 0)]


def test_entries_that_went_back_without_the_models_tables_are_retracted(engine, model):
    friday = start(engine)
    *_, kept = engine.feed()
    friday.execute(award(1)), start(engine, "lost")
    engine.update(model)
    is_postgres = model.mark != "?"
    table, row = (table_at(model.store), "notification_id") if is_postgres else ("stored_events", "rowid")
    with model.connect() as db:
        db.execute(f"DELETE FROM {table} WHERE {row} > {row_of(kept.position) + 4}")
    friday.execute(award(2))
    assert calls_of(engine, model) == [("retract", -1), ("retract", -1), ("apply", 0), ("apply", 1)]


@pytest.mark.parametrize("loss", ["erasure", "deletion"])
def test_a_restore_that_undoes_a_loss_which_was_seen_but_not_yet_reached_is_noticed(tmp_path, loss):
    site = SQLiteSite(tmp_path)
    site.begin(0)
    with delvelog.open(site.url) as engine:
        engine.start("friday", ADVENTURE, [hero()], erasable=True).execute(FACT, actor="ann")
        monday = start(engine, "monday")
        monday.execute_all([ROLL] * 1000)
        site.back_up()
        engine.erase(actor="ann") if loss == "erasure" else engine.delete("friday")
        updater_of(engine, model := Copy(site.url), False).step()  # one page
        assert model.rows() and "SECRET" not in str(model.rows())
        site.restore_entries()
        calls_of(engine, model)
        assert "SECRET" in str(model.rows())


def test_several_updaters_follow_until_their_engines_are_closed(durable_store, engine, model):
    session = start(engine)
    engines, models = [delvelog.open(durable_store) for _ in range(3)], [Copy(durable_store) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        try:
            runs = [pool.submit(one.update, own, follow=True) for one, own in zip(engines, models, strict=True)]
            for _ in range(20):
                session.execute(ring())
            engine.update(model)
            session.execute(ROLL)
            until(lambda: model.rows() == in_force(engine))
        finally:
            for each in engines:
                each.close()
        assert [run.result() for run in runs] == [None] * 3
    assert sum(len(each.calls) for each in (model, *models)) == 1 + 62


def test_it_runs_off_the_event_loop_and_can_be_cancelled(durable_store, model):
    threads = set()
    model.apply = lambda *given: threads.add(threading.current_thread()) or Copy.apply(model, *given)

    async def main():
        async with aio.open(durable_store) as engine:
            session = await engine.start("friday", ADVENTURE, [hero()])
            await engine.update(model)
            task = asyncio.create_task(engine.update(model, follow=True))
            await session.execute(ROLL)
            await asyncio.to_thread(until, lambda: len(model.rows()) == 2)
            task.cancel()
            await asyncio.wait([task])

    asyncio.run(main())
    assert threads and threading.current_thread() not in threads


def test_a_store_with_no_sql_and_a_bad_model_are_refused():
    with delvelog.open("memory://") as engine:
        with pytest.raises(delvelog.StoreError, match="the memory store has no SQL"):
            engine.update(Copy(""))
        awaited = type("Awaited", (Copy,), {"apply": asyncio.sleep})("")
        for bad in (
            awaited,
            Copy,
            type("Nameless", (Copy,), {"name": ""})(""),
            type("Odd", (Copy,), {"version": "2"})(""),
        ):
            with pytest.raises(delvelog.InputError):
                engine.update(bad)


def test_the_documented_grants_are_enough_behind_pgbouncer(postgres, pgbouncer):
    url = postgres.url(port=pgbouncer)
    schema = table_at(url).partition(".")[0]
    with delvelog.open(url) as engine:
        start(engine).execute(ROLL)
        engine.update(Copy(url))
        engine.session("friday").execute(UNDO), engine.session("friday").execute(ROLL)
        postgres.execute(f"""
            CREATE ROLE {schema} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {schema} TO {schema};
            GRANT SELECT ON {schema}.delvelog_events TO {schema};
            GRANT SELECT, INSERT, UPDATE, DELETE
                ON {schema}.delvelog_read_models, {schema}.delvelog_read_model_sessions, {schema}.kept TO {schema}""")
        with delvelog.open(postgres.url(schema, user=schema, password="x")) as reader:
            reader.update(Copy(url))
        assert Copy(url).rows() == in_force(engine)
