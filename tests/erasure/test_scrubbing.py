import pytest

import delvelog
from delvelog.replay import diff, rebuild, scrub, verify
from delvelog.replay.bot import demo_sequel
from tests.docs.markdown import ROOT
from tests.erasure.games import ANN, BO, ERASED, play
from tests.logs.games import entries_in, forge, play_short_game
from tests.sessions.games import ROLL, start


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy.jsonl"


def test_a_copy_has_the_new_text_on_a_new_chain_and_says_what_it_is(engine, copy):
    session = engine.fork(play_short_game(engine), "fork", seed=3)
    session.execute({"command_type": "set_flag", "key": "Åse's", "value": 'said "Åse"'}, actor="dm")
    done = scrub(session, copy, {"Åse": "Player", "dm": "referee", "lever": "switch", "nobody": "x"})
    assert (done.replaced["dm"], done.replaced["nobody"]) == (11, 0)
    assert not any(old in copy.read_text("utf-8") for old in ("Åse", '"dm"', "lever"))
    verdict, view = verify(copy), rebuild(copy).view()
    assert (verdict.ok, verdict.scrubbed, verdict.entries) == (True, (0,), session.seq + 1)
    assert (view.party[0].name, view.flags["Player's"]) == ("Player", 'said "Player"')
    assert not {entry.hash for entry in session.log()} & {entry["hash"] for entry in entries_in(copy)}
    assert verify(session).scrubbed == () and verify(engine.fork(copy, "early", at=0)).scrubbed == (0,)


def test_the_logs_own_words_and_numbers_are_left_alone(engine, copy):
    session = play_short_game(engine)
    session.execute({"command_type": "record_note", "text": "7 east 20 command"})
    scrub(session, copy, {"7": "a", "east": "b", "20": "c", "command": "d"})
    assert entries_in(copy)[-1]["command"]["text"] == "a b c d" and diff(session, copy).seq == session.seq


def test_replacements_are_made_at_once_and_the_longest_first(engine, copy):
    session = start(engine)
    session.execute({"command_type": "record_note", "text": "Ann Annie Zed"})
    scrub(session, copy, {"Ann": "Zed", "Zed": "Ann", "Annie": r"\1"})
    assert entries_in(copy)[-1]["command"]["text"] == r"Zed \1 Ann"


@pytest.mark.parametrize("replacements", [{"sword": "fork"}, {"2d6": "1d6"}, {"friday": ""}, {"": "x"}, {"dm": None}])
def test_nothing_is_written_if_the_copy_would_be_another_game(engine, copy, replacements):
    with pytest.raises(delvelog.InputError):
        scrub(play_short_game(engine), copy, replacements)
    assert not list(copy.parent.glob(f"{copy.name}*"))


def test_a_forged_log_stays_forged_and_is_not_overwritten(engine, copy, tmp_path):
    play_short_game(engine).export(log := tmp_path / "game.jsonl")
    entries = entries_in(log)
    entries[9]["events"][0]["total"] += 1
    assert scrub(forge(log, entries), copy, {"dm": "referee"}).verdict.status == "altered"
    with pytest.raises(delvelog.InputError, match="another file"):
        scrub(log, log, {"dm": "referee"})


def test_actors_that_become_one_can_still_be_imported(engine, copy):
    session = start(engine)
    for actor in (ANN, BO):
        session.execute(ROLL, actor=actor, request_id="1")
    scrub(session, copy, {ANN: "someone", BO: "someone"})
    assert [entry.request_id for entry in engine.import_log(copy, "copy").session.log(0)] == ["1", None]


def test_an_erasable_log_gets_new_commitments_and_keeps_its_erasures(engine, copy):
    session = play(engine)
    session.erase(actor=BO)
    session.execute({"command_type": "undo"})
    assert scrub(session, copy, {ANN: "someone", "Leeds": "town", "555": "0", "6": "6"}).verdict.ok
    assert not any(old in copy.read_text() for old in (ANN, "Leeds", "555-"))
    imported = engine.import_log(copy, "copy").session
    assert [line.text for line in imported.view().journal] == ["Ann moves to town", ERASED]
    assert imported.erase(actor="someone") and verify(imported).ok


def test_a_log_of_release_1_is_scrubbed(copy):
    log = min((ROOT / "tests/goldens/rules-1").glob("*.jsonl"))
    name = rebuild(log).view().party[0].name
    assert scrub(log, copy, {name: "Player One"}).verdict.status == verify(log).status
    assert rebuild(copy).view().party[0].name == "Player One"


@pytest.mark.parametrize("erasable", [False, True])
def test_a_name_is_taken_out_of_later_adventures_and_their_amendments(engine, copy, erasable):
    session, sequel = play(engine, erasable=erasable), demo_sequel()
    sequel["payload"]["name"] = "Annika's Tomb"
    assert session.begin(sequel).accepted
    sequel["payload"]["town"]["name"] = "Annika's Ford"
    assert session.amend(sequel).accepted
    assert scrub(session, copy, {"Annika": "Zed"}).verdict.ok and "Annika" not in copy.read_text("utf-8")
    assert rebuild(copy).view().adventure.id == "Zed's Tomb"
