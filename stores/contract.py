"""What delvelog needs of a store, as pytest tests. To try a persistence module:

    class TestMyModule(StoreContract):
        @pytest.fixture
        def connect(self):
            return lambda: open_store("eventsourcing://my_module", {"MY_URL": an_empty_database()})

Every call of `connect` within one test must reach the same database, which starts empty.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from delvelog.domain.base.errors import ConflictError, SessionExistsError, SessionNotFoundError, StoreError
from delvelog.stores.backends.records import PAGE_SIZE
from delvelog.stores.directory import Card
from delvelog.stores.store import RawPage, Store
from delvelog.stores.stream import Stream

Connect = Callable[[], Store]


def _lines(stream: Stream, start: int = 0, stop: int | None = None) -> list[bytes]:
    return [line for page in stream.read(start, stop) for line in page]


def _fed(store: Store, after: int = 0) -> Iterator[tuple[int, str, bytes]]:
    reader = store.feed_reader(after)
    stop = reader.last_row()
    while page := reader.next_page(stop):
        yield from ((each.position, each.session or "", each.line) for each in page.lines)


def _numbered(start: int, stop: int) -> list[bytes]:
    return [b"%d" % number for number in range(start, stop)]


def _hashed(letter: bytes) -> bytes:
    return b'{"hash":"%b"}' % (letter * 64)


def _together(work: Callable[[int], object], workers: int = 4) -> list[object]:
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, range(workers)))


class StoreContract:
    @pytest.fixture
    def store(self, connect: Connect) -> Iterator[Store]:
        with closing(connect()) as store:
            yield store

    @pytest.fixture
    def stream(self, store: Store) -> Stream:
        return store.create("friday", [([b"0"], {})])

    def test_lines_come_back_byte_for_byte(self, stream: Stream) -> None:
        lines = ["é\u2028🎲".encode(), bytes(range(256)), b"x" * 300_000]
        stream.append(1, lines, None)
        assert _lines(stream, 1) == lines
        assert stream.length() == 4

    def test_any_range_of_a_long_session_can_be_read(self, store: Store) -> None:
        end = 2 * PAGE_SIZE + 1
        stream = store.create("long", [(_numbered(0, 700), {}), (_numbered(700, end), {"k": 701})])
        for start, stop in [(0, end), (0, 0), (0, 1), (1, end), (5, PAGE_SIZE + 5), (end - 1, end), (end, end)]:
            assert _lines(stream, start, stop) == _numbered(start, stop)
        assert _lines(stream, 3) == _lines(stream, 3, 10**30) == _numbered(3, end)
        assert list(stream.read(end)) == list(stream.read(10**30)) == []
        assert stream.find_request("k") == 701
        assert [line for _, _, line in _fed(store)] == _numbered(0, end)

    def test_a_taken_place_is_a_conflict_even_for_the_same_bytes(self, stream: Stream) -> None:
        stream.append(1, [b"1"], None)
        with pytest.raises(ConflictError):
            stream.append(1, [b"1"], None)

    def test_a_conflict_stores_no_part_of_the_batch(self, stream: Stream) -> None:
        stream.append(1, [b"1"], "first")
        with pytest.raises(ConflictError):
            stream.append(1, [b"a", b"b"], "second")
        with pytest.raises(ConflictError):
            stream.append(2, [b"a", b"b"], "first")
        assert _lines(stream) == [b"0", b"1"]
        assert (stream.find_request("first"), stream.find_request("second")) == (1, None)

    def test_a_writer_that_is_ahead_of_a_store_that_went_back_leaves_no_hole(self, stream: Stream) -> None:
        stream.append(1, [_hashed(b"a")], None)
        for seq, after in [(3, b"b" * 64), (3, b"a" * 64), (3, None), (5000, b"a" * 64)]:
            with pytest.raises(ConflictError):
                stream.append(seq, [b"late"], "key", after)
        assert stream.since(2, b"b" * 64) is None
        assert (stream.length(), stream.find_request("key")) == (2, None)

    def test_a_writer_never_follows_an_entry_that_another_has_refilled(self, stream: Stream) -> None:
        stream.append(1, [_hashed(b"a")], None)
        with pytest.raises(ConflictError):
            stream.append(2, [b"late"], None, b"b" * 64)
        assert stream.since(1, b"b" * 64) is None
        stream.append(2, [b"2"], None, b"a" * 64)
        assert _lines(stream, 2) == [b"2"]

    def test_request_keys_belong_to_one_session(self, store: Store, stream: Stream) -> None:
        stream.append(1, [b"1"], "key")
        assert store.create("other", [([b"0"], {})]).find_request("key") is None

    def test_names_are_listed_in_order_of_creation(self, store: Store) -> None:
        names = ["zed", "Zed", "é 🎲", "a/b?c#d", "'; DROP TABLE stored_events; --", "nul\0"]
        for name in names:
            store.create(name, [([name.encode()], {})])
        assert store.names() == names
        assert [_lines(store.stream(name)) for name in names] == [[name.encode()] for name in names]
        with pytest.raises(SessionNotFoundError, match="monday"):
            store.stream("monday")

    def test_sessions_are_found_by_their_labels_and_campaign(self, store: Store) -> None:
        for number in range(6):
            store.create(str(number), [([b"0"], {})], Card(str(number % 3), {"half": str(number % 2)}))

        def found(wanted: Card, after: str | None = None, limit: int = 10) -> str:
            return "".join(each.name for each in store.directory.find(wanted, after, limit))

        assert found(Card()) == "012345"
        assert found(Card(labels={"half": "1"})) == "135"
        assert found(Card(labels={"half": "0"}), after="1", limit=1) == "2"
        assert (found(Card("1")), found(Card("1", {"half": "0"})), found(Card("3"))) == ("14", "4", "")

    def test_a_deletion_is_whole_or_refused(self, store: Store, stream: Stream) -> None:
        stream.append(1, [_hashed(b"a")], "key")
        try:
            tombstone = store.delete("friday", "today", None, lambda _: ["key"])
        except StoreError as refusal:
            assert "can't overwrite" in str(refusal)
            assert (stream.length(), stream.find_request("key"), store.names()) == (2, 1, ["friday"])
            return
        assert (store.deleted(), tombstone.seq, tombstone.head) == ([tombstone], 1, "a" * 64)
        assert (store.names(), list(_fed(store)), stream.find_request("key")) == ([], [], None)
        for seq in (2, 3):
            with pytest.raises(ConflictError):
                stream.append(seq, [b"late"], None)
        with pytest.raises(SessionExistsError):
            store.create("friday", [([b"0"], {})])

    def test_a_session_is_never_overwritten(self, store: Store, stream: Stream) -> None:
        with pytest.raises(SessionExistsError, match="friday"):
            store.create("friday", [([b"a", b"b"], {})])
        assert (_lines(stream), store.names()) == ([b"0"], ["friday"])

    def test_an_interrupted_creation_leaves_nothing(self, store: Store) -> None:
        def pages() -> Iterator[RawPage]:
            yield _numbered(0, PAGE_SIZE), {"key": 3}
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            store.create("friday", pages())
        with pytest.raises(StoreError, match="repeats a request id"):
            store.create("friday", [([b"0"], {"key": 0}), ([b"1"], {"key": 1})])
        assert (store.names(), list(_fed(store))) == ([], [])
        assert store.create("friday", [([b"0"], {})]).find_request("key") is None

    def test_a_session_can_be_copied_within_its_store(self, store: Store, stream: Stream) -> None:
        assert _lines(store.create("copy", ((page, {}) for page in stream.read(0)))) == [b"0"]

    def test_the_feed_has_only_entries_and_resumes_from_any_position(self, store: Store, stream: Stream) -> None:
        other = store.create("other", [([b"a"], {"key": 0})])
        stream.append(1, [b"1", b"2"], "key")
        stream.save_snapshot("build", 1, b"state")
        stream.record_refusal(b"no")
        other.append(1, [b"b"], None)
        feed = list(_fed(store))
        assert [(name[0], line) for _, name, line in feed] == [
            ("f", b"0"), ("o", b"a"), ("f", b"1"), ("f", b"2"), ("o", b"b")
        ]  # fmt: skip
        for index, (position, _, _) in enumerate(feed):
            assert list(_fed(store, position)) == feed[index + 1 :]

    def test_the_feed_ends_although_its_reader_writes(self, store: Store, stream: Stream) -> None:
        for _ in _fed(store):
            stream.append(stream.length(), [b"echo"], None)
        assert stream.length() == 2

    def test_the_latest_snapshot_of_the_build_is_found(self, stream: Stream) -> None:
        for seq in (10, 20, 20):
            stream.save_snapshot("build", seq, b"%d" % seq)
        found = [stream.load_snapshot("build", at) for at in (0, 9, 10, 19, 10**30, None)]
        assert found == [None, None, (10, b"10"), (10, b"10"), (20, b"20"), (20, b"20")]
        assert stream.load_snapshot("another build", None) is None

    def test_refusals_from_many_threads_are_all_kept(self, stream: Stream) -> None:
        _together(lambda worker: stream.record_refusal(b"%d" % worker))
        assert sorted(stream.refusals()) == _numbered(0, 4)
        assert stream.length() == 1

    def test_racing_writers_lose_nothing_and_a_follower_misses_nothing(self, store: Store, stream: Stream) -> None:
        followed: list[tuple[int, str, bytes]] = []

        def work(worker: int) -> None:
            own = store.create(f"own {worker}", [([b"0"], {})])
            for turn in range(10):
                own.append(turn + 1, [b"own"], None)
                while stream.find_request(key := f"{worker}:{turn}") is None:
                    with suppress(ConflictError):
                        stream.append(stream.length(), [key.encode()] * 2, key)
                if worker == 0:
                    followed.extend(_fed(store, followed[-1][0] if followed else 0))

        _together(work)
        lines = _lines(stream, 1)
        assert len(lines) == 80 and len(set(lines)) == 40 and lines[::2] == lines[1::2]
        assert followed + list(_fed(store, followed[-1][0])) == list(_fed(store))

    def test_one_of_many_racing_creators_wins(self, store: Store) -> None:
        def create(_: int) -> bool:
            with suppress(SessionExistsError):
                return bool(store.create("friday", [([b"0"], {})]))
            return False

        assert _together(create).count(True) == 1
        assert store.names() == ["friday"]

    def test_closing_under_load_ends_every_call_with_an_error(self, store: Store, stream: Stream) -> None:
        def work(worker: int) -> None:
            if worker == 0:
                stream.append(1, _numbered(1, 200), None)
                store.close()
            with pytest.raises(StoreError, match="closed"):
                while True:
                    _lines(stream)
                    stream.length()

        _together(work)

    def test_another_connection_sees_every_write(self, connect: Connect, stream: Stream) -> None:
        with closing(connect()) as other:
            other.stream("friday").append(1, [b"1"], "key")
            assert (_lines(stream, 1), stream.find_request("key")) == ([b"1"], 1)
            with pytest.raises(ConflictError):
                stream.append(1, [b"1"], None)
