import json
from datetime import datetime, timedelta, timezone
from hashlib import blake2b, sha256

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild, verify
from tests.logs.games import ADVENTURE, LAST, PARTY, entries_in, forge


def test_a_log_can_be_checked_with_nothing_but_sha256(log):
    *lines, seal, end = log.read_bytes().split(b"\n")
    head = b""
    for seq, line in enumerate(lines):
        head = sha256(head + line[75:]).hexdigest().encode()
        assert line.startswith(b'{"hash":"' + head + b'",') and json.loads(line)["seq"] == seq
    assert (json.loads(seal), end) == ({"seal": {"entries": LAST + 1, "head": head.decode()}}, b"")


def test_entry_0_holds_all_that_a_replay_needs_and_alone_is_stamped(log):
    first, *rest = entries_in(log)
    assert (first["format"], first["rules"], first["command"]["seed"]) == (1, 3, "7")
    assert first["command"]["adventure"]["triggers"][0]["id"] == "lever"
    assert not any("format" in entry or "rules" in entry for entry in rest)


def test_dice_follow_the_published_formula(session):
    def die(n):
        digest = blake2b(f"adjudication:{n}".encode(), key=(7).to_bytes(16, "big"), digest_size=16).digest()
        return 1 + int.from_bytes(digest, "big") % 100

    receipt = session.execute(cmd.RollDice("3d100+1"))
    assert (receipt.events[0].rolls, receipt.events[0].total) == (
        (die(2), die(3), die(4)),
        die(2) + die(3) + die(4) + 1,
    )
    assert next(session.log(after=LAST)).draws == {"adjudication": 5}


def test_a_batch_counts_its_follow_ups_and_each_names_its_cause(log):
    batch = entries_in(log)[5:9]
    assert [(each.get("follow_ups"), each.get("cause")) for each in batch] == [(3, None), *[(None, 5)] * 3]


def test_times_are_utc_to_the_millisecond():
    now = datetime(2026, 12, 25, 20, 4, 11, 201_999, timezone(timedelta(hours=1)))
    with delvelog.open("memory://", clock=lambda: now) as engine:
        assert next(engine.start("s", ADVENTURE, PARTY).log()).at == "2026-12-25T19:04:11.201Z"


def first_fault(path):
    with pytest.raises(delvelog.DamagedLogError) as raised:
        rebuild(path)
    verdict = verify(path)
    assert (verdict.status, verdict.ok, verdict.differences[0].seq) == ("altered", False, raised.value.seq)
    return raised.value.seq


def test_changing_any_byte_is_reported_at_its_entry(log):
    sound = log.read_bytes()
    for index in [*range(0, len(sound), 7), *range(sound.index(b'"seq":3,') - 76, sound.index(b'"seq":4,'))]:
        log.write_bytes(sound[:index] + bytes([sound[index] ^ 1]) + sound[index + 1 :])
        assert first_fault(log) == sound.count(b"\n", 0, index)


@pytest.mark.parametrize(
    ("damage", "first_bad", "salvaged"),
    [
        (lambda lines: lines[:3] + lines[4:], 3, 2),
        (lambda lines: [*lines[:3], lines[4], lines[3], *lines[5:]], 3, 2),
        (lambda lines: lines[:4] + lines[3:], 4, 3),
        (lambda lines: lines[:10], 10, 9),
        (lambda lines: lines[:7], 7, 4),
        (lambda lines: [*lines[:10], lines[10][:90]], 10, 9),
        (lambda lines: lines[:10] + lines[-1:], 10, 9),
        (lambda lines: lines + lines, LAST + 1, LAST),
    ],
    ids=["dropped", "swapped", "doubled", "cut", "cut in a batch", "cut in a line", "cut but sealed", "two logs"],
)
def test_damage_is_found_and_what_comes_before_it_is_salvaged(engine, session, log, damage, first_bad, salvaged):
    log.write_bytes(b"".join(damage(log.read_bytes().splitlines(keepends=True))))
    assert first_fault(log) == first_bad
    replay = rebuild(log, salvage=True)
    assert replay.view() == session.view(at=salvaged) and f"from {salvaged + 1} on" in replay.left
    with pytest.raises(delvelog.DamagedLogError):
        engine.import_log(log, "copy")
    assert engine.sessions() == ["friday"]
    assert engine.import_log(log, "copy", salvage=True).session.seq == salvaged


@pytest.mark.parametrize("content", [b"", b"\n\n", b'{"seal":{"entries":0,"head":""}}\n', b"[1, 2]"])
def test_a_file_with_no_entries_is_no_log(log, content):
    log.write_bytes(content)
    assert first_fault(log) == 0


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"\n" + data.replace(b"\n", b"\n \r\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n", b"\r\n").rstrip(b"\n"),
    ],
    ids=["crlf", "bom", "blank lines", "no last newline", "half a last newline"],
)
def test_a_log_reads_the_same_however_an_editor_saved_it(engine, session, log, saved):
    clean = log.read_bytes()
    log.write_bytes(saved(clean))
    assert verify(log).ok and rebuild(log).view() == session.view()
    engine.import_log(log, "copy").session.export(log)
    assert log.read_bytes() == clean


def test_line_separators_in_text_end_no_line(session, log):
    session.execute(cmd.AddJournalEntry("a\u2028b\r\nc\x85"))
    session.export(log)
    assert rebuild(log).view().journal[-1].text == "a\u2028b\r\nc\x85"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"format": 99}, "format 99"),
        ({"mood": "SECRET"}, "does not know"),
        ({"events": [{"code": "SECRET"}]}, "$.events[0].code"),
        ({"command": {"command_type": "record_note", "text": "x", "SECRET": 1}}, "$.command"),
    ],
)
def test_what_a_later_release_wrote_is_refused_by_its_place_and_never_quoted(log, change, named):
    entries = entries_in(log)
    entries[9] |= change
    for read in (rebuild, verify, lambda path: rebuild(path, salvage=True)):
        with pytest.raises(delvelog.NewerLogError, match="entry 9") as raised:
            read(forge(log, entries))
        assert named in str(raised.value) and "SECRET" not in str(raised.value)
