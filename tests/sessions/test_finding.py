import pytest

import delvelog
from delvelog.stores.backends.memory import MemoryRecords
from tests.scenes import hero
from tests.sessions.games import ADVENTURE, BATCH, ring


def begin(engine, name, campaign_id=None, **labels):
    return engine.start(name, ADVENTURE, [hero()], labels=labels, campaign_id=campaign_id)


def found(engine, *arguments, **options):
    return [each.name for each in engine.find(*arguments, **options)]


def test_a_session_is_found_as_it_stands_by_labels_that_are_in_no_log(any_store):
    with delvelog.open(any_store) as engine:
        session = begin(engine, "friday", "saga", guild="42", odd="é'\"\0%")
        begin(engine, "monday", guild="420")
        session.execute(ring())
        [each] = engine.find({"guild": "42"})
        assert (each.name, each.seq, each.last_at) == ("friday", BATCH, list(session.log())[-1].at)
        assert (each.campaign_id, each.labels) == ("saga", {"guild": "42", "odd": "é'\"\0%"})
        assert engine.find(each.labels, "saga") == [each]

        engine.fork(session, "fork")
        engine.import_log(session, "copy", labels={"guild": "7"})
        assert found(engine, campaign_id="saga") == ["friday", "fork", "copy"]
        assert (found(engine, {"guild": "42"}), found(engine, {"guild": "7"})) == (["friday"], ["copy"])
        assert found(engine, {"42": "guild"}) == found(engine, {"guild": "420"}, "saga") == []


def test_paging_goes_on_past_a_session_that_was_deleted_meanwhile(any_store):
    with delvelog.open(any_store) as engine:
        for number in range(10):
            begin(engine, str(number), half=str(number % 2))
        pages, after = [], None
        while page := found(engine, {"half": "0"}, after=after, limit=2):
            pages.append(page)
            after = engine.delete(page[-1]).name
        assert pages == [["0", "2"], ["4", "6"], ["8"]]


def test_a_search_reads_no_more_rows_among_many_sessions_than_among_few(monkeypatch):
    rows, scan = [], MemoryRecords.scan
    monkeypatch.setattr(MemoryRecords, "scan", lambda *given: rows.extend(page := scan(*given)) or page)

    def rows_read(size):
        engine = delvelog.open("memory://")
        for number in range(size):
            begin(engine, str(number), realm="west", guild=str(number % (size // 2)))
        rows.clear()
        assert len(engine.find({"realm": "west", "guild": "9"}, limit=5)) == 2
        assert len(engine.find(after=str(size - 10), limit=5)) == 5
        return len(rows)

    assert 0 < rows_read(20) == rows_read(200)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"labels": {"guild": 42}}, "a label's value is text"),
        ({"labels": {"": "42"}}, "a label's key is text"),
        ({"labels": ["guild"]}, "`labels` maps"),
        ({"labels": {str(number): "x" for number in range(33)}}, "at most 32"),
        ({"campaign_id": "x" * 257}, "256"),
    ],
)
def test_a_bad_label_is_refused_and_starts_nothing(options, cause):
    engine = delvelog.open("memory://")
    for use in (engine.find, lambda **given: engine.start("friday", ADVENTURE, [hero()], **given)):
        with pytest.raises(delvelog.InputError, match=cause):
            use(**options)
    assert engine.sessions() == []


def test_a_bad_page_is_refused():
    engine = delvelog.open("memory://")
    for limit in (0, 10_001, "5", True):
        with pytest.raises(delvelog.InputError, match="`limit`"):
            engine.find(limit=limit)
    with pytest.raises(delvelog.SessionNotFoundError, match="nobody"):
        engine.find(after="nobody")
