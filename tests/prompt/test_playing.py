"""What a sitting does with lines, and what it prints."""

import io
import re

import pytest

import delvelog
from delvelog.cli.prompt.explanations import EXPLANATIONS
from delvelog.cli.prompt.sitting import LONGEST_LINE, Sitting
from delvelog.domain import commands as cmd
from delvelog.replay import verify
from delvelog.replay.bot import demo_adventure, demo_sequel, roll_party
from tests.homebrew.test_playing import mending, one_of, warden
from tests.scenes import corridor, hall, hero

EDRIC, IVO = "character-0001", "character-0004"
TO_VICTORY = """
sleep; all prepare sleep; enter; light torch; e e s; Ivo cast sleep; take all; out; e e e; e; down
e s; take niche; out; e; e e; Perrin cast sleep; take mattresses; home
"""


def test_a_player_wins_the_first_adventure(session, prompt):
    play, printed = prompt(session.player()), ""
    for line in TO_VICTORY.strip().replace("\n", ";").split(";"):
        while session.view().mode == "battle" and "cast" not in line:
            printed += play("attack")
        printed += play(line)
    assert session.view().mode == "victory", printed
    assert "Victory! The Bell of Nether Sallow is won." in printed and "character-" not in printed
    assert verify(session).ok


def test_a_player_is_shown_no_secret(session, prompt):
    referee, player = prompt(session), prompt(session.player())
    referee("note HUSH", "flag HUSH", "fact HUSH", "rule open door secret: HUSH", "grant Edric potion of flying")
    looks = ["look", "sheet", "options", "options referee", "log 50", "rulings", "quests", "help referee", "help use"]
    seen = player("enter", "e e", "open south", "place abbey 2 0 0", "undo", "drink flying", "go vestry", *looks)
    assert "That is for the referee." in seen and session.view().location.level_number == 1
    for secret in ("HUSH", "NO BELL HERE", "Flying", "abbot"):
        assert secret not in seen
    shown = referee("go porch", "log 50")
    assert "HUSH" in shown and "NO BELL HERE" in shown


def test_each_player_declares_for_their_own_and_hears_the_others(session, prompt, play):
    play("place abbey 1 2 1", "spawn 3 hobgoblins at 5 feet", "fight")
    ann = prompt(session.player("ann", [EDRIC]), EDRIC)
    assert "Edric means to attack Hobgoblin (3) with a sword." in ann("attack")
    assert [each.character_id for each in session.view().encounter.declared] == [EDRIC]
    assert "a command for Ivo" in ann("Ivo hold") and "all declared" in ann("attack")
    assert "Edric means to attack" in play("")
    play("attack")
    assert "Round 1." in ann("")


def test_a_retreat_is_for_everyone_whatever_they_had_declared(session, play):
    play("place abbey 1 2 1", "spawn zombie at 5 feet", "fight", "Perrin hold")
    assert "(retreat)" in play("retreat")


def test_undo_takes_back_a_whole_line_and_then_the_one_before(session, play):
    play("enter", "e e e", "undo")
    assert session.view().location.position == (0, 1)
    play("undo")
    assert session.view().mode == "town"


def test_undo_does_not_take_back_unseen_what_another_did(session, play):
    play("enter")
    session.execute(cmd.MoveParty("east"))
    assert "Someone else has just played" in play("undo")
    assert session.view().location.position == (1, 1)
    play("undo")
    assert session.view().location.position == (0, 1)


def test_a_walk_stops_at_monsters(session, play):
    play("enter", "e e s s e")
    assert (session.view().mode, session.view().location.position) == ("battle", (2, 2))


def test_a_number_answers_the_question_just_asked(session, play):
    assert "2. Ivo: buy Rations (standard, 7 days) for 5 gp" in play("Ivo buy rations")
    assert "Choose from 1 to 2." in play("3")
    assert "Ivo gets Standard rations x7" in play("2")
    assert "no list" in play("2")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("opne north", "Did you mean 'open'?"),
        ("Edirc search", "Did you mean 'edric'?"),
        ("Ivo drop trch", "Did you mean 'torch'?"),
        ("xyzzy", "Try `n`"),
        ("open north", "stuck, and must be forced. Try `force north`."),
        ("Ivo buy rope", "can't be done while exploring"),
        ("take", "nothing here to take"),
        ("cast sleep", "not memorized"),
        ("Edric take sword", "I don't know 'sword'"),
        ("open wide", "It could be: east, north, south, west."),
        ("grant nobody", "I don't know 'nobody' here. See `options`."),
        ("Ivo hold", "an order for a battle"),
        ("down", "no stairs down"),
        ("award Ivo", "Which?"),
        ("award Ivo -5", "amount"),
        ("rule", "Write it as: rule TOPIC"),
        ("rule opne door: No.", "did you mean 'open_door'"),
        ("amend nowhere.json", "nowhere.json"),
        ("Ivo drop 5000 torches", "from 1 to 1,000"),
        ("x" * (LONGEST_LINE + 1), "at most 4,000 characters"),
    ],
    ids=lambda each: each[:20],
)
def test_a_mistake_gets_a_hint_and_changes_nothing(session, play, line, hint):
    play("place abbey 1 2 1")
    seq = session.seq
    assert hint in play(line)
    assert session.seq == seq


def test_the_dark_and_a_treasure_come_with_a_word_of_advice(play):
    assert "It is dark. Try `light torch` or `take`." in play("place abbey 1 2 0")


def test_a_member_answers_to_its_class_and_a_label_to_some_of_its_words(session, play):
    assert "Cuthbert gets Rope" in play("cleric buy rope")
    assert "east (shut door" not in play("place abbey 1 4 0")
    assert "east (shut door" in play("reveal door")


def test_the_temple_shows_its_price_before_it_takes_it(play):
    play("damage Ivo 1")
    assert "1. Ivo: cure light wounds (heal) at the temple for 25 gp" in play("temple")
    assert "Ivo regains 1 hp." in play("1")


def test_a_spell_that_cannot_be_cast_is_refused_for_whoever_memorized_it(play):
    play("sleep", "Perrin prepare sleep", "place abbey 1 2 1", "spawn zombie at 300 feet", "fight")
    assert "out of range" in play("cast sleep at zombie")


def test_wealth_counts_what_is_banked(play):
    before = play("party")
    assert "Bank:        50 gp" in play("Ivo deposit 50 gp", "Ivo")
    assert play("party") == before


def test_a_ruling_is_recalled_beside_the_command_that_it_is_on(play):
    play("rule force door direction=north: It takes two. because it is oak", "place abbey 1 2 1")
    assert "The table has ruled: It takes two." in play("force north")


def test_users_text_stays_text(session, play):
    name = "\x1b[2J[bold]\u202e\x9b"
    session.execute({"command_type": "add_member", "character": hero(name=name)})
    printed = play("sheet", "party", "options", "buy rope", f"write {name}", "journal", "log", name, f"go {name}")
    assert "[bold]" in printed and not {"\x1b", "\x9b", "\u202e"} & set(printed)


def test_options_leave_a_large_family_shut_until_it_is_named(play):
    assert "give items… (`options give items`)" in (summary := play("options")) and "Enter Sallow Abbey" in summary
    assert "give Torch" not in summary and "award" not in summary.lower()
    assert "buy Battle axe" in play("options purchase equipment")


def transcript(data, capsys):
    with delvelog.open("memory://") as engine:
        Sitting(engine.start("friday", demo_adventure(), roll_party(1), seed=1)).read_lines(io.BytesIO(data))
    return capsys.readouterr().out


def test_piped_lines_are_read_as_people_save_them(capsys):
    clean = transcript(b"enter\ne\nquit\ne\n", capsys)
    assert clean.startswith("> enter\n== Sallow Abbey") and clean.endswith("> quit\n")
    assert transcript(b"\xef\xbb\xbfenter\r\n\r\n \r\ne\rquit", capsys) == clean
    assert "not UTF-8" in transcript("enter\n".encode("utf-16"), capsys)


def test_an_overlong_line_is_passed_over_whole(capsys):
    printed = transcript(b"x" * (LONGEST_LINE + 1) + b"enter\nrest\n", capsys)
    assert "at most" in printed and "rests" in printed and "Abbey" not in printed


def test_help_on_a_players_word_is_in_a_players_words(play):
    for word in EXPLANATIONS:
        assert not re.search(r"\w_\w|field", play(f"help {word}")), word
    assert "everyone" in play("help attack") and "`take all`" in play("help take") and "OUTCOME" not in play("help out")
    assert "character_id" in play("help declare")


def test_casters_with_nothing_to_cast_are_told_how_to_mend_that(play):
    assert "memorized by Ivo, Perrin. To have some to cast, type `sleep`, and then `all prepare`." in play("enter")
    assert "type `all prepare`." in play("home", "sleep")
    assert "No spells" not in play("all prepare", "enter")


def test_a_monsters_habits_wait_in_the_referees_notes(session, prompt, play):
    assert "must rule" not in play("enter", "e e s")
    assert "Kobold. Infravision" in play("notes") and "no notes" in prompt(session.player())("notes")


def test_one_line_lights_one_torch(session, play):
    assert play("enter", "light torch").count("does not catch") == 1 and session.view().surroundings.lit
    seq = session.seq
    assert "Edric's light is still burning" in play("light torch") and session.seq == seq
    assert play("Ivo light torch").startswith("Ivo lights the Torch.")


def test_a_walk_that_a_trap_stops_says_how_to_go_on(session, play):
    play("place abbey 2 0 0", "place abbey 2 1 0", "place abbey 2 2 0")
    for _ in range(20):
        if "springs a trap" in (printed := play("place abbey 2 3 0", "up")):
            break
    assert "The party stops short. Type `up` again to go on." in printed
    assert session.view().location.position == (2, 0)


def test_an_attack_leaves_sleepers_until_last(session, play):
    play("place abbey 1 2 1", "spawn 3 hobgoblins at 5 feet", "fight", "mark hobgoblin 1 asleep", "Edric attack")
    assert session.view().encounter.declared[0].targets == ("monster-0002", "monster-0003")


def test_a_find_stands_out_and_its_journal_line_comes_before_its_monsters(play):
    printed = play("enter", "place abbey 2 5 1", "take")
    assert re.search(r"gets Old Clamour, the abbey bell\.\nThe party shares 240 gp\.\n", printed)
    assert printed.index("came to complain") < printed.index("not alone")


def test_the_party_is_listed_and_places_are_found_by_name(session, play):
    assert "magic user 1" in (listed := play("party")) and "character-" not in listed
    assert "entrance, The porch, passage, The crypt stair." in play("enter", "e", "place abbey 1 6 1", "go attic")
    play("place abbey 1 0 1", "go passage")
    assert session.view().location.position == (1, 1)
    assert "there already" in play("place abbey 1 6 1", "go to the crypt stair")


def test_the_party_closes_with_sleepers_and_does_not_shoot_them_awake(play):
    play("place abbey 1 2 1", "spawn hobgoblin at 40 feet", "fight", "mark hobgoblin asleep")
    assert "(close)" in (printed := play("attack")) and "sling" not in printed


@pytest.mark.parametrize("name", ["Grant", "Rest", "Quest", "Log"])
def test_a_member_may_be_named_like_a_word_of_the_prompt(prompt, name):
    party = [hero() | {"name": each, "inventory": {"purse": {"gp": 5}}} for each in ("Aud", name)]
    play = prompt(delvelog.open("memory://").start("game", demo_adventure(), party, seed=1))
    assert f"{name} gets Torch x6." in play(f"{name} buy torches")
    assert "Aud joins the party." in play("log 20")


def test_a_homebrew_spell_goes_by_its_name_and_a_secret_one_by_none(prompt):
    spells = [mending(name="Mother's Needle"), mending(id="hex", name="Widow's Hex")]
    party = [one_of("warden", memorized_spells=[{"spell_id": "knit"}])]
    session = delvelog.open("memory://").start("game", hall(corridor(), classes=[warden()], spells=spells), party)
    play = prompt(session.player())
    assert re.search("Memorized: +Mother's Needle", play("sheet"))
    assert "Hex" not in play("cast widow", "prepare widow", "cast hex", "cast widov")
    play("enter", "cast needle")
    assert session.view().party[0].current_hp == 4


def test_the_referee_names_the_adventures_own_monsters_and_items(prompt):
    session = delvelog.open("memory://").start("game", demo_sequel(), roll_party(1), seed=1)
    prompt(session)("enter", "grant Edric last word", "spawn commissioner at 60 feet")
    view = session.view()
    assert [each.name for each in view.monsters] == ["The Commissioner for Water"]
    assert len(view.magic_items) == 1


def test_undo_spares_what_another_wrote_while_the_line_was_being_read(session, play, monkeypatch):
    execute = session.execute

    def after_another(command, **more):
        monkeypatch.undo()
        execute(cmd.SetFlag("theirs", True))
        return execute(command, **more)

    monkeypatch.setattr(session, "execute", after_another)
    play("enter", "undo")
    assert (session.view().mode, session.view().flags) == ("town", {"theirs": True})


def test_a_cleric_with_no_slots_does_not_answer_for_casters_who_must_wait(session, play):
    play("sleep", "all prepare sleep", "sleep")
    seq = session.seq
    assert "once a day" in play("all prepare")
    assert session.seq == seq


def test_use_passes_over_an_ordinary_item_for_a_thing_in_the_room(play):
    assert "Only a magic item" in play("Edric use waterskin")
    assert "uses service bell" in play(
        "grant Edric bell", "end", "begin sequel", "enter", "light torch", "e", "use bell"
    )


def test_a_seat_loots_for_its_own_member(session, play, prompt):
    play("enter", "damage Edric 50")
    prompt(session.player("ann", [IVO]), IVO)("loot Edric")
    assert not session.view().party[0].inventory.worn_armour


def test_the_ledger_and_the_map_have_names(play):
    printed = play("Edric deposit 5 gp", "remove member Ivo", "ledger", "enter", "map all")
    assert "Edric's bank" in printed and "Sallow Abbey, level 1\n" in printed
    assert "character-" not in printed


def test_a_spawned_monsters_nature_goes_unsaid(play):
    assert "nature" not in play("enter", "spawn 1 zombie")
