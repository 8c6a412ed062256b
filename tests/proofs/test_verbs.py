"""Keys, checkpoints, erasure and scrubbing on the command line."""

import json
import sys
from pathlib import Path

import msgspec
import pytest

import delvelog
from delvelog import audit, cli
from tests.erasure.games import ANN, ANNS, ANNS_SEQS, ERASED, play
from tests.logs.games import ADVENTURE

CHECK = ("verify", "friday", "--checkpoint", "note.txt", "--key", "key.pub")


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a verb beside the erasable game `friday`, a key and a checkpoint. No output may hold the private key."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["delvelog", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            cli.main()
        printed = capfd.readouterr()
        assert exited.value.code == status, printed
        assert Path("key").read_text()[-30:-5] not in printed.out + printed.err
        return printed.err if status == 2 else printed.out

    monkeypatch.chdir(tmp_path)
    for variable in ("DELVELOG_STORE", "DELVELOG_PRIVATE_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with delvelog.open("delvelog.db") as engine:
        play(engine), play(engine, "plain", erasable=False)
    assert run("keygen", "games.example.org", "-o", "key") == Path("key.pub").read_text()
    Path("note.txt").write_bytes(run("checkpoint", "friday", "--key-file", "key").encode())
    return run


def test_a_private_key_is_its_owners_alone_and_is_never_replaced(run):
    private = Path("key").read_text()
    assert Path("key").stat().st_mode & 0o077 == 0
    assert "exists" in run("keygen", "other", "-o", "key", status=2)
    assert Path("key").read_text() == private


def test_a_log_is_held_to_its_checkpoints(run, monkeypatch):
    assert "verified" in run(*CHECK) and "verified" in run(*CHECK[:-1], Path("key.pub").read_text().strip())
    run("export", "friday", "cut.jsonl", "--until", 3)
    assert "a checkpoint was signed for 10 entries" in run("verify", "cut.jsonl", *CHECK[2:], status=1)
    assert "not those that a checkpoint" in run("verify", "plain", *CHECK[2:], status=1)
    run("keygen", "games.example.org", "-o", "other")
    assert "no signature by that key" in run(*CHECK[:-1], "other.pub", status=1)
    monkeypatch.setenv("DELVELOG_PRIVATE_KEY", Path("key").read_text())
    early = run("checkpoint", "friday", "--size", 4)
    Path("both.txt").write_bytes(early.encode() + Path("note.txt").read_bytes())
    Path("note.txt").write_bytes(early.encode())
    run("verify", "cut.jsonl", *CHECK[2:])
    run("verify", "cut.jsonl", *CHECK[2:], "--checkpoint", "both.txt", status=1)


def test_files_as_editors_save_them_are_read_alike(run):
    note = Path("note.txt").read_text("utf-8")
    for file in map(Path, ("key", "key.pub", "note.txt")):
        file.write_bytes(b"\xef\xbb\xbf\r\n" + file.read_bytes().replace(b"\n", b" \r\n\r\n").rstrip())
    assert run("checkpoint", "friday", "--key-file", "key") == note and "verified" in run(*CHECK)
    Path("note.txt").write_text(note, "utf-16")
    assert "UTF-8" in run(*CHECK, status=2)


@pytest.mark.parametrize("text", ["", "origin\n3\n", "{note}origin\n", "{private}"])
def test_a_file_that_is_not_all_checkpoints_is_refused(run, text):
    note = Path("note.txt")
    note.write_text(text.format(note=note.read_text("utf-8"), private=Path("key").read_text()), "utf-8")
    assert "note.txt" in run(*CHECK, status=2)


def test_a_private_key_in_the_wrong_place_is_refused_and_never_quoted(run):
    private = Path("key").read_text().strip()
    for arguments in (
        ("checkpoint", "friday", "--key-file", private),
        ("checkpoint", "friday", f"--key={private}"),
        ("checkpoint", "friday", "--key-file", "key.pub"),
        ("checkpoint", "friday"),
        (*CHECK[:-1], private),
        (*CHECK[:-1], "key"),
    ):
        assert "private key" in run(*arguments, status=2)
    run(*CHECK[:-2], status=2), run("run", "friday", "key", status=2), run("import", "key", "copy", status=2)


def test_a_disclosure_is_json_that_a_player_can_check(run):
    seen = audit.open_checkpoint(Path("note.txt").read_text("utf-8"), Path("key.pub").read_text())
    shown = msgspec.json.decode(run("disclose", "friday", 4, "--size", seen.size), type=audit.Disclosure)
    assert audit.check_disclosure(seen, shown) and b"2d6" in shown.line
    assert "seed" in run("disclose", "friday", 0, status=2)


def test_an_actor_is_erased_from_all_that_the_verbs_print(run):
    readings = [("log",), ("log", "--json"), ("log", "--csv"), ("log", "--as", "player"), ("show", "journal")]
    assert all("Leeds" in run(verb, "friday", *more) for verb, *more in readings)
    assert "of 1 entry" in run("erase", "friday", "--seq", 1)
    left = [seq for seq in ANNS_SEQS if seq != 1]
    done = json.loads(run("erase", "--actor", ANN, "--json"))
    assert done == {"erased": {"friday": left}, "not_erasable": ["plain"]}
    for verb, *more in [*readings, ("why", "xp")]:
        printed = run(verb, "friday", *more)
        assert ERASED in printed and not any(value in printed for value in ANNS)
    assert "entry 11: personal values were erased" in run(*CHECK)
    run("erase", status=2), run("erase", "--seq", 1, status=2), run("erase", "plain", "--actor", ANN, status=2)


def test_a_new_session_can_be_erasable(run):
    Path("hall.json").write_bytes(msgspec.json.encode(ADVENTURE))
    run("new", "monday", "--adventure", "hall.json", "--erasable")
    assert "No entry" in run("erase", "monday", "--actor", ANN)


def test_a_scrubbed_copy_verifies_and_says_what_it_is(run):
    printed = run("scrub", "plain", "-o", "copy.jsonl", "--replace", f"{ANN}=someone", "--replace", "a=b=c")
    assert "replaced 7 times" in printed and "'a=b': not found" in printed
    assert ANN not in Path("copy.jsonl").read_text() and "scrubbed copy" in run("verify", "copy.jsonl")
    run("scrub", "plain", "-o", "delvelog.db", "--replace", "a=b", status=2)
    run("scrub", "plain", "-o", "other.jsonl", "--replace", ANN, status=2)
