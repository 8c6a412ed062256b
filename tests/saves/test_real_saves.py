"""Saves that osrlib itself wrote."""

import json
import subprocess
from pathlib import Path

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.replay.bot import autoplay
from tests.peers.dice_free import play, standing
from tests.saves.made import assert_same_game, assert_sound, bring
from tests.scenes import A, B, C, corridor, hall, hero, room

ENDED = ["game-over", "victory"]
RUNNING = [
    "exploring-lit-torch",
    "magic-items-active-spells",
    "mid-battle",
    "mid-encounter",
    "quests-journal-triggers",
    "town-after-delve",
]


@pytest.mark.parametrize("name", ENDED + RUNNING)
def test_a_played_game_comes_over_and_plays_on(corpus, name):
    path = corpus / "saves" / f"{name}.json"
    imported, document = bring(path), json.loads(path.read_bytes())
    assert_same_game(imported.session, document)
    assert not [line for line in imported.left if "effects" in line or "lacks" in line]
    for ours, theirs in zip(imported.session.view().party, document["payload"]["party"]["members"], strict=True):
        assert set(ours.conditions) == {each["condition"] for each in theirs["conditions"]}
    if name in RUNNING:
        played = autoplay(imported.session, 200)
        if imported.session.view().mode != "victory":
            assert played == 200
    assert_sound(imported.session)


def command(command_type, **fields):
    return {"command_type": command_type, **fields}


def cast(spell_id, mode, *targets, reverse=False):
    return command("cast_spell", character_id=B, spell_id=spell_id, mode=mode, targets=targets, reversed=reverse)


def use(item_id):
    return command("use_item", character_id=A, item_id=item_id)


def game(*commands, items=(), caster="cleric", level=None, until=(), **more):
    """A carries `items`, each going by its template's id. B has in mind whatever it is to cast."""
    commands = [command("enter_dungeon", dungeon_id="hall"), cast(f"light_{CLASS[caster]}", "illuminate", A), *commands]
    spells = [{key: each[key] for key in ("spell_id", "reversed")} for each in commands if "spell_id" in each]
    fighter = hero(level=9, hp=90)
    fighter["inventory"]["items"] = [
        {"instance_type": "magic_item", "instance_id": item["template_id"], **item}
        for item in ({"template_id": each} if isinstance(each, str) else each for each in items)
    ]
    party = [fighter, hero(caster, level=12, hp=90, memorized_spells=spells), hero(hp=1)]
    return {"adventure": hall(level or corridor()), "party": party, "commands": commands, "until": until, **more}


CLASS = {"cleric": "c", "magic_user": "mu"}
PIT = {"kind": "room", "trigger": "enter", "affects": "party", "effect": {"damage_dice": "1d4"}}
GAS = PIT | {"effect": {"condition": "blind", "condition_duration_amount": 3, "condition_duration_unit": "turn"}}
EAST = command("move_party", direction="east")
GAMES = {
    "shield": game(cast("shield", "shield"), caster="magic_user"),
    "images": game(cast("mirror_image", "images"), caster="magic_user", until=['"images": 3']),
    "blight": game(cast("bless", "battle", A, reverse=True), until=['"kind": "bless"']),
    "darkness": game(cast("light_c", "darken", "cell:hall:1:0,0", reverse=True)),
    "ward": game(use("scroll_of_protection_from_undead"), items=["scroll_of_protection_from_undead"]),
    "potion": game(use("potion_of_speed"), items=["potion_of_speed", "potion_of_growth"]),
    "ring": game(command("equip_item", character_id=A, item_id="ring_of_regeneration"), items=["ring_of_regeneration"]),
    "wishes": game(
        items=[
            {"template_id": "sword_plus_1_wishes", "identified": True, "state": {"wishes_remaining": 1}},
            "ring_of_wishes",
        ]
    ),
    "gas": game(EAST, level=corridor(areas=[room(1, trap=GAS)]), until=["trap_blind"]),
    "raised": game(
        EAST, cast("raise_dead", "restore_life", C), level=corridor(areas=[room(1, trap=PIT)]), until=["weakened"]
    ),
    "hunger": game(command("advance_time", n=2, unit="day"), ruleset={"deprivation_penalties": True}),
    "adventurers": game(
        command("spawn_npc_party", party_kind="expert", distance_feet=60), until=['"mode": "encounter"']
    ),
    "chase": game(
        command("spawn_monsters", template_id="orc", count_fixed=2, distance_feet=200),
        command("evade"),
        until=['"pursuit": {'],
    ),
}


def saved_by_osrlib(peer_python, games):
    script, sent = Path(__file__).with_name("osrlib_saver.py"), "\n".join(map(json.dumps, games))
    played = subprocess.run([peer_python, script], input=sent, stdout=subprocess.PIPE, text=True, check=True)
    return map(json.loads, played.stdout.splitlines())


@pytest.fixture(scope="module")
def saves(peer_python):
    return dict(zip(GAMES, saved_by_osrlib(peer_python, GAMES.values()), strict=True))


@pytest.mark.parametrize("seeds", [[*range(7), 141], pytest.param(range(200), marks=pytest.mark.soak)])
def test_a_game_that_changes_engines_halfway_goes_as_if_it_had_not(peer_python, seeds):
    games, half = [play(seed) for seed in seeds], 125
    halves = [game | {"commands": game["commands"][:half]} for game, _ in games]
    for seed, (game, trace), saved in zip(seeds, games, saved_by_osrlib(peer_python, halves), strict=True):
        session = bring(saved).session
        assert_same_game(session, saved)
        for sent, expected in zip(game["commands"][half:], trace[half:], strict=True):
            receipt = session.execute(sent)
            outcome = "ok" if receipt.accepted else receipt.rejections[0].code
            assert [outcome, standing(session.view())] == expected, (seed, sent)
        assert_sound(session)


def attached(session):
    events = (event for entry in session.log() for event in entry.events)
    return [(each.target_id, each.effect) for each in events if isinstance(each, ev.EffectAttachedEvent)]


@pytest.mark.parametrize("name", GAMES)
def test_a_live_save_comes_over_with_every_effect(saves, name):
    imported = bring(saves[name])
    assert_same_game(imported.session, saves[name])
    assert not [line for line in imported.left if "effects" in line or "notes" in line]
    assert autoplay(imported.session, 20) == 20
    assert_sound(imported.session)


@pytest.mark.parametrize(
    ("name", "kind", "bearers"),
    [
        ("images", "mirror_image", [B, B, B]),
        ("blight", "blight", [A]),
        ("ward", "protection_from_undead", [A, B, C]),
        ("ring", "regeneration", [A]),
        ("raised", "raised", [C]),
        ("hunger", "deprivation", [A, B, C]),
    ],
)
def test_an_effect_becomes_its_like(saves, name, kind, bearers):
    assert [bearer for bearer, effect in attached(bring(saves[name]).session) if effect.kind == kind] == bearers


def test_a_shield_protects_until_it_runs_out(saves):
    session = bring(saves["shield"]).session
    assert session.view().party[1].armour_class == 4
    session.execute(cmd.AdvanceTime(3, "turn"))
    assert session.view().party[1].armour_class == 9


def test_darkness_stays_on_its_cell(saves):
    session = bring(saves["darkness"]).session
    assert not session.view().surroundings.lit
    session.execute(EAST)
    assert session.view().surroundings.lit


def test_a_second_potion_still_sickens(saves):
    receipt = bring(saves["potion"]).session.execute(use("potion_of_growth"))
    assert "items.potion.mixed" in [event.code for event in receipt.events]


def test_blindness_wears_off(saves):
    session = bring(saves["gas"]).session
    assert session.view().party[0].conditions == ("blind",)
    session.execute(cmd.AdvanceTime(4, "turn"))
    assert session.view().party[0].conditions == ()


@pytest.mark.parametrize(("item_id", "most"), [("sword_plus_1_wishes", 1), ("ring_of_wishes", 2)])
def test_wishes_run_out(saves, item_id, most):
    session = bring(saves["wishes"]).session
    session.execute(cmd.EquipItem(A, item_id))
    assert 1 <= sum(session.execute(use(item_id)).accepted for _ in range(4)) <= most


def test_a_chase_goes_on(saves):
    session = bring(saves["chase"]).session
    gap = saves["chase"]["payload"]["encounter"]["pursuit"]["gap_feet"]
    assert (session.view().encounter.pursued, session.view().encounter.groups[0].distance_feet) == (True, gap)
