import os
import subprocess
import sys
from collections import Counter

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.replay import verify
from delvelog.replay.bot import Bot, autoplay, demo_adventure, roll_party
from delvelog.replay.bot.combat import MOST_CHASES
from tests.scenes import ENTER, A, corridor, hall, hero, room


def start(adventure, party=None, seed=1, store="memory://"):
    return delvelog.open(store).start("game", adventure, party or roll_party(seed), seed=seed)


def events(session):
    return [event for entry in session.log() for event in entry.events]


def codes(session):
    return Counter(event.code for event in events(session))


@pytest.mark.parametrize("seed", range(5))
def test_the_demo_is_won_through_its_gate_triggers_and_quest(seed):
    autoplay(session := start(demo_adventure(), seed=seed), 20_000, seed=seed)
    view = session.view()
    assert (view.mode, view.quests[0].status) == ("victory", "completed")
    assert "key-found" in view.fired_triggers
    assert "The key turns, greasily." in [getattr(event, "narrative", None) for event in events(session)]
    assert verify(session).ok


def test_the_same_seeds_give_the_same_game():
    one, other = start(demo_adventure()), start(demo_adventure())
    assert autoplay(one, 80, seed=3) == autoplay(other, 80, seed=3) == 80
    assert [entry.command for entry in one.log()] == [entry.command for entry in other.log()]


def test_the_bot_sends_all_its_own_commands_through_a_seat():
    autoplay(session := start(demo_adventure()), 200)
    assert {entry.seat for entry in session.log(actor="bot") if entry.cause is None} == {True}


def test_after_a_wipe_the_referee_sends_the_party_home_and_replaces_it():
    session = start(hall(), [hero()])
    session.execute(ENTER), session.execute(cmd.DealDamage(A, 99))
    assert autoplay(session, 10, referee=False) == 0
    autoplay(session, 3)
    assert [entry.command.command_type for entry in session.log(2)] == ["place_party", "add_member", "remove_member"]


def lair(monster, count):
    keyed = {"monsters": [{"template_id": monster, "count_fixed": count}], "stance": "attacks"}
    return hall(corridor(areas=[room(3, encounter=keyed)]))


def test_the_bot_prepares_spells_and_casts_them():
    autoplay(session := start(lair("goblin", 4), roll_party(1, level=2)), 40)
    assert "sleep" in [event.spell_id for event in events(session) if isinstance(event, ev.SpellCastEvent)]


def test_the_bot_turns_the_undead():
    autoplay(session := start(lair("skeleton", 3), roll_party(1, level=2)), 40)
    assert codes(session)["magic.turning.turned"]


def test_the_bot_drinks_a_potion_when_it_is_badly_hurt():
    session = start(hall(), [hero(hp=30)])
    for command in (ENTER, cmd.GrantItem(A, "potion_of_healing"), cmd.DealDamage(A, 25)):
        session.execute(command)
    autoplay(session, 1)
    assert codes(session)["items.potion.drunk"] == 1


def test_a_party_that_can_pay_is_offered_a_retainer():
    autoplay(session := start(hall(), [hero(gp=500, cha=18)]), 1)
    assert [member.retainer.employer_id for member in session.view().party[1:]] == [A]


def test_the_bot_stops_running_from_monsters_that_always_catch_it():
    session = start(hall(), [hero(wields=["sword"], wears="plate_mail")])
    swarm = cmd.SpawnMonsters(template_id="centipede_giant", count_fixed=20, distance_feet=5)
    for command in (ENTER, swarm, cmd.EngageBattle()):
        session.execute(command)
    autoplay(session, 150)
    assert codes(session)["encounter.ended"] and 0 < codes(session)["encounter.pursuit.caught"] <= MOST_CHASES


def test_the_bot_walks_away_from_what_its_weapons_cannot_harm():
    session = start(hall(), roll_party(1, level=6))
    (
        session.execute(ENTER),
        session.execute(cmd.SpawnMonsters(template_id="green_slime", count_fixed=1, distance_feet=60)),
    )
    assert isinstance(Bot().choose(session.player().view()), cmd.Evade)


@pytest.mark.parametrize(("commands", "seeds"), [(150, 1), pytest.param(3_000, 5, marks=pytest.mark.soak)])
def test_every_corpus_adventure_is_played(corpus, commands, seeds):
    adventures = [delvelog.load_adventure(path) for path in sorted((corpus / "adventures").glob("*.json"))]
    assert len(adventures) >= 15
    for adventure in adventures:
        for seed in range(seeds):
            played = autoplay(session := start(adventure, seed=seed), commands, seed=seed)
            assert played == commands or session.view().mode == "victory", (adventure.name, seed)
            assert verify(session).ok


@pytest.mark.parametrize("name", ["barrow", "barrow-quest"])
def test_a_published_quest_is_won(corpus, name):
    autoplay(session := start(corpus / "adventures" / f"{name}.json"), 10_000)
    assert session.view().mode == "victory"


@pytest.mark.parametrize("thousands", [1, pytest.param(10, marks=pytest.mark.soak)])
def test_a_long_game_of_a_module_replays_in_another_process(corpus, tmp_path, thousands):
    session = start(corpus / "adventures" / "chaotic-caves.json", store=tmp_path / "caves.db")
    assert autoplay(session, 1_000 * thousands) == 1_000 * thousands
    told = events(session)
    areas = {each for each in told if isinstance(each, ev.LocationEnteredEvent) and each.location_kind == "area"}
    hauls = [each for each in told if isinstance(each, ev.AdventureAwardEvent) and each.treasure_xp]
    assert len(areas) >= 6 * thousands and codes(session)["battle.started"] >= 4 * thousands and len(hauls) >= thousands
    session.export(log := tmp_path / "caves.jsonl")

    def elsewhere(verb):
        command = [sys.executable, "-m", "delvelog", verb, log, "--json"]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "4242"})

    assert msgspec.json.decode(elsewhere("replay")) == msgspec.json.decode(msgspec.json.encode(session.view()))
    assert msgspec.json.decode(elsewhere("verify"))["status"] == "verified"


@pytest.mark.parametrize("name", ["authored-belfry", "authored-hostel"])
def test_the_bot_wins_an_adventure_of_uses_and_companions(corpus, name):
    autoplay(session := start(corpus / "osrlib-4" / "adventures" / f"{name}.json"), 3_000, referee=False)
    assert session.view().mode == "victory" and verify(session).ok


def test_it_enrols_a_recruit_after_a_loss():
    session = start(demo_adventure(), roll_party(1)[:2])
    session.execute_all([cmd.DealDamage("character-0002", 100), cmd.RollRecruit()])
    chosen = Bot(1).choose(session.player("bot").view())
    assert isinstance(chosen, cmd.EnrolRecruit) and session.execute(chosen).accepted
