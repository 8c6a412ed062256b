import re
from pathlib import Path

import pytest

from delvelog import InputError
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.seats.filter import visible
from delvelog.replay import rebuild
from delvelog.replay.history import narrator_of
from tests.campaigns.games import module
from tests.scenes import A, B, C, hero
from tests.table.test_declaring import battle

GOLDENS = sorted((Path(__file__).parents[1] / "goldens").glob("rules-*/game-*.jsonl"))
AN_ID = re.compile(r"[a-z]-\d{4}|[a-z]_[a-z]|[a-z]:\w")
# These give a user's own text, or a name that a user chose.
AS_WRITTEN = (
    "session.xp.adjusted",
    "session.note",
    "session.ruleset",
    "session.trigger",
    "session.ruling",
    "session.secret_ruling",
    "session.flag",
)


@pytest.mark.parametrize("for_players", [False, True])
def test_no_line_of_a_golden_holds_an_id(for_players):
    codes = set()
    for path in GOLDENS:
        game = rebuild(path)
        typed = set()  # the fuzzer types ids as names and as talk, where they must stay as they are
        for entry in game.log():
            typed |= {getattr(entry.command, field, None) for field in ("name", "text", "nonce")} - {None, ""}
            narrator = narrator_of(game, for_players, entry.seq).say
            for event in visible(entry.events) if for_players else entry.events:
                codes.add(event.code)
                ids = set(re.findall(r"[\w:-]+", line := narrator(event))) - typed
                assert event.code.startswith(AS_WRITTEN) or not any(map(AN_ID.search, ids)), line
    assert len(codes) > 80


def test_a_seat_and_the_referee_describe_with_names():
    session = battle()
    seat = session.player("ann")
    assert seat.describe(seat.execute(cmd.Declare(A, "attack"))) == "Hild means to attack Hill Giant (1) with a sword."
    receipt = session.execute(cmd.Declare(B, "hold"))
    (blow,) = (each for each in receipt.events if isinstance(each, ev.AttackEvent) and each.attacker_id == A)
    assert re.match(r"Hild (hits|misses) Hill Giant with a sword", seat.describe(blow))
    assert session.describe(blow) == seat.describe(blow)
    assert seat.describe(seat.execute(cmd.RetractDeclaration(B))).startswith("Osric")


def test_a_seat_is_told_an_item_by_its_looks_and_no_secret():
    session = battle()
    receipt = session.execute(cmd.GrantItem(A, "potion_of_healing"))
    assert "Potion of Healing" in session.describe(receipt)
    assert "Potion (unidentified)" in session.player().describe(receipt)
    assert "Healing" not in session.player().describe(receipt)


def test_what_was_undone_keeps_its_names():
    session = battle()
    session.execute(cmd.EndEncounter())
    session.execute({"command_type": "add_member", "character": hero(name="Wulf")})
    gift = session.execute(cmd.AwardXP(C, 5))
    session.execute(cmd.Undo(gift.seq - 2))
    assert "Wulf" in session.describe(gift)


def test_only_what_is_told_can_be_described():
    with pytest.raises(InputError):
        battle().describe("combat.death")


@pytest.mark.parametrize(
    ("action", "more", "words"),
    [
        ("attack", {"targets": ("monster-0001",)}, "attack Hill Giant with a sword"),
        ("attack", {"move": "fighting_withdrawal"}, "attack Hill Giant (1) with a sword, and withdraw"),
        ("attack", {"back_stab": True, "move": "close"}, "close and back-stab Hill Giant (1) with a sword"),
        ("give_item", {"item_id": "sword", "targets": (B,)}, "give Sword to Osric"),
        ("move", {"move": "retreat", "replacement_id": B}, "trade places with Osric"),
    ],
)
def test_a_declaration_is_told_whole(action, more, words):
    session = battle()
    assert session.describe(session.execute(cmd.Declare(A, action, **more))) == f"Hild means to {words}."


def test_a_seats_line_does_not_name_an_item_that_it_has_only_guessed():
    seat = battle(adventure=module()).player("ann", [A])
    lines = {seat.describe(seat.execute(cmd.Declare(A, "attack", item_id=each))) for each in ("fang", "key", "nothing")}
    assert lines == {"Hild means to attack Hill Giant (1) with a sword."}
