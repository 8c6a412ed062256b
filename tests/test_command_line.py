import csv
import io
import json
import os
import re
import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules

import msgspec
import pytest

import delvelog
from delvelog import cli
from delvelog.cli.logs import print_verdict
from delvelog.domain import commands as cmd
from delvelog.replay.verifier.verdicts import Difference, Verdict
from tests.logs.games import ADVENTURE, COMMANDS, LAST, PARTY
from tests.scenes import corridor, hall, hero


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a verb in a folder that holds the short game, as `friday`. Returns what it printed."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["delvelog", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            cli.main()
        printed = capfd.readouterr()
        assert exited.value.code == status, printed
        return printed.out + printed.err

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DELVELOG_STORE", raising=False)
    (tmp_path / "hall.json").write_bytes(msgspec.json.encode(ADVENTURE))
    (tmp_path / "party.json").write_bytes(msgspec.json.encode(PARTY))
    (tmp_path / "script.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(map(msgspec.json.encode, COMMANDS)))
    run("new", "friday", "--adventure", "hall.json", "--party", "party.json", "--seed", 7)
    assert [json.loads(line)["accepted"] for line in run("run", "friday", "script.jsonl").splitlines()] == [True] * 10
    return run


def test_a_game_goes_out_to_a_file_and_back_and_replays(run):
    run("export", "friday", "friday.jsonl"), run("import", "friday.jsonl", "copy")
    assert run("sessions") == "friday\ncopy\n"
    assert (
        run("show", "copy", "--json")
        == run("replay", "friday.jsonl", "--json")
        == run("show", "friday.jsonl", "--json")
    )
    assert run("verify", "friday", "copy", "friday.jsonl").count("verified") == 3
    assert "already" in run("import", "friday.jsonl", "copy", status=2)


@pytest.mark.parametrize(
    ("part", "shown"),
    [
        ("view", "pulled"),
        ("party", "Åse"),
        ("journal", "Something shifts."),
        ("treasure", "town:shop"),
        ("triggers", "lever"),
        ("map", "E   ."),
    ],
)
def test_each_part_is_shown_to_people_and_to_programs(run, part, shown):
    assert shown in run("show", "friday", part)
    assert json.loads(run("show", "friday", part, "--json", "--at", 9))


def test_a_player_is_shown_no_wiring_and_sends_no_referees_command(run):
    assert "pulled" not in run("show", "friday", "--as", "player") + run("log", "friday", "--as", "player")
    run("show", "friday", "triggers", "--as", "player", status=2)
    assert "session.command.not_permitted" in run("run", "friday", "script.jsonl", "--as", "player")


def test_a_damaged_log_fails_verify_and_can_be_salvaged(run, tmp_path):
    run("export", "friday", "friday.jsonl")
    path = tmp_path / "friday.jsonl"
    path.write_bytes(path.read_bytes().replace(b'"2d6"', b'"3d6"'))
    assert "entry 9" in run("verify", path, status=1) and "entry 9" in run("replay", path, status=2)
    assert "left all from 9 on" in run("replay", path, "--salvage")
    assert "9 entries" in run("import", path, "saved", "--salvage")
    run("verify", "friday", "--head", "0" * 64, status=1)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["show", "monday"], "monday"),
        (["show", "friday", "--store", "typo.db"], "typo.db"),
        (["show", "friday", "--at", 99], "no entry 99"),
        (["verify", "missing.jsonl"], "missing.jsonl"),
        (["run", "friday", "hall.json"], "line 1"),
        (["export", "friday", "delvelog.db"], "never replaced"),
        (["demo", "--keep", "hall.json"], "would be lost"),
        (["show", "hall.json"], "ends in .jsonl"),
        (["new", "a.jsonl", "--adventure", "hall.json"], "taken for a file"),
        (["log", "friday", "--character", "Nobody"], "no member"),
        (["mcp", "--as", "player", "--member", "Nobody"], "no member"),
        (["export", "friday", "no/such/folder.jsonl"], "can't write"),
        (["log", "friday", "--since", "yesterday"], "no time"),
        (["check", "script.jsonl"], "not valid JSON"),
        (["schema", "dragon"], "no schema"),
    ],
)
def test_unusable_input_exits_with_2_and_names_the_cause(run, tmp_path, arguments, named):
    assert named in run(*arguments, status=2)
    assert not (tmp_path / "typo.db").exists()


def test_check_and_schema_serve_authors(run, tmp_path):
    assert "loads, but see the warnings" in run("check", "hall.json")
    (tmp_path / "bad.json").write_text(json.dumps(hall(corridor(entrance=[9, 9]))))
    assert "$.dungeons[0].levels[0].entrance" in run("check", "bad.json", status=1)
    assert json.loads(run("schema", "move_party"))["$defs"]["MoveParty"]["required"] == ["command_type", "direction"]
    assert all(json.loads(run("schema", name)) for name in ("command", "event", "entry", "view", "adventure"))


def test_why_and_log_answer_from_the_command_line(run):
    assert "award_xp (7, trigger:lever) <- set_flag (5)" in run("why", "friday", "xp", "Åse")
    assert json.loads(run("why", "friday", "entry", 7, "--json"))["reasons"][0]["seq"] == 7
    assert [json.loads(line)["seq"] for line in run("log", "friday", "--source", "trigger", "--json").splitlines()] == [
        6,
        7,
        8,
    ]


def test_users_text_stays_text_in_a_terminal_and_a_spreadsheet(run):
    name = '=HYPERLINK("x")\x1b[2J[bold]\x9b'
    with delvelog.open("delvelog.db") as engine:
        engine.session("friday").execute({"command_type": "add_member", "character": hero(name=name)}, actor="@all")
        engine.session("friday").execute(cmd.AddJournalEntry(name))
    for arguments in (
        ["show", "friday"],
        ["show", "friday", "journal"],
        ["log", "friday"],
        ["show", "friday", "--json"],
    ):
        printed = run(*arguments)
        assert "[bold]" in printed and not {"\x1b", "\x9b"} & set(printed)
    row = next(csv.DictReader(io.StringIO(run("log", "friday", "--csv", "--after", LAST).removeprefix("\ufeff"))))
    assert (row["actor"], row["text"][:3], row["seq"]) == ("'@all", "'=H", "14")


def test_the_library_loads_nothing_of_the_command_line():
    loaded = (
        "import sys, delvelog, delvelog.replay; print({'click', 'rich', 'hypothesis', 'psycopg'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", loaded], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


def test_a_member_is_found_by_name(run):
    name = json.loads(run("show", "friday", "--json"))["party"][0]["name"]
    assert run("log", "friday", "--character", name) == run("log", "friday", "--character", "character-0001")


def test_a_script_with_request_ids_can_be_run_again(run, tmp_path):
    (tmp_path / "rolls.jsonl").write_text('{"command_type": "roll_dice", "expression": "d6"}\n' * 2)
    first = run("run", "friday", "rolls.jsonl", "--request-id", "r")
    assert run("run", "friday", "rolls.jsonl", "--request-id", "r") == first
    assert json.loads(run("show", "friday", "--json"))["seq"] == LAST + 2


def test_listing_a_store_that_is_not_there_makes_none(run, tmp_path):
    assert run("sessions", "--store", "typo.db", "--json") == "[]\n"
    assert not (tmp_path / "typo.db").exists()


def test_help_lists_every_verb_once_under_its_job_and_in_whole_sentences(run):
    listing = run("--help")
    assert re.findall(r"(?m)^(\w.*):$", listing)[:2] == ["Options", "First steps"]
    assert "..." not in listing.partition("Options:")[2]
    for module in iter_modules(cli.__path__):
        import_module(f"delvelog.cli.{module.name}")
    assert sorted(re.findall(r"(?m)^  ([a-z]+)  ", listing)) == sorted(cli.app.commands)


def test_a_verb_loads_only_what_it_needs(run):
    run("export", "friday", "friday.jsonl")
    showing = [sys.executable, "-X", "importtime", "-m", "delvelog", "show", "friday.jsonl"]
    loaded = subprocess.run(showing, capture_output=True, text=True, check=True).stderr
    assert "delvelog.cli.screens" in loaded
    unwanted = r"sqlite3|pydantic|delvelog\.(?:sessions|report|domain\.rulebook|replay\.(?:bot|fuzz|explore|verifier))"
    assert re.findall(unwanted, loaded) == []


def test_a_misspelt_verb_or_a_missing_argument_is_named(run):
    assert "'verify'" in run("verfy", status=2)
    assert "Missing argument" in run("show", status=2)


def test_the_version_is_told(run):
    assert "log format 3" in run("--version")


@pytest.mark.parametrize(
    ("verb", "status"),
    [
        *((verb, 0) for verb in ("log friday", "show friday treasure", "--help", "--version", "verify --help")),
        *((verb, 141) for verb in ("run friday script.jsonl", "verify friday")),
    ],
)
def test_output_that_fails_is_neither_a_failed_check_nor_a_passed_one(run, verb, status):
    def status_and_complaint(output):
        done = subprocess.run([sys.executable, "-m", "delvelog", *verb.split()], stdout=output, stderr=subprocess.PIPE)
        os.close(output)
        return done.returncode, done.stderr

    reading, writing = os.pipe()
    os.close(reading)
    assert status_and_complaint(writing) == (status, b"")
    if os.path.exists("/dev/full"):
        full = status_and_complaint(os.open("/dev/full", os.O_WRONLY))
        assert full == (2, b"delvelog: standard input or output: No space left on device\n")


def test_a_log_whose_lines_end_in_cr_is_not_called_altered(run, tmp_path):
    run("export", "friday", "friday.jsonl")
    (tmp_path / "mac.jsonl").write_bytes((tmp_path / "friday.jsonl").read_bytes().replace(b"\n", b"\r"))
    assert "CR alone" in run("verify", "mac.jsonl", status=2)


def test_a_store_under_a_tilde_is_found(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run("sessions", "--store", "~/delvelog.db") == "friday\n"


def test_every_fault_of_a_chain_is_printed_with_its_entry_once(capfd):
    faults = Difference(4, "chain", "this start_session can't stand here"), Difference(5, "chain", "entry 5 is missing")
    print_verdict("friday", Verdict("altered", False, 5, None, faults, 2, (), ()))
    assert capfd.readouterr().out.splitlines()[1:] == [f"  entry 4: {faults[0].detail}", "  entry 5 is missing"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_files_name_need_not_be_utf_8(run):
    name = os.fsdecode(b"caf\xe9.jsonl")
    run("export", "friday", name)
    assert {json.loads(line)["log"] for line in run("rows", "treasure", name, "--json").splitlines()} == {name}
    assert run("rows", "treasure", name).splitlines()[1].startswith('"caf\\udce9.jsonl",')


def test_a_members_name_may_be_in_any_case(run):
    name = json.loads(run("show", "friday", "--json"))["party"][0]["name"]
    assert run("log", "friday", "--character", name.swapcase()) == run("log", "friday", "--character", "character-0001")


def test_the_bundled_adventures_go_by_their_names(run):
    assert "is sound" in run("check", "sequel")
    assert "can be won" in run("explore", "demo")
    assert "Eel-catcher" in run("catalog", "class", "eel_catcher", "--adventure", "sequel")
    run("new", "trial", "--adventure", "demo"), run("amend", "trial", "demo")


def test_an_erasable_session_with_a_journal_is_replayed(run):
    with delvelog.open("delvelog.db") as engine:
        engine.start("erasable", hall(), [hero()], erasable=True).execute(cmd.AddJournalEntry("A bell."))
    assert json.loads(run("replay", "erasable", "--json"))["journal"][0]["text"] == "A bell."
