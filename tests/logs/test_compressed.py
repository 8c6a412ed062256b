"""A log in zstd reads, breaks and is salvaged as a plain one."""

import tracemalloc

import pytest

import delvelog
from delvelog import DamagedLogError, InputError
from delvelog.domain import commands as cmd
from delvelog.replay import diff, rebuild, scrub, verify
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.stores.log.compression import zstd
from delvelog.stores.log.files import LogFile
from delvelog.testing import check_golden, record_golden
from tests.test_command_line import run  # noqa: F401

ENTRIES = 2_000


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "erasable"])
def game(request, tmp_path_factory):
    """A session, its plain log and its compressed one."""
    folder = tmp_path_factory.mktemp("logs")
    with delvelog.open("memory://") as engine:
        session = engine.start("friday", demo_adventure(), roll_party(seed=1), seed=1, erasable=request.param)
        autoplay(session, 300, seed=1)
        while session.seq < ENTRIES:
            session.execute(cmd.RecordNote(f"Note {session.seq}. " * 20), actor="ann")
        session.export(plain := folder / "friday.jsonl"), session.export(packed := folder / "friday.jsonl.zst")
        yield session, plain, packed


def test_it_is_standard_zstd_of_the_plain_log(game):
    _, plain, packed = game
    assert zstd.decompress(packed.read_bytes()) == plain.read_bytes()
    assert packed.stat().st_size < plain.stat().st_size / 3


def test_every_reader_takes_it(game, tmp_path):
    session, plain, packed = game
    assert rebuild(packed).view() == session.view() and rebuild(packed).view(at=700) == session.view(at=700)
    assert verify(packed) == verify(plain) and diff(packed, plain) == diff(plain, plain)
    with delvelog.open("memory://") as engine:
        assert engine.import_log(packed, "copy").session.head == session.head
        assert engine.fork(str(packed), "fork", at=50).seq > 50
    record_golden(packed, golden := tmp_path / "golden.jsonl.zst")
    assert check_golden(golden) is None and golden.read_bytes() == packed.read_bytes()
    assert scrub(packed, copy := tmp_path / "clean.jsonl.zst", {"Note": "Memo"}).replaced
    assert b"Memo" in zstd.decompress(copy.read_bytes())


def test_the_verbs_write_and_read_it(run, tmp_path):  # noqa: F811
    run("archive", "friday", "friday.jsonl.zst")
    assert "verified" in run("verify", "friday.jsonl.zst") and run("log", "friday.jsonl.zst")
    run("import", "friday.jsonl.zst", "again"), run("golden", "record", "goldens", "again", "--compress")
    assert run("golden", "check", "goldens") == "goldens/again.jsonl.zst: ok\n"


def other_forms(text):
    """As other programs would compress it: in one frame, in frames that end within lines, and with one to skip."""
    yield zstd.compress(text)
    yield b"".join(zstd.compress(text[start : start + 50_001]) for start in range(0, len(text), 50_001))
    yield b"\x50\x2a\x4d\x18\x02\0\0\0hi" + zstd.compress(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"))


def test_a_later_reading_begins_at_any_entry(game, tmp_path):
    session, plain, packed = game
    paths = [plain, packed]
    for number, data in enumerate(other_forms(plain.read_bytes())):
        paths.append(tmp_path / f"{number}.jsonl.zst"), paths[-1].write_bytes(data)
    hashes = [entry.hash for entry in session.log()]
    for log in map(LogFile, paths):
        for start in (900, 0, 1, 1_234, 901, ENTRIES, ENTRIES + 1, ENTRIES + 9):
            assert [entry.hash for page in log.pages(start) for entry in page.entries] == hashes[start:]


def test_a_file_that_has_changed_is_checked_again(game, tmp_path):
    (path := tmp_path / "copy.jsonl").write_bytes(text := game[1].read_bytes())
    list((log := LogFile(path)).pages())
    path.write_bytes(text.replace(b'"seq":5,', b'"seq": 5,'))
    with pytest.raises(DamagedLogError, match="entry 5 "):
        next(log.pages(ENTRIES))


@pytest.mark.parametrize("harm", ["cut", "flipped", "tail", "junk after"])
def test_damage_is_named_and_salvaged(game, tmp_path, harm):
    session, _, packed = game
    data, middle = packed.read_bytes(), packed.stat().st_size // 2
    flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    harmed = {"cut": data[:middle], "flipped": flipped, "tail": data[:-1], "junk after": data + b"junk"}[harm]
    (path := tmp_path / "harmed.jsonl.zst").write_bytes(harmed)
    assert verify(path).status == "altered"
    salvaged = rebuild(path, salvage=True)
    assert ENTRIES / 10 < salvaged.seq <= session.seq and salvaged.left.startswith(f"kept entries 0 to {salvaged.seq}")
    assert salvaged.view() == session.view(at=salvaged.seq)


def test_a_cut_far_into_a_log_costs_only_the_entries_after_it(game, tmp_path):
    session, _, packed = game
    (path := tmp_path / "cut.jsonl.zst").write_bytes(packed.read_bytes()[:-5])
    assert rebuild(path, salvage=True).seq >= session.seq - 80  # at most the last block


@pytest.mark.parametrize(("filler", "said"), [(b"\n", "white space"), (b" ", "64 MiB"), (b"{", "64 MiB")])
def test_a_file_that_unpacks_past_the_limits_is_refused(game, tmp_path, filler, said):
    opening = zstd.compress(game[1].read_bytes().partition(b"\n")[0] + b"\n")
    (path := tmp_path / "bomb.jsonl.zst").write_bytes(opening + zstd.compress(filler * 2**24) * 1_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=said):
            rebuild(path)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


def test_it_replaces_only_an_earlier_copy_of_itself(game, tmp_path):
    session, path = game[0], tmp_path / "game.jsonl.zst"
    session.export(path, until=100), session.export(path)
    with pytest.raises(InputError, match="exists"):
        session.export(path, until=100)
    assert rebuild(path).seq == session.seq
