from collections import Counter

import pytest
from msgspec import to_builtins

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.rights import Rights
from delvelog.domain.rulebook import STANDARD
from delvelog.mcp_server.legal import Survey
from delvelog.mcp_server.tools import Tools
from delvelog.replay.bot import Bot, demo_adventure, roll_party
from delvelog.replay.fuzz.promises.leaks import Blindfold
from tests.scenes import EAST, ENTER, GLOW, A, B, corridor, hall, hero, room


def table(level=None, party=None, *commands, **settings):
    engine = delvelog.open("memory://")
    session = engine.start("s", hall(level or corridor()), party or [hero()], seed=1)
    assert all(session.execute(command).accepted for command in commands)
    return Tools(engine, **{"seat": True} | settings)


def examples(tools, command_type):
    found = tools.legal_commands("s", command_type)["accepted"][command_type]["examples"]
    return [cmd.parse_command(each) for each in found]


def moments(session):
    """While the bot plays, every tenth moment of each mode, from its first."""
    seat, bot, seen = session.player(), Bot(), Counter()
    while True:
        view = seat.view()
        if seen[view.mode] % 10 == 0:
            yield view.seq
        seen[view.mode] += 1
        if not (command := bot.choose(view)):
            return
        bot.observe(command, seat.execute(command))


@pytest.mark.parametrize("seat", [True, False])
def test_all_through_a_game_each_type_is_accounted_for_and_each_example_is_accepted(seat):
    engine, modes = delvelog.open("memory://"), set()
    session, tools = engine.start("s", demo_adventure(), roll_party(1, 5), seed=1), Tools(engine, seat=seat)
    for seq in moments(session):
        legal = tools.legal_commands("s")
        modes.add(legal["mode"])
        allowed = [
            name
            for name, kind in cmd.COMMANDS.items()
            if legal["mode"] in STANDARD.rules[kind].modes
            and (not seat or issubclass(kind, cmd.PlayerCommand | cmd.RollDice))
        ]
        assert sorted([*legal["accepted"], *legal["refused"], *legal["fill_in"]]) == sorted(allowed)
        offered = [each for found in legal["accepted"].values() for each in found["examples"]]
        for each in offered:
            assert tools.query(each["command_type"], each, "s").verdict == "legal", each
        assert session.seq == seq
        if seat:
            twin = session._read(None, Blindfold())
            assert Survey(twin, Rights(), cmd.COMMANDS).result(None, None) == legal
        assert (list(legal["fill_in"]) == ["say", "stir_dice", "roll_dice"]) == seat
    assert modes >= {"town", "exploring", "battle", "victory"}


def test_a_locked_door_is_the_reason_given_rather_than_the_walls():
    tools = table(corridor(doors={1: {"locked": True}}), None, ENTER)
    assert tools.legal_commands("s")["refused"]["open_door"] == "The door to the east is locked."


def test_a_secret_door_and_an_unfound_trap_change_nothing():
    cache = {"id": "chest", "kind": "treasure_cache", "cell": [1, 0], "coins": {"gp": 5}}
    trap = {"kind": "treasure", "trigger": "open", "effect": {"damage_dice": "1d6"}}
    plain = corridor(3, edges={"1,0:west": {"kind": "open"}}, areas=[room(1, features=[cache])])
    tricky = corridor(3, doors={2: {"kind": "secret"}}, areas=[room(1, features=[cache | {"trap": trap}])])
    party, light = [hero("thief", packs=["thieves_tools"])], cmd.GrantItem(A, "torch")
    seen = [table(level, party, ENTER, EAST, light).legal_commands("s") for level in (plain, tricky)]
    assert seen[0] == seen[1]
    assert seen[0]["accepted"]["take_treasure"]["examples"][0] == to_builtins(cmd.TakeTreasure("chest"))


def test_the_overview_counts_what_it_leaves_out_and_a_seat_sees_only_its_own_members():
    tools = table(None, [hero(gp=1), hero(gp=1)], members=[B])
    overview, everything = tools.legal_commands("s")["accepted"], examples(tools, "purchase_equipment")
    assert len(overview["purchase_equipment"]["examples"]) + overview["purchase_equipment"]["more"] == len(everything)
    assert cmd.PurchaseEquipment(B, ("torch",)) in everything
    assert cmd.PurchaseEquipment(B, ("sword",)) not in everything
    assert {each.character_id for each in everything} == {B}


def test_the_referee_is_told_the_fields_of_what_cannot_be_listed():
    assert table(seat=False).legal_commands("s")["fill_in"]["award_xp"] == ["character_id", "amount"]


def test_spells_come_with_their_modes_and_targets():
    cleric = hero("cleric", level=2, memorized_spells=[{"spell_id": "cure_light_wounds"}])
    casts = examples(table(None, [cleric, hero()]), "cast_spell")
    assert [(each.spell_id, each.targets) for each in casts][:2] == [("cure_light_wounds", (each,)) for each in (A, B)]


def test_in_battle_each_member_has_its_own_choices_and_the_first_round_offered_fights():
    mage = hero("magic_user", spell_book=["sleep"], memorized_spells=[{"spell_id": "sleep"}], effects=[GLOW])
    spawn = cmd.SpawnMonsters(template_id="acolyte", count_fixed=1, distance_feet=60)
    tools = table(None, [hero(hp=80, wields=["short_bow"]), mage], ENTER, spawn)
    tools.execute("s", {"command_type": "engage_battle"})
    choices = tools.legal_commands("s")["declarations"]
    assert {each.action for each in choices[A]} == {"attack", "move", "hold"}
    assert {each.spell_id for each in choices[B] if each.action == "cast"} == {"sleep"}
    first = examples(tools, "resolve_battle_round")[0]
    assert first.declarations[0].weapon_id == "short_bow"
    assert tools.execute("s", to_builtins(first))["accepted"]
