"""eventsourcing's own followers and projections, over a store."""

from uuid import NAMESPACE_URL, uuid5

import pytest
from eventsourcing.application import AggregateNotFoundError
from eventsourcing.dispatch import singledispatchmethod
from eventsourcing.domain import Aggregate, event
from eventsourcing.popo import POPOTrackingRecorder
from eventsourcing.projection import Projection, ProjectionRunner
from eventsourcing.system import NotificationLogReader, ProcessApplication

import delvelog
from delvelog.application import EntryLogged, originator_id
from tests.postgres import table_at
from tests.sessions.games import ADVENTURE, ROLL, hero, ring, start


class Counter(Aggregate):
    def __init__(self, name):
        self.seqs = []

    @staticmethod
    def create_id(name):
        return uuid5(NAMESPACE_URL, name)

    @event("Counted")
    def count(self, seq):
        self.seqs.append(seq)


class Counters(ProcessApplication):
    @singledispatchmethod
    def policy(self, domain_event, processing_event):
        """Other events are passed over."""

    @policy.register
    def _(self, domain_event: EntryLogged, processing_event):
        try:
            counter = self.repository.get(Counter.create_id(domain_event.session))
        except AggregateNotFoundError:
            counter = Counter(domain_event.session)
        counter.count(domain_event.entry.seq)
        processing_event.collect_events(counter)


def test_a_process_application_counts_each_entry_once_across_a_restart(durable_store, tmp_path):
    env = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(tmp_path / "counters.db")}
    for run in range(3):
        with delvelog.open(durable_store) as engine, Counters(env) as counters:
            session = engine.session("friday") if run else start(engine)
            for number in range(5):
                session.execute(ring(), request_id=f"{run}-{number}")
            leader = engine.application()
            counters.follow(leader.name, leader.notification_log)
            counters.pull_and_process(leader.name)
            assert counters.repository.get(Counter.create_id("friday")).seqs == list(range(session.seq + 1))


def test_its_log_mapper_and_event_store_give_the_feeds_entries(any_store, monkeypatch):
    monkeypatch.setenv("PERSISTENCE_MODULE", "the.hosts.own")
    with delvelog.open(any_store) as engine:
        application = engine.application()
        assert application.recorder.max_notification_id() is None
        session = engine.start("friday", ADVENTURE, [hero()], erasable=True)
        for number in range(12):
            session.execute(ROLL, actor=str(number % 2), metadata={"_type_": "uuid_hex", "_data_": "x"})
        session.erase(actor="0"), engine.fork(session, "child"), start(engine, "gone"), engine.delete("gone")
        feed = list(engine.feed())

        notifications = list(NotificationLogReader(application.notification_log).read(start=1))
        events = list(map(application.mapper.to_domain_event, notifications))
        assert [
            delvelog.FeedItem(each.id, event.session, event.entry, event.copied)
            for each, event in zip(notifications, events, strict=True)
        ] == feed
        assert application.notification_log.select(feed[3].position, 5, feed[4].position) == notifications[3:5]
        assert application.notification_log.select(1, 5, topics=["another:Topic"]) == []
        assert application.recorder.max_notification_id() == feed[-1].position

        assert list(application.events.get(originator_id("child"))) == events[14:]
        latest = application.events.get(originator_id("friday"), gt=2, lte=9, desc=True, limit=2)
        assert [each.entry.seq for each in latest] == [9, 8]
        assert list(application.events.get(originator_id("gone"))) == []
        with pytest.raises(delvelog.StoreError, match="read-only"):
            application.save(Counter("x"))


def test_a_projection_runner_subscribes_and_misses_no_late_commit(postgres, postgres_url):
    seen = []

    class Sessions(Projection):
        def process_event(self, domain_event, tracking):
            seen.append((domain_event.session, domain_event.entry.seq))
            self.view.insert_tracking(tracking)

    with delvelog.open(postgres_url) as engine, postgres.connect() as late:
        friday, monday = start(engine), start(engine, "monday")
        monday.execute(ROLL)
        table = table_at(postgres_url)
        # Monday's last entry is written again, by a transaction that commits after Friday's next.
        last = f"DELETE FROM {table} WHERE notification_id = (SELECT max(notification_id) FROM {table}) RETURNING *"
        row = late.execute(last).fetchone()[:4]
        late.execute("BEGIN"), late.execute(f"INSERT INTO {table} VALUES (%s, %s, %s, %s)", row)
        friday.execute(ROLL)
        application = engine.application()
        with ProjectionRunner(
            application_class=type(application), projection_class=Sessions, view_class=POPOTrackingRecorder
        ) as runner:
            runner.run_forever(timeout=0.2)
            late.execute("COMMIT")
            runner.wait(application.recorder.max_notification_id(), timeout=60)
    assert seen == [("friday", 0), ("monday", 0), ("monday", 1), ("friday", 1)]
