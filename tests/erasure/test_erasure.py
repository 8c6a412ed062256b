"""Erasure, as the host of a service meets it."""

import asyncio
import json
from contextlib import closing
from datetime import datetime
from hashlib import blake2b, sha256
from itertools import islice
from random import Random

import jsonschema
import msgspec
import pytest

import delvelog
from delvelog import aio, audit, schemas
from delvelog.replay import diff, rebuild, verify
from delvelog.replay.goldens import check_golden, record_golden
from delvelog.report import report
from tests.erasure.games import ANN, ANNS, ANNS_SEQS, BO, ERASED, dumped, play, request_trace, start
from tests.scenes import hero
from tests.sessions.games import ADVENTURE, ROLL, award, xp

PRIVATE, PUBLIC = audit.generate_key("games.example.org")


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return "memory://" if request.param == "memory" else str(tmp_path / "games.db")


@pytest.fixture
def engine(store):
    with delvelog.open(store, record_refusals=True) as engine:
        yield engine


@pytest.fixture
def memory():
    with delvelog.open("memory://", record_refusals=True) as engine:
        yield engine


def readings(game):
    seat = game.player()
    views = [game.view(), game.view(at=game.seq - 1), seat.view(), game.project("journal"), seat.project("journal")]
    return msgspec.json.encode([views, list(game.log()), list(seat.log()), game.why("entry", 1)]).decode()


def exported(session, folder, name="game.jsonl"):
    session.export(folder / name)
    return folder / name


def test_an_erasable_session_reads_as_a_plain_one_does(engine, tmp_path):
    plain, erasable = play(engine, "plain", erasable=False), play(engine)
    for game in (erasable, rebuild(exported(erasable, tmp_path))):
        assert game.view().journal == plain.view().journal
        assert game.player().view(at=3).journal == plain.player().view(at=3).journal
        assert game.project("journal") == plain.project("journal")
        for ours, theirs in zip(game.log(0), plain.log(0), strict=True):
            for field in ("actor", "request_id", "metadata", "command", "events"):
                assert getattr(ours, field) == getattr(theirs, field)
        assert [each.seq for each in game.log(actor=ANN)] == [each.seq for each in plain.log(actor=ANN)]
        assert verify(game).ok and diff(game, plain).same
    assert [item.entry for item in engine.feed() if item.session == "friday"] == list(erasable.log())


def test_a_line_holds_a_salted_hash_of_each_value_and_only_erasable_logs_are_format_2(memory, tmp_path):
    lines = [json.loads(line) for line in exported(play(memory), tmp_path).read_bytes().splitlines()]
    entries, beside = [each for each in lines if "hash" in each], [each for each in lines if "values_of" in each]
    assert not any(value in json.dumps(entries) for value in ANNS)
    assert {each["format"] for each in entries} == {2}
    salts = []
    for record in beside:
        entry = entries[record["values_of"]]
        assert list(record["values"]) == entry["committed"]
        for field in record["values"].values():
            salts.append(bytes.fromhex(field["salt"]))
            assert sha256(salts[-1] + msgspec.json.encode(field["value"])).hexdigest() in json.dumps(entry)
    assert len(set(salts)) == len(salts) > len(beside) and {len(salt) for salt in salts} == {32}
    assert {entry.format for entry in play(memory, "plain", erasable=False).log()} == {1, None}


def test_an_erased_actor_is_gone_from_every_reading_and_others_stay(engine, tmp_path):
    session = play(engine)
    head, note, before = session.head, session.checkpoint(PRIVATE), readings(session)
    assert all(value in before for value in ANNS)
    assert session.erase(actor=ANN) == ANNS_SEQS
    file = exported(session, tmp_path)
    imported = engine.import_log(file, "copy").session
    for game in (session, rebuild(file), imported):
        after = readings(game) + msgspec.json.encode(list(engine.feed())).decode()
        assert not any(value in after for value in ANNS) and BO in after
        assert [line.text for line in game.view().journal] == [ERASED, "Bo's line"]
        verdict = verify(game, head=head, checkpoints=[note], key=PUBLIC)
        assert (verdict.ok, verdict.erasures) == (True, (session.seq,))
    *_, erasure = session.log()
    assert (erasure.actor, erasure.command.seqs) == (None, ANNS_SEQS)
    fact = next(session.log(kind="chat.said"))
    assert [fact.actor, fact.request_id, fact.metadata, fact.command.data, fact.events[0].data] == [ERASED] * 5
    assert [refusal.actor for refusal in session.refusals()] == [BO]
    assert session.erase(actor=ANN) == () and session.seq == erasure.seq


def test_what_was_erased_still_decodes_from_its_json_and_fits_its_schema(memory):
    session = play(memory)
    for visible_to in ("table", "referee"):
        fact = {"command_type": "record_fact", "kind": "seen", "data": {"by": "Ann"}, "visible_to": visible_to}
        session.execute(fact, actor=ANN, metadata={"trace": "4bf9"})
    session.erase(actor=ANN)
    results = {"entry": session.log(0), "told": session.player().log(), "feed_item": memory.feed()}
    for name, some in results.items():
        validator = jsonschema.Draft202012Validator(schemas.schema(name))
        erased = {text: each for each in some if b'"data":"[erased]"' in (text := msgspec.json.encode(each))}
        assert erased
        for text, result in erased.items():
            assert msgspec.json.decode(text, type=type(result)) == result
            validator.validate(json.loads(text))


def test_the_viewer_shows_the_values_until_they_are_erased(memory, monkeypatch):
    monkeypatch.setattr("delvelog.report.page", lambda data: msgspec.json.encode(data).decode())
    session = play(memory)
    assert all("Ann moves to Leeds" in report(session, player=player) for player in (False, True))
    session.erase(actor=ANN)
    for page in (report(session), report(session, player=True)):
        assert ERASED in page and not any(value in page for value in ANNS)


def test_one_entry_is_erased_with_its_request_and_its_refused_tries(engine):
    session = start(engine)
    assert not session.execute(award(1), actor=ANN, request_id="other", expected_seq=0).rejections
    wrong = {"command_type": "move_party", "direction": "east"}
    for request_id in ("m-1", "m-2"):
        assert not session.execute(wrong, actor=ANN, request_id=request_id).accepted
    note = {"command_type": "record_note", "text": "private"}
    first = session.execute(note, actor=ANN, request_id="m-1")
    assert first.events[0].text == "private"
    assert session.execute(note, actor=ANN, request_id="m-1") == first
    with pytest.raises(delvelog.InputError, match="another command"):
        session.execute(note | {"text": "other"}, actor=ANN, request_id="m-1")
    assert session.erase(seq=first.seq) == (first.seq,)
    assert [refusal.request_id for refusal in session.refusals()] == ["m-2"]
    assert session.execute(award(1), actor=ANN, request_id="other").seq == 1
    assert session.execute(note, actor=ANN, request_id="m-1").seq == first.seq + 2


def test_an_actor_who_was_only_ever_refused_is_erased_too(engine):
    session = start(engine)
    assert not session.player(ANN).execute(ROLL).accepted
    assert session.erase(actor=ANN) == () and list(session.refusals()) == []


def test_a_worker_that_has_read_the_values_forgets_them(durable_store):
    with delvelog.open(durable_store) as one, delvelog.open(durable_store) as other:
        session = play(one)
        assert ANN in readings(session)
        other.erase(actor=ANN)
        assert not any(value in readings(session) for value in ANNS)


def test_an_engine_erases_forks_and_imports_and_names_what_it_cannot(engine, tmp_path):
    session = play(engine)
    fork = engine.fork(session, "fork", actor=ANN)
    copy = engine.import_log(exported(session, tmp_path), "copy").session
    start(engine, "without her"), start(engine, "plain", erasable=False)
    assert fork.execute(award(5), actor=ANN, request_id="ann-request-4").seq == 5
    done = engine.erase(actor=ANN)
    assert done.erased == {"friday": ANNS_SEQS, "fork": (*ANNS_SEQS, fork.seq - 1), "copy": ANNS_SEQS}
    assert done.not_erasable == ("plain",)
    assert all(verify(game).ok and ANN not in readings(game) for game in (session, fork, copy))


@pytest.mark.parametrize("from_file", [False, True])
def test_a_fork_from_before_an_erasure_logs_it_again(engine, tmp_path, from_file):
    session = play(engine)
    session.erase(actor=ANN)
    source = exported(session, tmp_path) if from_file else session
    early, late = engine.fork(source, "early", at=2), engine.fork(source, "late")
    assert [each.command.seqs for each in early.log(code="session.erased")] == [(0, 1, 2)]
    assert verify(early).ok and verify(late).ok and verify(late).erasures == (session.seq,)


def test_no_undo_takes_an_erasure_back(memory):
    session = play(memory)
    session.execute({"command_type": "undo", "to_seq": 0})
    assert session.view().journal == ()
    assert session.erase(actor=ANN) == ANNS_SEQS
    erasure = session.seq
    session.execute({"command_type": "undo", "to_seq": 6})
    assert [line.text for line in session.view().journal] == [ERASED, "Bo's line"]
    assert erasure in [entry.seq for entry in session.log(in_force=True)] and verify(session).ok


def test_an_undo_after_an_erasure_walks_past_it(memory):
    session = start(memory)
    session.execute(award(5), actor=ANN)
    session.erase(actor=ANN)
    assert session.execute({"command_type": "undo"}).accepted and xp(session) == 0


def tampered(text):
    values = next(line for line in text.splitlines(keepends=True) if "Leeds" in line)
    record = json.loads(values)
    del record["values"]["actor"]
    yield text.replace("Leeds", "Paris")
    yield text.replace(values, "")
    yield text.replace(values, values + values)
    yield text.replace(values, values[:40] + "\n")
    yield text.replace(values, json.dumps(record, separators=(",", ":")) + "\n")
    yield text.replace(values, values.replace('"values_of":1', '"values_of":2'))
    yield text.replace('{"seal"', values + '{"seal"')


def test_a_value_that_is_changed_or_missing_is_altered(memory, tmp_path):
    log = exported(play(memory), tmp_path)
    for text in tampered(log.read_text()):
        log.write_text(text)
        assert verify(log).status == "altered"


def test_a_changed_value_is_neither_shown_nor_imported(memory, tmp_path):
    log = exported(play(memory), tmp_path)
    log.write_text(log.read_text().replace("Leeds", "Paris"))
    for use in (lambda: list(rebuild(log).log()), lambda: rebuild(log).view(), lambda: memory.import_log(log, "copy")):
        with pytest.raises(delvelog.DamagedLogError, match="entry 1 "):
            use()


def test_a_long_log_as_windows_saves_it_keeps_its_values(memory, tmp_path):
    session = start(memory)
    for number in range(300):
        session.execute({"command_type": "add_journal_entry", "text": f"line {number}"}, actor=ANN)
    log = exported(session, tmp_path)
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert verify(log).ok
    assert rebuild(log).view() == memory.import_log(log, "copy").session.view() == session.view()
    assert session.view().journal[-1].text == "line 299"


def test_bad_requests_are_refused(memory):
    session, plain = start(memory), start(memory, "plain", erasable=False)
    for wrong in ({}, {"actor": ANN, "seq": 0}, {"seq": 1}, {"seq": True}, {"actor": ""}, {"actor": 4}):
        with pytest.raises(delvelog.InputError):
            session.erase(**wrong)
    with pytest.raises(delvelog.InputError, match="not erasable"):
        plain.erase(actor=ANN)
    with pytest.raises(delvelog.InputError):
        session.execute({"command_type": "erase_values", "seqs": [0]})
    with pytest.raises(delvelog.InputError):
        start(memory, "other", erasable="no")


def traces(values):
    """Each value, and its plain hashes, as they might be stored."""
    for value in values:
        yield value.encode()
        for data in (value.encode(), json.dumps(value).encode()):
            for digest in (sha256(data), blake2b(data, digest_size=16)):
                yield from (digest.digest(), digest.hexdigest().encode())


@pytest.mark.parametrize(
    ("durable_store", "commands"),
    [
        ("sqlite", 520),
        ("postgres", 110),
        *(pytest.param(each, 20_000, marks=pytest.mark.soak) for each in ("sqlite", "postgres")),
    ],
    indirect=["durable_store"],
)
def test_no_trace_is_left_in_the_store_or_in_a_new_export(durable_store, request, tmp_path, commands):
    """From 520 on, long enough for a snapshot, and for a file's pages to split."""
    random, requests = Random(1), []
    with delvelog.open(durable_store, record_refusals=True) as engine:
        session = play(engine)
        for number in range(commands):
            actor = random.choice([ANN, BO, "cy"])
            text = ("Ann moves to Leeds" if actor == ANN else "filler") * random.choice([1, 1, 9, 300])
            session.execute({"command_type": "add_journal_entry", "text": text}, actor=actor, request_id=f"r{number}")
            requests += [f"r{number}"] if actor == ANN else []
        session.view(), session.checkpoint(PRIVATE), engine.fork(session, "fork", at=100)
        hers = [json.loads(line) for line in exported(session, tmp_path).read_text().splitlines() if ANN in line]
        salts = [field["salt"].encode() for record in hers[:200] for field in record["values"].values()]
    wanted = [*salts, *map(request_trace, requests[:: 1 + commands // 3000]), ANN.encode()]
    stored = dumped(durable_store, request)
    assert all(trace in stored for trace in wanted)
    with delvelog.open(durable_store) as engine:
        engine.erase(actor="cy"), engine.erase(actor=ANN)
        left = exported(engine.session("friday"), tmp_path).read_bytes()
    left += dumped(durable_store, request)
    assert BO.encode() in left
    assert [trace for trace in [*wanted, *traces(ANNS)] if trace in left] == []


def test_followers_are_given_the_values_until_they_are_erased(engine):
    session = play(engine)

    def followed():
        followers = [session.follow(0), session.player().follow(0), engine.follow()]
        return [msgspec.json.encode(list(islice(each, 2))).decode() for each in followers]

    waiting = session.follow(session.seq)
    assert all("Ann moves to Leeds" in each for each in followed())
    session.erase(actor=ANN)
    assert next(waiting).events[0].seqs == ANNS_SEQS
    assert all(ERASED in each and not any(value in each for value in ANNS) for each in followed())


def test_the_async_handles_sign_and_erase(store):
    async def main():
        async with aio.open(store) as engine:
            session = await engine.start("friday", ADVENTURE, [hero()], erasable=True)
            first = audit.open_checkpoint(await session.checkpoint(PRIVATE), PUBLIC)
            await session.execute(ROLL, actor=ANN), await session.execute(ROLL, actor=BO)
            assert await session.erase(actor=ANN) == (1,)
            assert (await engine.erase(actor=BO)).erased == {"friday": (2,)}
            assert [entry.actor async for entry in session.log(0)] == [ERASED, ERASED, None, None]
            later = audit.open_checkpoint(await session.checkpoint(PRIVATE), PUBLIC)
            assert audit.check_consistency(first, later, await session.prove_consistency(first.size))
            assert audit.check_disclosure(later, await session.disclose(1))

    asyncio.run(main())


def test_an_archive_keeps_the_values_and_the_store_does_not(durable_store, request, tmp_path):
    with delvelog.open(durable_store, record_refusals=True) as engine:
        play(engine).erase(actor=BO)
        engine.archive("friday", archive := tmp_path / "archive.jsonl")
        assert engine.erase(actor=ANN).erased == {}
    left = dumped(durable_store, request)
    assert [trace for trace in [*traces(ANNS), request_trace("ann-request-0")] if trace in left] == []
    assert verify(archive).ok and [line.text for line in rebuild(archive).view().journal] == [ANNS[1], ERASED]


def test_an_export_that_ends_before_an_erasure_logs_it_again(memory, tmp_path):
    session = play(memory)
    session.erase(actor=ANN)
    session.export(log := tmp_path / "early.jsonl", until=2)
    verdict = verify(log, checkpoints=[session.checkpoint(PRIVATE, 3)], key=PUBLIC)
    assert (verdict.ok, verdict.erasures) == (True, (3,))


def test_an_erasable_log_serves_as_a_golden(memory, tmp_path):
    session = play(memory)
    session.erase(actor=BO)
    record_golden(session, golden := tmp_path / "golden.jsonl")
    assert check_golden(golden) is None and verify(golden).ok


def test_a_busy_follower_is_not_given_what_was_erased_meanwhile(engine):
    session = start(engine)
    with closing(session.follow(0)) as busy, closing(engine.follow()) as feed, closing(session.follow(0)) as prompt:
        session.execute(ROLL)
        next(busy), next(feed), next(feed), next(prompt)
        session.execute({"command_type": "add_journal_entry", "text": "Ann moves to Leeds"}, actor=ANN)
        assert next(prompt).actor == ANN
        engine.erase(actor=ANN), session.execute(ROLL)
        next(prompt), next(prompt)
        session.execute(ROLL), next(prompt)  # so the poller has dealt with the erasure
        assert (next(busy).actor, next(feed).entry.actor) == (ERASED, ERASED)


def test_a_fork_that_is_under_way_does_not_escape_an_erasure(durable_store):
    def clock():
        """It is read once the fork has copied its parent, and before it is stored."""
        engine.erase(actor=ANN)
        return datetime(2000, 1, 1)

    with delvelog.open(durable_store) as engine, delvelog.open(durable_store, clock=clock) as worker:
        play(engine)
        fork = worker.fork("friday", "fork")
        assert not [each for each in ANNS if each in readings(fork)]
        assert verify(fork).ok


def test_a_fork_that_is_stored_during_an_erasure_is_erased_too(durable_store):
    def clock():
        """It is read as the parent's erasure is decided."""
        if "fork" not in worker.sessions():
            worker.fork("friday", "fork")
        return datetime(2000, 1, 1)

    with delvelog.open(durable_store, clock=clock) as engine, delvelog.open(durable_store) as worker:
        play(worker)
        assert list(engine.erase(actor=ANN).erased) == ["friday", "fork"]


def test_a_copy_logs_no_erasure_that_never_happened(memory, tmp_path):
    log = exported(play(memory), tmp_path)
    log.write_bytes(b"".join(line for line in log.read_bytes().splitlines(True) if b"often late" not in line))
    salvaged = memory.import_log(log, "salvaged", salvage=True).session
    salvaged.export(early := tmp_path / "early.jsonl", until=3)
    assert [verify(each).status for each in (log, memory.fork(log, "fork"), salvaged, early)] == ["altered"] * 4
