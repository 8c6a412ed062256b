"""A line becomes the command that its writer meant."""

import json
from contextlib import chdir
from functools import cache
from random import Random

import msgspec
import pytest

import delvelog
from delvelog.cli.prompt import parser
from delvelog.cli.prompt.sitting import Sitting
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.verbs import verbs
from delvelog.cli.prompt.words import Mistake
from delvelog.domain import commands as cmd
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from tests.journeys import coast
from tests.rulings.policies import manifest, policy

EDRIC, SUNNIVA, CUTHBERT, IVO, DAGNY, PERRIN = (f"character-000{n}" for n in range(1, 7))
SLEEP = {"spell_id": "sleep"}
INSIDE = ["sleep", "all prepare sleep", "place abbey 1 2 1"]
MET = [*INSIDE, "spawn 3 hobgoblins at 5 feet"]
FIGHTING = [*MET, "fight"]
POTION = ["grant Edric potion of healing"]
ALONE_AND_DEAD = ["leave behind Ivo", *(f"damage {each} 99" for each in (EDRIC, SUNNIVA, CUTHBERT, DAGNY, PERRIN))]
RULED = ["rule open door: It creaks."]

# What comes before, a line, and the type and fields of the command that it means.
CASES = [
    ([], "order Ivo Dagny", "reorder_party", {"order": [IVO, DAGNY, EDRIC, SUNNIVA, CUTHBERT, PERRIN]}),
    ([], "edric wield torch", "equip_item", {"character_id": EDRIC, "item_id": "torch"}),
    (["grant Ivo sword +1"], "Ivo equip sword", "equip_item", {"item_id": "magic-item-0001"}),
    ([], "thief give 1 gp to magic user", "give_items", {"character_id": DAGNY, "recipient_id": PERRIN}),
    ([], "Perrin put away the dagger", "unequip_item", {"character_id": PERRIN, "item_id": "dagger"}),
    ([], "Ivo give 2 torches and 5 gp to Dagny", "give_items", {"item_ids": ["torch"] * 2, "coins": {"gp": 5}}),
    ([], "Ivo give Dagny 5gp 3 sp", "give_items", {"recipient_id": DAGNY, "coins": {"gp": 5, "sp": 3}}),
    ([], "Edric hire Old Wat magic user wage_gp=3", "hire_retainer", {"wage_gp": 3, "character": {"name": "Old Wat"}}),
    ([], "check loyalty Ivo -1", "check_loyalty", {"character_id": IVO, "modifier": -1}),
    ([], "seek", "seek_retainers", {}),
    ([], "Ivo offer applicant_id=applicant-0001 wage_cp_per_day=50", "offer_retainer", {"wage_cp_per_day": 50}),
    ([], "settle", "settle_retainers", {}),
    ([], "promote Ivo", "promote_retainer", {"member_id": IVO}),
    ([], "Ivo take control of Dagny", "take_control", {"character_id": IVO, "member_id": DAGNY}),
    ([], "Ivo grant control of Dagny", "grant_control", {"character_id": IVO, "member_id": DAGNY}),
    ([], "revoke control of Dagny", "revoke_control", {"member_id": DAGNY}),
    ([], "set retainer Dagny Ivo loyalty=9", "set_retainer", {"member_id": DAGNY, "employer_id": IVO, "loyalty": 9}),
    ([], "make player character Dagny", "make_player_character", {"member_id": DAGNY}),
    ([], "set reputation Ivo -1", "set_reputation", {"character_id": IVO, "reputation": -1}),
    ([], "set_hiring_ill_will ill_will=yes", "set_hiring_ill_will", {"ill_will": True}),
    ([], "recruit", "roll_recruit", {}),
    (["recruit"], "enrol Wat the magic user with sleep", "enrol_recruit", {"name": "Wat", "class_id": "magic_user"}),
    (ALONE_AND_DEAD, "carry on Ivo", "carry_on", {"character_ids": [IVO]}),
    ([], "Ivo exchange 10 gp into sp", "exchange_coins", {"coins": {"gp": 10}, "into": "sp"}),
    ([], "columns 2", "set_party_columns", {"columns": 2}),
    ([], "end expedition", "end_expedition", {}),
    ([], "leave adventure", "leave_adventure", {}),
    (INSIDE, "approach", "approach", {}),
    (MET, "Perrin ready dagger", "ready_item", {"character_id": PERRIN, "item_id": "dagger"}),
    ([], "Edric wake Ivo", "wake_member", {"character_id": EDRIC, "target_id": IVO}),
    ([], "Edric take items 5 gp from Ivo", "take_items", {"character_id": EDRIC, "from_id": IVO, "coins": {"gp": 5}}),
    ([], "dismiss Ivo", "dismiss_retainer", {"character_id": IVO}),
    ([], "Ivo become class_id=thief", "choose_class", {"class_id": "thief"}),
    ([], "join Wat cleric 3", "add_member", {"character": {"name": "Wat", "class_id": "cleric", "level": 3}}),
    ([], "grant Ivo 3 ropes", "grant_item", {"character_id": IVO, "item_id": "rope", "quantity": 3}),
    ([], "grant 1,500 gp to Ivo", "grant_coins", {"character_id": IVO, "coins": {"gp": 1500}}),
    ([], "award Ivo 250 xp", "award_xp", {"character_id": IVO, "amount": 250}),
    ([], "adjust Ivo -50 Counted twice, by Ivo", "adjust_xp", {"amount": -50, "reason": "Counted twice, by Ivo"}),
    ([], "check Ivo dex +2", "check_ability", {"ability": "dex", "modifier": 2}),
    ([], "temple Ivo raise dead", "purchase_healing", {"character_id": IVO, "service": "raise_dead"}),
    ([], "Ivo buy sword, 2 oil", "purchase_equipment", {"item_ids": ["sword", "oil_flask", "oil_flask"]}),
    ([], "sell item_ids=valuable-0001", "sell_treasure", {"item_ids": ["valuable-0001"]}),
    ([], "Ivo deposit 20 gp", "deposit", {"coins": {"gp": 20}}),
    (["Ivo deposit torch"], "withdraw torch", "withdraw", {"character_id": IVO, "item_ids": ["torch"]}),
    ([], "enter abbey", "enter_dungeon", {"dungeon_id": "abbey"}),
    (INSIDE, "travel to town", "travel_to_town", {}),
    (INSIDE, "move e", "move_party", {"direction": "east"}),
    (INSIDE, "face west", "turn_party", {"facing": "west"}),
    (INSIDE, "use stairs", "use_stairs", {}),
    (INSIDE, "open north", "open_door", {"direction": "north"}),
    (INSIDE, "shut the s door", "close_door", {"direction": "south"}),
    (INSIDE, "force", "force_door", {"direction": "north", "character_id": SUNNIVA}),
    (INSIDE, "wedge south", "wedge_door", {"direction": "south"}),
    (INSIDE, "Ivo listen south", "listen_at_door", {"direction": "south", "character_id": IVO}),
    (INSIDE, "pick north", "pick_lock", {"character_id": DAGNY}),
    (INSIDE, "Dagny search for traps", "search", {"kind": "room_traps"}),
    (["place abbey 1 2 0"], "inspect", "inspect_treasure", {"character_id": DAGNY, "feature_id": "poor-box"}),
    (["place abbey 1 2 0"], "disarm box", "remove_treasure_trap", {"feature_id": "poor-box"}),
    (["place abbey 1 3 0"], "Ivo take", "take_treasure", {"feature_id": "poor-box", "recipient_id": IVO}),
    (INSIDE, "Ivo pull feature_id=lever", "interact", {"feature_id": "lever"}),
    (INSIDE, "Dagny pick pocket of Ivo", "use_skill", {"skill": "pick_pockets", "target_id": IVO}),
    (["damage Ivo 50"], "Dagny loot Ivo", "take_from_body", {"character_id": IVO, "recipient_id": DAGNY}),
    (INSIDE, "light torch", "light_source", {"character_id": EDRIC, "item_id": "torch"}),
    (INSIDE, "Ivo douse", "extinguish_source", {"character_id": IVO}),
    (INSIDE, "sleep hidden", "rest", {"kind": "night", "hidden": True}),
    (INSIDE, "Ivo drop 3 spikes", "drop_items", {"item_ids": ["iron_spikes"] * 3}),
    ([], "set door state abbey 1 2 1 north unlocked open=false", "set_door_state", {"x": 2, "y": 1, "open": False}),
    ([], "place abbey level 2 at 1,0 east", "place_party", {"location": {"level_number": 2, "position": [1, 0]}}),
    ([], "advance 2 turns", "advance_time", {"n": 2, "unit": "turn"}),
    (MET, "Ivo talk", "parley", {"character_id": IVO}),
    (MET, "flee food", "evade", {"drop": "food"}),
    (MET, "wait", "wait", {}),
    (MET, "attack", "engage_battle", {}),
    (MET, "turn undead", "turn_undead", {"character_id": CUTHBERT}),
    (FIGHTING, "Edric attack", "declare", {"action": "attack", "weapon_id": "sword"}),
    (FIGHTING, "Edric attack unarmed", "declare", {"action": "attack", "unarmed": True}),
    (FIGHTING, "Edric attack hobgoblin 2", "declare", {"targets": ["monster-0002"], "weapon_id": "sword"}),
    (FIGHTING, "Ivo cast sleep at the hobgoblins", "declare", SLEEP | {"spell_mode": "hd_budget"}),
    (FIGHTING, "Ivo cast sleep single", "declare", SLEEP | {"spell_mode": "single_4_plus"}),
    ([*POTION, *FIGHTING], "drink potion", "declare", {"action": "use_item", "character_id": EDRIC}),
    (FIGHTING, "Ivo give torch to Dagny", "declare", {"action": "give_item", "item_id": "torch", "targets": [DAGNY]}),
    (FIGHTING, "Ivo retract", "retract_declaration", {"character_id": IVO}),
    (FIGHTING, "round", "resolve_battle_round", {"hold_rest": True}),
    (INSIDE, "spawn 2d4 goblins at 60 feet", "spawn_monsters", {"count_dice": "2d4", "distance_feet": 60}),
    (INSIDE, "spawn npc party expert 40 feet", "spawn_npc_party", {"party_kind": "expert", "distance_feet": 40}),
    (["sleep"], "Ivo memorise sleep", "prepare_spells", {"character_id": IVO, "selections": [SLEEP]}),
    ([], "Ivo prepare 2 magic missile, web", "prepare_spells", {"selections": [{}, {}, {"spell_id": "web"}]}),
    ([], "Ivo learn charm person", "learn_spell", {"spell_id": "charm_person"}),
    ([], "Cuthbert cast cure light wounds on Ivo", "cast_spell", {"mode": "heal", "targets": [IVO]}),
    ([], "Cuthbert cast cause light wounds on Ivo", "cast_spell", {"spell_id": "cure_light_wounds", "reversed": True}),
    (POTION, "drink potion", "use_item", {"character_id": EDRIC, "item_id": "magic-item-0001"}),
    (POTION, "identify potion", "identify_item", {"character_id": EDRIC}),
    ([], "flag abbey.awake 3", "set_flag", {"key": "abbey.awake", "value": 3}),
    ([], "increment flag bells by=2", "increment_flag", {"key": "bells", "by": 2}),
    ([], "roll flag rumour 1d3", "roll_flag", {"expression": "1d3"}),
    ([], "apply hazard Ivo Dagny 1d6 breath", "apply_hazard", {"character_ids": [IVO, DAGNY]}),
    ([], "lift modifier Ivo modifier_id=idol", "lift_modifier", {"character_ids": [IVO], "modifier_id": "idol"}),
    ([], "join party character_ref=guide", "join_party", {"character_ref": "guide"}),
    ([], "leave party character_ref=guide", "leave_party", {"character_ref": "guide"}),
    (["enter"], "fail quest", "fail_quest", {"quest_id": "old-clamour"}),
    (["enter"], "resolve area refectory", "resolve_area", {"area_id": "refectory"}),
    (["enter"], "set trap state poor box disarmed", "set_trap_state", {"feature_id": "poor-box", "state": "disarmed"}),
    ([], "set hidden state abbey level_number=1 found=true feature_id=x", "set_hidden_state", {"found": True}),
    (MET, "set group morale score=12", "set_group_morale", {"score": 12}),
    ([], "set carrying treasure Ivo", "set_carrying_treasure", {"character_id": IVO, "carrying": True}),
    ([], "mark trigger fired snoring", "mark_trigger_fired", {"trigger_id": "snoring"}),
    ([], "write Ivo owes 5 gp = a lot", "add_journal_entry", {"text": "Ivo owes 5 gp = a lot"}),
    ([], "note The x=1 of it", "record_note", {"text": "The x=1 of it"}),
    ([], "activate quest old clamour", "activate_quest", {"quest_id": "old-clamour"}),
    ([], "reveal objective clamour find the bell", "reveal_objective", {"objective_id": "find"}),
    (["enter"], "complete objective carry it home", "complete_objective", {"objective_id": "return"}),
    (["enter"], "complete quest", "complete_quest", {"quest_id": "old-clamour"}),
    ([], "begin sequel adventure_id=weir", "begin_adventure", {"adventure_id": "weir"}),
    (["begin sequel"], "resume bell", "resume_adventure", {"adventure_id": "The Bell of Nether Sallow"}),
    ([], "amend the caves.json", "amend_adventure", {}),
    (
        [],
        "rule force door character_id=Ivo secret: It bends because it is thin.",
        "record_ruling",
        {"policy": {"reason": "it is thin.", "visibility": "dm-only", "query": {"match": {"/character_id": IVO}}}},
    ),
    ([], "manifest table.json", "record_manifest", {}),
    (RULED, "reverse ruling-1", "reverse_ruling", {"policy_id": "ruling-1"}),
    (RULED, "remove ruling", "remove_ruling", {"policy_id": "ruling-1"}),
    (MET, "damage hobgoblin 2 4 fire", "deal_damage", {"target_id": "monster-0002", "amount": 4, "element": "fire"}),
    ([], "heal Ivo by 3", "heal", {"target_id": IVO, "amount": 3}),
    ([], "mark Ivo as blind for 5 rounds", "set_condition", {"condition": "blind", "rounds": 5}),
    ([], "clear Ivo blind", "clear_condition", {"target_id": IVO, "condition": "blind"}),
    ([], "take away Ivo 2 torches", "take_item", {"item_id": "torch", "quantity": 2}),
    ([], "take away 7 gp from Ivo", "take_coins", {"character_id": IVO, "coins": {"gp": 7}}),
    ([], "remove member Ivo give_to=Dagny", "remove_member", {"character_id": IVO, "give_to": DAGNY}),
    (MET, "end defeated", "end_encounter", {"defeated": True}),
    ([], "roll (1d4+1)*10", "roll_dice", {"expression": "(1d4+1)*10"}),
    ([], "Ivo roll d20 + 1", "roll_dice", {"expression": "d20 + 1", "visible_to": "table", "character_id": IVO}),
    ([], "Ivo says Open up, n = 2!", "say", {"character_id": IVO, "text": "Open up, n = 2!"}),
    ([], "whisper Ivo and Dagny: It lies.", "say", {"to": [IVO, DAGNY], "text": "It lies."}),
    ([], "whisper Ivo Dagny lies", "say", {"to": [IVO], "text": "Dagny lies"}),
    ([], "as Old Tom: Be off: now!", "say", {"speaker": "Old Tom", "text": "Be off: now!"}),
    ([], "save Ivo vs poison +2", "saving_throw", {"character_id": IVO, "category": "death", "modifier": 2}),
    ([], "check Ivo str rolled 7", "check_ability", {"ability": "str", "roll": 7}),
    ([], "damage Ivo 1d6", "deal_damage", {"target_id": IVO, "amount_dice": "1d6"}),
    ([], "give Ivo a ruby worth 1,500 gp", "grant_valuable", {"character_id": IVO, "name": "ruby", "value_gp": 1500}),
    ([], "grant gold ring 80 gp to Ivo", "grant_valuable", {"name": "gold ring", "kind": "jewellery"}),
    ([], "treasure b for Ivo", "roll_treasure", {"treasure_type": "B", "character_id": IVO}),
    ([], "spawn orc named Old Grub friendly", "spawn_monsters", {"name": "Old Grub", "stance": "friendly"}),
    (MET, "stance friendly", "set_stance", {"stance": "friendly"}),
    (MET, "morale hobgoblins -1", "check_morale", {"group_id": "group-0001", "modifier": -1}),
    (FIGHTING, "round attack", "resolve_battle_round", {"absent": "attack"}),
    (["house rule own_dice", *FIGHTING], "Edric attack rolled 17 1", "declare", {"rolls": {"attack": 17, "damage": 1}}),
    ([], "house rule death_at=-10 own_dice", "set_ruleset", {"changes": {"death_at": -10, "own_dice": True}}),
    ([], "stat Ivo luck 3", "set_stat", {"character_id": IVO, "name": "luck", "value": 3}),
    ([], "leave Ivo behind", "leave_behind", {"character_id": IVO}),
    (["leave Ivo behind"], "rejoin Ivo", "rejoin", {"character_id": IVO}),
    ([], "bring party.json: Ivo", "bring_member", {"character": {"name": "Ivo"}}),
    ([], "stir the pot", "stir_dice", {"nonce": "the pot"}),
    ([], "undo 0", "undo", {"to_seq": 0}),
    ([], "fact chat Ivo n=2: Psst.", "record_fact", {"data": {"n": 2, "text": "Psst."}, "visible_to": [IVO]}),
]


def holds(found, wanted):
    if isinstance(wanted, dict):
        return all(key in found and holds(found[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


def situation(session):
    foes = [
        foe for group in (session.view().encounter.groups if session.view().encounter else ()) for foe in group.monsters
    ]
    return Situation(session, {foe.id: f"Hobgoblin {number}" for number, foe in enumerate(foes, 1)})


@pytest.fixture(scope="module")
def situation_after(tmp_path_factory):
    """In a folder with the files that lines name. Parsing changes nothing, so cases that begin alike share a game."""
    folder = tmp_path_factory.mktemp("files")

    @cache
    def situation_after(*lines):
        sitting = Sitting(session := engine.start(f"game {len(engine.sessions())}", demo_adventure(), party, seed=1))
        assert all(map(sitting.take, lines))
        return situation(session)

    with delvelog.open("memory://") as engine, chdir(folder):
        party = roll_party(1)
        (folder / "the caves.json").write_text(json.dumps(demo_adventure()))
        (folder / "table.json").write_text(json.dumps(manifest(policy())))
        (folder / "party.json").write_bytes(msgspec.json.encode(situation_after().game.characters()))
        yield situation_after


@pytest.mark.parametrize(("before", "line", "command_type", "fields"), CASES, ids=[each[1] for each in CASES])
def test_a_line_means_one_command(situation_after, before, line, command_type, fields):
    (meant,) = parser.meanings(line, situation_after(*before))
    assert holds(json.loads(msgspec.json.encode(meant.command)), fields | {"command_type": command_type}), meant


ON_A_MAP = [
    ([], "set out", "set_out", {}),
    ([], "Hild buy 2 riding horses", "buy_transport", {"transport_id": "riding_horse", "quantity": 2}),
    (["Hild buy mule"], "give up the mule", "abandon_transport", {"transport_id": "mule"}),
    (["Hild buy mule"], "Hild load 5 gp", "load_baggage", {"coins": {"gp": 5}}),
    (["Hild buy mule", "Hild load sword"], "Osric unload sword", "unload_baggage", {"item_ids": ["sword"]}),
    (["set out"], "travel south forced", "travel", {"direction": "south", "forced": True}),
    (["set out"], "camp", "rest", {"kind": "night"}),
    (["set out"], "hunt", "hunt", {}),
    (["set out"], "enter", "enter_town", {}),
    (["go hall", "enter"], "leave dungeon", "leave_dungeon", {}),
    (["go saltgate", "Hild buy canoe", "out"], "board", "embark", {"transport_id": "canoe"}),
    (["go saltgate", "Hild buy canoe", "out", "board"], "land", "disembark", {}),
]


@pytest.mark.parametrize(("before", "line", "command_type", "fields"), ON_A_MAP, ids=[each[1] for each in ON_A_MAP])
def test_a_line_on_a_map_means_one_command(prompt, before, line, command_type, fields):
    with delvelog.open("memory://") as engine:
        prompt(session := coast.start(engine))(*before)
        (meant,) = parser.meanings(line, situation(session))
    assert holds(json.loads(msgspec.json.encode(meant.command)), fields | {"command_type": command_type}), meant


def test_every_command_can_be_typed_in_words():
    assert {command_type for _, _, command_type, _ in (*CASES, *ON_A_MAP)} == cmd.COMMANDS.keys()


def test_an_options_label_sends_that_option(session, prompt):
    dice, tried = Random(1), set()
    for _ in range(12):
        autoplay(session, commands=9)
        options = session.options()
        by_type = {each.command.command_type: each for each in dice.sample(options, len(options))}
        for command_type in sorted(by_type.keys() - tried - {"undo"})[:6]:
            tried.add(command_type)
            seq, option = session.seq, by_type[command_type]
            prompt(session)(option.label)
            assert next(session.log(after=seq)).command == option.command, option.label
            assert session.execute(cmd.Undo(seq)).accepted
    assert len(tried) > 40


def test_no_jumble_of_words_ends_the_game(session, play):
    dice = Random(1)
    known = [" ".join(spelling) for spelling, _ in verbs(in_battle=True) if spelling[0] not in ("remove", "advance")]
    known += ["help", "options", "sheet", "log", "go", "all", "Ivo", "Edric", "home", "out", "1"]
    bits = ["Ivo", "Dagny:", "north", "torch", "sleep", "goblin", "2", "-1", "9" * 30, "5 gp", "²", "=", "coins=", ":"]
    bits += [
        "to",
        "targets=x",
        "n=x",
        "abbey",
        "é",
        '"',
        "...",
        "amount=1",
        "selections=",
        "order=",
        "spell_id=x",
        "all",
    ]
    for setting in ([], INSIDE[2:], MET[3:], ["fight"]):
        play(*setting)
        for _ in range(60):
            play(" ".join([dice.choice(known), *dice.choices(bits, k=dice.randrange(4))]))
    assert session.view().mode != "town"


def test_a_newcomer_may_be_a_normal_human_or_of_the_adventures_own_class(session, play):
    play("begin sequel", "join Wat eel-catcher 2", "join Old Tom normal human")
    sheets = {each.name: (each.class_id, each.level) for each in session.view().party}
    assert (sheets["Wat"], sheets["Old Tom"]) == (("eel_catcher", 2), ("normal_human", 0))


def test_a_name_that_two_members_bear_needs_an_id(session, play):
    play("join Ivo fighter")
    with pytest.raises(Mistake, match="character-0004, character-0007"):
        parser.meanings("Ivo buy rope", situation(session))
    assert "Ivo gets Rope" in play("character-0004 buy rope")
