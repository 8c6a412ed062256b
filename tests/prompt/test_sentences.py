"""What a referee says at a table, typed as it is said."""

import pytest

EDRIC = "character-0001"


def sent(session, play, line):
    before = session.seq
    play(line)
    return [entry.command for entry in session.log(before) if entry.cause is None]


@pytest.mark.parametrize(
    ("sentence", "lines"),
    [
        ("Edric take 1d4 damage", ["damage Edric 1d4"]),
        ("Edric suffers two points of fire damage.", ["damage Edric 2 fire"]),
        ("Edric loses 3 hp", ["damage Edric 3"]),
        ("the party takes 1 damage", ["damage all 1"]),
        ("the goblins take 1 damage", ["damage goblin 1 1", "damage goblin 2 1"]),
        ("goblin 2 dies", ["mark goblin 2 dead"]),
        ("Edric regains 2 hit points", ["heal Edric 2"]),
        ("everyone gets 50 xp", ["award all 50"]),
        ("give Edric 50 XP", ["award Edric 50"]),
        ("Edric loses 5 xp", ["adjust Edric -5 The referee ruled so."]),
        ("Edric finds 10 gp", ["grant Edric 10 gp"]),
        ("Edric gets a potion of healing", ["grant Edric potion of healing"]),
        ("Edric loses 10 gp", ["take away Edric 10 gp"]),
        ("Edric loses his sword", ["take away Edric sword"]),
        ("Edric is poisoned", ["mark Edric poisoned"]),
        ("make Edric blind for five rounds", ["mark Edric blind for 5 rounds"]),
        ("the goblins fall asleep", ["mark goblin 1 asleep", "mark goblin 2 asleep"]),
        ("Ivo wakes up", ["clear Ivo asleep"]),
        ("Ivo is no longer asleep", ["clear Ivo asleep"]),
        ("make the goblin hostile", ["stance goblin hostile"]),
        ("they become uncertain", ["stance goblin uncertain"]),
        ("The goblins attack!", ["stance goblin attacks"]),
        ("the goblins run away", ["end"]),
        ("two orcs show up", ["spawn 2 orcs"]),
        ("an ogre appears at 60 feet", ["spawn ogre at 60 feet"]),
        ("30 minutes pass", ["advance 180 rounds"]),
        ("advance an hour", ["advance 6 turns"]),
    ],
)
def test_a_sentence_sends_what_the_prompt_s_own_lines_do(session, play, sentence, lines):
    play("enter", "grant Edric 10 gp", "mark Ivo asleep")
    if not lines[0].startswith(("spawn", "advance")):
        play("spawn 2 goblins friendly")
    commands = sent(session, play, sentence)
    assert commands
    play("undo")
    assert commands == [command for line in lines for command in sent(session, play, line)]


def test_monsters_who_run_from_a_battle_are_routed(session, play):
    play("enter", "spawn 2 goblins friendly", "the goblins attack", "the goblins run away")
    assert any(type(event).__name__ == "GroupRoutedEvent" for event in list(session.log())[-1].events)


@pytest.mark.parametrize(
    "line", ["the goblin dies", "the wall is dead", "Edric is dead?", "Edric gets the sword", "a storm appears"]
)
def test_a_sentence_that_is_in_doubt_changes_nothing(session, play, line):
    play("enter", "spawn 2 goblins friendly")
    assert not sent(session, play, line)


@pytest.mark.parametrize("line", ["say Edric is dead", "note two goblins appear", "Ivo says Edric gets 50 xp"])
def test_a_sentence_that_is_only_told_stays_text(session, play, line):
    (command,) = sent(session, play, line)
    assert line.endswith(command.text)


def test_an_order_to_a_member_is_not_read_as_the_monsters(session, play):
    play("enter", "spawn 2 elves friendly", "fight")
    assert [each.command_type for each in sent(session, play, "elf attack")] == ["declare"]


@pytest.mark.parametrize("who", ["the goblins", "they"])
def test_a_plural_leaves_out_the_dead(session, play, who):
    play("enter", "spawn 3 goblins friendly", "goblin 1 dies")
    assert len(sent(session, play, f"{who} fall asleep")) == 2


def test_a_player_s_sentence_is_no_ruling(session, prompt):
    assert not sent(session, prompt(session.player("ann", [EDRIC]), EDRIC), "Edric gets 50 xp")


def test_a_number_may_be_a_word_and_two_buys_no_two_handed_sword(session, play):
    play("grant Edric 100 gp")
    assert sent(session, play, "Edric buy two torches") == sent(session, play, "Edric buy 2 torches") != []
    assert "Two-handed sword" in play("Edric buy two handed sword")


@pytest.mark.parametrize("line", ["give Edric a silver key", "Edric finds a silver key", "grant Edric silver key"])
def test_an_unknown_gift_is_answered_with_the_line_that_makes_it(play, line):
    assert "`new item silver key for Edric`" in play(line)


def test_a_ruling_is_told_once_and_never_in_silence(play):
    assert play("mark Edric poisoned") == "Edric is poisoned.\n"
    assert play("heal Edric 1d6") == "That changes nothing.\n"
