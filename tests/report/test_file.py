"""The verb, and what the file holds."""

from datetime import datetime

import pytest
from click.testing import CliRunner

import delvelog
from delvelog.cli import app
from delvelog.domain.base.errors import DamagedLogError, DelvelogError, InputError
from delvelog.replay import rebuild
from delvelog.report import report
from tests.report.games import SEED, crypt


def run(*args):
    return CliRunner().invoke(app, ["report", *map(str, args)], catch_exceptions=False)


def test_a_session_and_its_log_give_the_same_page(tmp_path):
    with delvelog.open(tmp_path / "games.db") as engine:
        crypt(engine).export(tmp_path / "crypt.jsonl")
    assert "--as player" in run("crypt", "--store", tmp_path / "games.db", "-o", tmp_path / "a.html").output
    run(tmp_path / "crypt.jsonl", "-o", tmp_path / "b.html")
    run(tmp_path / "crypt.jsonl", "-o", tmp_path / "table.html", "--as", "player")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert b"SECRET" in (tmp_path / "a.html").read_bytes()
    assert b"SECRET" not in (tmp_path / "table.html").read_bytes()


def test_the_page_never_replaces_a_log(game, tmp_path):
    game.export(log := tmp_path / "crypt.jsonl")
    with pytest.raises(InputError, match=r"ends in \.html"):
        run(log, "-o", log)
    assert rebuild(log).head == game.head


def test_a_missing_folder_is_named(game, tmp_path):
    game.export(log := tmp_path / "crypt.jsonl")
    with pytest.raises(DelvelogError, match="nowhere"):
        run(log, "-o", tmp_path / "nowhere" / "game.html")


def test_a_damaged_log_leaves_the_old_page_alone(game, tmp_path):
    game.export(log := tmp_path / "crypt.jsonl")
    log.write_bytes(log.read_bytes().replace(b'"amount":3', b'"amount":2'))
    (page := tmp_path / "game.html").write_text("last week's")
    with pytest.raises(DamagedLogError):
        run(log, "-o", page)
    assert page.read_text() == "last week's"


def test_the_players_page_holds_no_secret(game):
    table, screen = report(game, player=True), report(game)
    for secret in ("SECRET", game.head, "potion_of_invisibility"):
        assert secret in screen
        assert secret not in table
    assert str(SEED) not in table + screen


def test_games_that_differ_only_in_secrets_give_players_the_same_bytes():
    with delvelog.open("memory://", clock=lambda: datetime(2026, 1, 1)) as engine:
        one, other = crypt(engine, "one"), crypt(engine, "other", secret="something-else", beyond=9)
        assert report(one) != report(other)
        assert report(one, player=True) == report(other, player=True)


def test_a_log_rebuilt_to_the_middle_of_a_batch_is_told_that_far(game):
    entered = next(entry for entry in game.log() if entry.follow_ups > 1)
    assert "The party enters The vault." in report(rebuild(game, at=entered.seq), player=True)
    assert "We found" not in report(rebuild(game, at=entered.seq), player=True)
