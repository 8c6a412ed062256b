"""Checkpoints and proofs, as an operator makes them and a player checks them."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256
from random import Random

import pytest
from msgspec.structs import replace

import delvelog
from delvelog import audit
from delvelog.replay import verify
from delvelog.stores.proofs.notes import Signer
from delvelog.stores.stream import Stream
from tests.logs.games import entries_in, forge
from tests.proofs.logs import leaves_in, rolled
from tests.sessions.games import ROLL, start

PRIVATE, PUBLIC = audit.generate_key("games.example.org")


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


def seen(session, size=None):
    return audit.open_checkpoint(session.checkpoint(PRIVATE, size=size), PUBLIC)


def root_of(leaves):
    """RFC 6962's definition, as it stands."""
    if len(leaves) == 1:
        return sha256(b"\x00" + leaves[0]).digest()
    middle = max(2**power for power in range(20) if 2**power < len(leaves))
    return sha256(b"\x01" + root_of(leaves[:middle]) + root_of(leaves[middle:])).digest()


def flipped(data):
    for bit in range(8 * len(data)):
        yield (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data))


def flipped_proofs(proof):
    for index, sibling in enumerate(proof):
        yield from ([*proof[:index], wrong, *proof[index + 1 :]] for wrong in flipped(sibling))


def test_roots_and_proofs_hold_at_every_size_and_in_a_new_process(durable_store, tmp_path):
    with delvelog.open(durable_store) as engine:
        session = rolled(engine, 70, "Frêd / 1")
        first = seen(session)
        for _ in range(70):
            session.execute(ROLL)
    with delvelog.open(durable_store) as engine:
        session = engine.session("Frêd / 1")
        session.export(tmp_path / "game.jsonl")
        leaves, last = leaves_in(tmp_path / "game.jsonl"), seen(session)
        assert (last.origin, last.size) == (f"games.example.org/{session.fingerprint}/Fr%C3%AAd%20%2F%201", 140)
        assert first == seen(session, 70)
        for size in range(1, 140, 3):
            earlier = seen(session, size)
            assert earlier.root == root_of(leaves[:size])
            assert audit.check_consistency(earlier, last, session.prove_consistency(size, 140))
            assert audit.check_disclosure(last, session.disclose(size))


def test_a_checkpoint_reads_only_the_latest_entries_and_a_proof_few(tmp_path, monkeypatch):
    with delvelog.open("memory://") as memory, delvelog.open(tmp_path / "games.db") as engine:
        seen(engine.import_log(rolled(memory, 2000), "friday").session)
    lines, read = [], Stream.read

    def counted(*arguments):
        for page in read(*arguments):
            lines.extend(page)
            yield page

    monkeypatch.setattr(Stream, "read", counted)
    with delvelog.open(tmp_path / "games.db") as engine:
        session = engine.session("friday")
        for ask in (lambda: seen(session), lambda: session.disclose(700), lambda: session.prove_consistency(9, 1500)):
            lines.clear()
            ask()
            assert 0 < len(lines) < 80


@pytest.mark.parametrize("harm", ["damaged", "another log's"])
def test_a_stored_tree_that_does_not_fit_is_passed_over(tmp_path, harm):
    def trees(connection):
        return connection.execute("SELECT rowid, state FROM stored_events WHERE topic LIKE 'delvelog.tree%'").fetchall()

    with delvelog.open(tmp_path / "games.db") as engine:
        right = seen(rolled(engine, 100))
        seen(rolled(engine, 100, "other"))
    with closing(sqlite3.connect(tmp_path / "games.db")) as connection, connection:
        ours, theirs = trees(connection)[:3], trees(connection)[3:]
        for (row, data), (_, other) in zip(ours, theirs, strict=True):
            wrong = data[:-1] + bytes([data[-1] ^ 1]) if harm == "damaged" else other
            connection.execute("UPDATE stored_events SET state = ? WHERE rowid = ?", (wrong, row))
    with delvelog.open(tmp_path / "games.db") as engine:
        assert seen(engine.session("friday")) == right
        assert audit.check_disclosure(right, engine.session("friday").disclose(5))


def test_a_store_that_refuses_writes_still_gives_checkpoints(engine, monkeypatch, tmp_path):
    def refuse(*arguments):
        raise delvelog.StoreError("read-only")

    monkeypatch.setattr(Stream, "add_beside", refuse)
    session = rolled(engine, 100)
    session.export(tmp_path / "game.jsonl")
    for size in (40, 100, 70):
        assert seen(session, size).root == root_of(leaves_in(tmp_path / "game.jsonl")[:size])


def test_any_flipped_bit_of_a_note_fails(engine):
    for note in flipped(rolled(engine, 3).checkpoint(PRIVATE).encode()):
        with pytest.raises(audit.SignatureError):
            audit.open_checkpoint(note.decode(errors="surrogateescape"), PUBLIC)


def test_any_flipped_bit_of_a_proof_fails(engine):
    session = rolled(engine, 13)
    earlier, later, shown = seen(session, 6), seen(session), session.disclose(5)
    assert audit.check_disclosure(later, shown)
    assert json.loads(b"{" + shown.line)["seq"] == 5
    forged = [replace(shown, proof=proof) for proof in flipped_proofs(shown.proof)]
    forged += [replace(shown, leaf=leaf) for leaf in flipped(shown.leaf)]
    forged += [replace(shown, line=line) for line in flipped(shown.line)]
    forged += [replace(shown, seq=seq) for seq in (-1, 4, 6, 13, 21, True, "5")]
    assert not any(audit.check_disclosure(later, each) for each in forged)
    proofs = flipped_proofs(session.prove_consistency(6, 13))
    assert not any(audit.check_consistency(earlier, later, proof) for proof in [*proofs, None, [], ["x" * 32]])


def test_a_fork_is_another_origin_though_its_first_entries_are_the_same(engine):
    session = rolled(engine, 5)
    fork = engine.fork(session, "saturday")
    assert seen(fork, 5).root == seen(session).root
    assert not audit.check_consistency(seen(session), seen(fork), fork.prove_consistency(5, 6))


def test_no_seed_is_disclosed(engine):
    session = rolled(engine, 2)
    for game, seq in ((session, 0), (engine.fork(session, "reseeded", seed=0), 2)):
        with pytest.raises(delvelog.InputError, match="holds a seed"):
            game.disclose(seq)
    assert engine.fork(session, "same dice").disclose(2).seq == 2


def test_signatures_by_unknown_keys_are_ignored(engine):
    note = rolled(engine, 2).checkpoint(PRIVATE)
    text, _, ours = note.partition("\n\n")
    namesake_private, namesake_public = audit.generate_key("games.example.org")
    cosigned = Signer(namesake_private).sign(text + "\n") + ours
    assert audit.open_checkpoint(cosigned, PUBLIC) == audit.open_checkpoint(note, PUBLIC)
    with pytest.raises(audit.SignatureError, match="no signature by that key"):
        audit.open_checkpoint(note, namesake_public)


def test_no_error_quotes_a_private_key(engine):
    session, secret = rolled(engine, 2), PRIVATE.split("+", 4)[4]
    slips = [
        lambda: session.checkpoint(PRIVATE[:-2]),
        lambda: session.checkpoint(PRIVATE.replace("games", "other")),
        lambda: session.checkpoint(PRIVATE.encode()),
        lambda: session.checkpoint(PUBLIC),
        lambda: session.checkpoint(PRIVATE, PRIVATE),
        lambda: audit.open_checkpoint(session.checkpoint(PRIVATE), PRIVATE),
        lambda: audit.open_checkpoint(PRIVATE, PUBLIC),
        lambda: audit.generate_key(PRIVATE),
        lambda: verify(session, key=PRIVATE),
    ]
    for slip in slips:
        with pytest.raises(delvelog.InputError) as raised:
            slip()
        assert secret[4:20] not in str(raised.value)


@pytest.mark.parametrize("size", [0, -1, 4, True, 2.0, 10**30])
def test_a_size_is_within_the_log(engine, size):
    session = rolled(engine, 3)
    asks = [(session.checkpoint, PRIVATE, size), (session.disclose, 1, size), (session.prove_consistency, size, 3)]
    for ask, *arguments in asks:
        with pytest.raises(delvelog.InputError):
            ask(*arguments)


def test_verify_holds_a_log_to_its_checkpoints(engine):
    session = rolled(engine, 5)
    notes = [session.checkpoint(PRIVATE, size) for size in (1, 5, 3)]
    session.execute(ROLL)
    assert verify(session, checkpoints=notes, key=PUBLIC).ok
    verdict = verify(session, checkpoints=[notes[1].replace("\n5\n", "\n6\n")], key=PUBLIC)
    assert (verdict.status, verdict.differences[0].kind) == ("altered", "checkpoint")
    for wrong in ({"checkpoints": notes}, {"checkpoints": notes[0], "key": PUBLIC}, {"key": "games.example.org"}):
        with pytest.raises(delvelog.InputError):
            verify(session, **wrong)


def rewritten(engine, session, entries, random, path):
    """A log that verifies by itself, and the first place at which it is not the original."""
    place, kind = random.randrange(1, len(entries) - 1), random.choice(["change", "drop", "swap", "cut", "fork"])
    before, (this, following, *rest) = entries[:place], entries[place:]
    if kind == "fork":
        fork = engine.fork(session, str(random.random()), at=place - 1)
        for entry in [following, *rest]:
            fork.execute(entry["command"])
        return fork, place
    after = {
        "change": [this | {"actor": "someone else"}, following, *rest],
        "drop": [following, *rest],
        "swap": [following, this, *rest],
        "cut": [],
    }
    return forge(path, before + after[kind], separators=(",", ":")), place


@pytest.mark.parametrize("rewrites", [60, pytest.param(1000, marks=pytest.mark.soak)])
def test_every_rewrite_is_caught_by_a_later_checkpoint_and_by_no_earlier_one(engine, tmp_path, rewrites):
    session, random = start(engine), Random(1)
    for number in range(40):
        session.execute({"command_type": "record_note", "text": f"note {number}"}, actor="dm")
    session.export(tmp_path / "game.jsonl")
    entries = entries_in(tmp_path / "game.jsonl")
    notes = [session.checkpoint(PRIVATE, size) for size in range(1, 42)]
    for _ in range(rewrites):
        log, place = rewritten(engine, session, entries, random, tmp_path / "forged.jsonl")
        assert verify(log, checkpoints=[random.choice(notes[:place])], key=PUBLIC).ok
        verdict = verify(log, checkpoints=[random.choice(notes[place:])], key=PUBLIC)
        assert (verdict.status, [each.kind for each in verdict.differences]) == ("altered", ["checkpoint"])


def test_a_deleted_session_proves_nothing(engine):
    session = rolled(engine, 40)
    session.checkpoint(PRIVATE), engine.delete(session.name)
    for ask in (lambda: session.checkpoint(PRIVATE, 32), lambda: session.prove_consistency(5, 5)):
        with pytest.raises(delvelog.SessionNotFoundError):
            ask()
