# ruff: noqa: F811 (`run` is a fixture)
import re
from datetime import datetime, timedelta
from functools import partial
from itertools import count

import pytest
from markdown_it import MarkdownIt

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.sittings import GAP_HOURS
from delvelog.projections.text.phrases import counted, listed
from delvelog.projections.text.recap import recap
from delvelog.replay import rebuild
from delvelog.replay.history import reading_of
from tests.campaigns.games import HOME, module, play
from tests.report.games import crypt
from tests.retelling.games import RECORDED, slay_orcs
from tests.scenes import EAST, ENTER, A, B, fight, hall, hero, hold
from tests.test_command_line import run  # noqa: F401


def page(game, gap_hours=GAP_HOURS, for_players=False, after=None):
    reading = reading_of(game)
    return "\n".join(recap(partial(reading.walk, for_players=for_players), gap_hours, after, reading.spans))


def test_a_sitting_is_told_room_by_room(engine):
    assert page(crypt(engine), for_players=True).splitlines() == [
        "# The Hall",
        "",
        "## Sitting 1: 6 March 2026",
        "",
        "*Day 1 of the campaign, entries 0 to 26: 1 fight, 1 death and 170.70 gp of treasure.*",
        "",
        "**In Town.** Aldith, Børk and Cade set out. Received: Potion (unidentified).",
        "",
        "*Trip 1, entries 2 to 24.*",
        "",
        "**hall, level 1.** The party explored the vault.",
        "",
        "- *On arrival:* New quest: The Hall.",
        "- *The vault:* Aldith was awarded 1,500 XP. “We found The vault.”"
        " Found: 120.70 gp in coin and the vault (50 gp).",
        "- *In the corridors:* Beat 2 Orcs. **Cade died.** Received: 1,200 gp in coin.",
        "",
        "**In Town.** The party earned 20 XP for monsters and 1,370 XP for treasure, which is 695 a share."
        " Aldith reached level 2. Objective done: Come home.",
        "",
        "| The party | Class | Level | XP | Gained |",
        "|---|---|--:|--:|--:|",
        "| Aldith | Fighter | 2 | 2,195 | 2,195 |",
        "| Børk | Magic-User | 1 | 695 | 695 |",
    ]


def test_players_are_told_the_same_whatever_the_secrets_are(engine):
    one, other = crypt(engine, "one"), crypt(engine, "other", secret="HUSH", beyond=9)
    assert page(one, for_players=True) == page(other, for_players=True)
    assert "Invisibility" in page(one) and "Invisibility" not in page(one, for_players=True)


def test_players_are_told_a_room_by_their_own_name_for_it(engine):
    adventure = module()
    adventure["dungeons"][0]["levels"][0]["areas"][0] |= {"name": "Mimic's den", "player_name": "A quiet shrine"}
    game = engine.start("friday", adventure, [hero()], seed=1)
    play(game, ENTER, EAST, cmd.TakeTreasure("chest", A))
    assert "Mimic's den" in page(game) and "Fang" in page(game)
    told = page(game, for_players=True)
    assert "explored a quiet shrine" in told and "Mimic" not in told and "Fang" not in told


def test_a_pause_ends_a_sitting_and_an_adventure_begins_a_heading(engine, clock):
    game = engine.start("friday", module("First"), [hero()], seed=1)
    play(game, ENTER)
    clock.wait(days=7)
    last_week = game.seq
    play(game, EAST, HOME)
    game.begin(module("Second"))

    def headings(**options):
        return [line for line in page(game, **options).splitlines() if line.startswith("#")]

    later = ["## Sitting 2: 13 March 2026", "# Second", "## Sitting 2, continued: 13 March 2026"]
    assert headings() == ["# First", "## Sitting 1: 6 March 2026", *later]
    assert headings(after=last_week) == headings(after=last_week, for_players=True) == ["# First", *later]
    assert "Sitting 2" not in page(game, gap_hours=200)
    assert page(game, after=game.seq) == f"Nothing has happened since entry {game.seq}."


@pytest.mark.parametrize("for_players", [False, True])
def test_what_was_undone_is_not_told(engine, for_players):
    game = engine.start("friday", hall(), [hero(name="Hild"), hero(name="Osk")], seed=1)
    play(game, cmd.DealDamage(B, 99))
    assert "**Osk died.**" in page(game, for_players=for_players)
    play(game, cmd.Undo(0))
    assert "died" not in page(game, for_players=for_players) and "| Osk |" in page(game, for_players=for_players)


def test_a_later_recap_tells_what_undos_and_redos_have_changed_since(engine):
    game = engine.start("friday", hall(), [hero()], seed=1)
    play(game, cmd.AwardXP(A, 10), cmd.AwardXP(A, 20), cmd.Undo(1), cmd.AwardXP(A, 40))
    assert "taken back what happened from entry 2 on" in page(game, after=2) and "40 XP" in page(game, after=2)
    assert "taken back" not in page(game, after=1)
    play(game, cmd.Undo(2))
    assert re.findall(r"entry 4 on|awarded \d+", page(game, after=4)) == ["entry 4 on", "awarded 20"]


def test_the_partys_table_has_those_who_wait(engine):
    game = engine.start("friday", hall(), [hero(name="Hild"), hero(name="Osk")], seed=1)
    play(game, cmd.AwardXP(B, 10), cmd.LeaveBehind(B), cmd.AwardXP(A, 5))
    assert "| Osk (in town) | Fighter | 1 | 10 | 0 |" in page(game, after=2)
    play(game, cmd.RemoveMember(B))
    assert "rejoined" not in page(game)


def test_treasure_that_is_dropped_and_taken_again_is_found_once(engine):
    game = engine.start("friday", module(), [hero()], seed=1)
    play(game, ENTER, EAST, cmd.TakeTreasure("chest", A))
    play(game, cmd.DropItems(A, coins=cmd.Coins(gp=50)), cmd.TakeTreasure("pile", A))
    assert "50 gp of treasure" in page(game) and "Found: 50 gp in coin" in page(game)


def test_a_fight_names_its_foes(engine):
    game = engine.start("friday", hall(), [hero(level=9, hp=60)], seed=1)
    play(game, ENTER), slay_orcs(game, 3)
    assert " 3 Orcs." in page(game)


def test_a_room_is_explored_only_the_first_time(engine, clock):
    game = engine.start("friday", module(), [hero()], seed=1)
    play(game, ENTER, EAST, HOME)
    clock.wait(days=7)
    last_week = game.seq
    play(game, ENTER, EAST)
    assert page(game).count("explored Shrine") == 1
    assert "**hall, level 1.** The party passed through." in page(game, after=last_week)


@pytest.mark.parametrize(("count", "killers"), [(1, "a Troll"), (3, "Trolls")])
def test_those_who_fall_together_share_a_sentence(engine, count, killers):
    game = engine.start("friday", hall(), [hero(name="Hild", hp=1), hero(name="Osk", hp=1)], seed=1)
    play(game, ENTER, cmd.SpawnMonsters(template_id="troll", count_fixed=count, distance_feet=5))
    game.execute(cmd.EngageBattle())
    for _ in range(20):
        if encounter := game.view().encounter:
            game.execute(fight(*map(hold, encounter.declarers)))
    assert re.search(rf"\*\*(Hild and Osk|Osk and Hild) were killed by {killers}\.\*\*", page(game))
    assert "The whole party had fallen." in page(game)


def test_what_was_erased_reads_as_erased(engine):
    game = engine.start("friday", hall(), [hero()], seed=1, erasable=True)
    game.execute(cmd.AddJournalEntry("Ann is moving to Leeds."), actor="ann")
    assert "Leeds" in page(game)
    game.erase(actor="ann")
    for told in (page(game), page(game, for_players=True)):
        assert "Leeds" not in told and r"\[erased\]" in told


@pytest.mark.parametrize(
    "text", ["<img src=x>", "[a](http://b.example)", "*a* _b_ `c` ~~d~~", "a | b", "a\n\n# b", "1. a", "&amp; \\", "-"]
)
def test_users_text_stays_text_in_markdown(engine, text):
    def parsed(name, text):
        adventure = module(text)
        adventure["town"]["name"] = adventure["dungeons"][0]["name"] = adventure["quests"][0]["name"] = text
        game = engine.start(name, adventure, [hero(name=text), hero(name=text)], seed=1)
        play(game, cmd.AddJournalEntry(text), ENTER, EAST, cmd.TakeTreasure("chest", A), cmd.DealDamage(B, 99))
        blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page(game))
        return [token for block in blocks for token in (block, *(block.children or ()))]

    marked, plain = parsed("marked", text), parsed("plain", "Plain")
    assert [each.type for each in marked] == [each.type for each in plain]
    assert " ".join(text.split()) in [each.content for each in marked if each.type == "text"]


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_recorded_log_is_told_with_each_death(path):
    game = rebuild(path)
    events = [event for entry in game.log(in_force=True) for event in entry.events]
    members = {each.character_id for each in events if isinstance(each, ev.MemberAddedEvent)}
    deaths = sum(isinstance(each, ev.DeathEvent) and each.target_id in members for each in events)
    for told in (page(game), page(game, for_players=True)):
        assert told.startswith("# ")
        assert sum(map(int, re.findall(r"^\*Day.* (\d+) deaths?\b", told, re.MULTILINE))) == deaths


@pytest.mark.parametrize(
    ("count", "name", "words"),
    [
        (1, "Ogre", "an Ogre"),
        (1, "The Warden", "the Warden"),
        (2, "Wolf", "2 Wolves"),
        (3, "Lizard Man", "3 Lizard Men"),
        (3, "Normal Human", "3 Normal Humans"),
        (3, "Shrew, Giant", "3 Giant Shrews"),
        (2, "Harpy", "2 Harpies"),
        (2, "piece of jewellery", "2 pieces of jewellery"),
    ],
)
def test_things_are_counted_in_english(count, name, words):
    assert counted(count, name) == words


def test_a_list_of_names_with_commas_can_be_read():
    assert listed(["Rope", "Ring, thrown", "The Plug"]) == "Rope; Ring, thrown; and the Plug"


def test_the_verb_keeps_control_characters_from_the_terminal_and_refuses_bad_options(run):
    with open("more.jsonl", "w") as script:
        script.write('{"command_type": "add_journal_entry", "text": "a\\u001b[2Jb"}')
    run("run", "friday", "more.jsonl")
    told = run("recap", "friday", "--as", "player")
    assert "\x1b" not in told and "2Jb" in told
    assert "no entry 999" in run("recap", "friday", "--after", 999, status=2)
    assert "hours" in run("recap", "friday", "--gap", "nan", status=2)


@pytest.mark.parametrize("for_players", [False, True])
def test_hours_of_undone_or_secret_play_end_no_sitting(for_players):
    hours = (datetime(2026, 1, 1) + timedelta(hours=hour) for hour in count())
    session = delvelog.open("memory://", clock=hours.__next__).start("friday", hall(), [hero()], seed=1)
    play(session, *[cmd.AwardXP(A, 5)] * 5, cmd.Undo(0), *[cmd.RecordNote("Psst.")] * 5, cmd.AwardXP(A, 7))
    assert re.findall("Sitting .", page(session, for_players=for_players)) == ["Sitting 1"]


def won(engine):
    """In the dungeon, by a step that has follow-ups. With that step's `seq`."""
    game = engine.start("friday", module("First"), [hero(), hero()], seed=1)
    play(game, ENTER, cmd.GrantItem(A, "key"), EAST, cmd.OpenDoor("east"), EAST)
    receipt = game.execute(EAST)
    assert game.view().mode == "victory"
    return game, receipt.seq


def test_a_recap_after_an_entry_begins_after_its_batch(engine):
    game, seq = won(engine)
    assert page(game, after=seq) == f"Nothing has happened since entry {seq}."


def test_a_trip_ends_when_the_next_adventure_takes_the_party_home(engine):
    game, _ = won(engine)
    game.begin(module("Second"))
    assert f"entries 1 to {game.seq}" in page(game)


def test_a_misspelt_code_does_not_read_as_nothing_having_happened(run):
    assert "did you mean 'combat.death'" in run("log", "friday", "--code", "combat.deth")
    assert run("log", "friday", "--code", "combat.death") == ""
