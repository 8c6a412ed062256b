"""The verb itself, on a pipe and on a real pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import delvelog
from delvelog import cli
from delvelog.cli.prompt.sitting import Sitting
from delvelog.cli.prompt.terminal import OptionCompleter
from delvelog.domain import commands as cmd

DELVELOG = [sys.executable, "-m", "delvelog"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DELVELOG_STORE", raising=False)
    monkeypatch.setattr(sys, "argv", ["delvelog", "new", "friday", "--adventure", "demo", "--seed", "1"])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    return "delvelog.db"


def test_a_member_is_played_by_name_through_a_pipe(store):
    arguments = [*DELVELOG, "play", "friday", "--member", "Ivo", "--actor", "ann"]
    played = subprocess.run(arguments, input="buy rope\nundo\n", capture_output=True, text=True, check=True)
    assert "Ivo gets Rope" in played.stdout and "That is for the referee." in played.stdout
    with delvelog.open(store) as engine:
        assert [each.command.command_type for each in engine.session("friday").log(actor="ann")] == [
            "purchase_equipment"
        ]


def test_show_gives_the_description_to_the_referee_and_the_map_and_sheets_to_all(store):
    with delvelog.open(store) as engine:
        engine.session("friday").execute(cmd.EnterDungeon("abbey"))

    def show(*arguments):
        return subprocess.run([*DELVELOG, "show", "friday", *arguments], capture_output=True, text=True).stdout

    players = show("--as", "player")
    assert "NO BELL HERE" in show() and "NO BELL HERE" not in players and "# @" in players
    assert "Spell book:  Sleep" in (sheets := show("party")) and "Torch x6" in sheets


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"command_type": "wait",}', 'The fault is in: {"command_type": "wait",}'),
        ('{"command_type":', "one whole command on each line"),
        ("go north", "use `delvelog play`"),
    ],
)
def test_run_names_the_line_and_the_cause_of_malformed_json(store, line, cause):
    ran = subprocess.run([*DELVELOG, "run", "friday"], input=f"\n{line}\n", capture_output=True, text=True)
    assert ran.returncode == 2 and "line 2" in ran.stderr and cause in ran.stderr


def test_a_person_completes_recalls_interrupts_and_hears_another_writer(store):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    game = subprocess.Popen([*DELVELOG, "play", "friday"], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def press(keys, *awaited):
        os.write(ours, keys)
        screen = b""
        for text in awaited:
            while text not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 4096)
            screen = screen.partition(text)[2]

    try:
        press(b"", b"town>")
        press(b"enter sal\t", b"Abbey")
        press(b"\r", b"The porch", b"exploring>")
        press(b"e\r", b"a passage", b"exploring>")
        press(b"\x1b[A", b"e")
        press(b"\r", b"shut door", b"exploring>")
        press(b"half a li\x03", b"To stop", b"exploring>")
        with delvelog.open(store) as engine:
            engine.session("friday").execute(cmd.AddJournalEntry("A knock."))
        press(b"", b"Journal: A knock.", b"exploring>")
        press(b"\x04")
        assert game.wait(60) == 0
    finally:
        game.kill(), game.wait(), os.close(ours), os.close(theirs)


def test_completion_offers_the_seats_own_options(session):
    def offered(game, text):
        return [each.text for each in OptionCompleter(Sitting(game)).get_completions(Document(text), CompleteEvent())]

    assert offered(session.player(), "ivo buy ro") == ["Ivo: buy Rope (50\u2019) for 1 gp"]
    assert offered(session.player(), "award") == [] and "Ivo: award 10 XP" in offered(session, "award")


def test_other_verbs_do_not_load_the_prompt():
    loaded = "import sys, delvelog.cli; print({'prompt_toolkit', 'delvelog.cli.prompt'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", loaded], capture_output=True, text=True).stdout == "set()\n"
