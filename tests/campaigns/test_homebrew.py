import json
from contextlib import closing
from itertools import islice

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay.bot import demo_sequel
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.campaigns.games import HOME, carried, module, play, row
from tests.scenes import EAST, ENTER, A, hall, hero

FANG = "magic-item-0001"
SPARK = {"spell_book": ["spark"], "memorized_spells": [{"spell_id": "spark"}]}


def warden():
    return hero("magic_user", hp=50, current_hp=1, **SPARK) | {"class_id": "warden"}


def bonus(session, item_id=FANG):
    return session._read(None, lambda state: state.catalog.magic_items[state.enchantments[item_id].template_id].bonus)


def healed(session, spell_id):
    before = session.view().party[0].current_hp
    play(session, cmd.CastSpell(A, spell_id, "mend"))
    return session.view().party[0].current_hp - before


def test_two_sessions_give_one_id_different_figures(engine):
    one = engine.start("one", module(bonus=1, thac0=19, dice="2"), [warden()])
    two = engine.start("two", module(bonus=3, thac0=12, dice="9"), [warden()])
    plain = engine.start("plain", hall(), [hero()])
    play(one, cmd.GrantItem(A, "fang")), play(two, cmd.GrantItem(A, "fang"))
    figures = [(bonus(each), each.view().party[0].thac0, healed(each, "spark")) for each in (one, two)]
    assert figures == [(1, 19, 2), (3, 12, 9)]
    assert not plain.execute(cmd.GrantItem(A, "fang")).accepted


def test_a_class_spell_and_sword_keep_their_figures_and_get_their_ids_back(engine):
    session = engine.start("friday", module("A", bonus=3, thac0=12, dice="9"), [warden()])
    play(session, cmd.GrantItem(A, "fang"), cmd.GrantItem(A, "key"), cmd.Deposit(A, item_ids=("key",)))
    session.begin(module("B"))
    sheet = session.view().party[0]
    assert (sheet.class_id, sheet.thac0, sheet.spell_book, bonus(session)) == ("A/warden", 12, ("A/spark",), 3)
    assert "fang" not in msgspec.json.encode(list(session.player().log())).decode()  # it is not identified
    assert healed(session, "A/spark") == 9
    play(session, cmd.GrantItem(A, "fang"), cmd.Withdraw(A, item_ids=("A/key",)), cmd.ResumeAdventure("A"))
    assert (session.view().party[0].class_id, bonus(session), bonus(session, "magic-item-0002")) == ("warden", 3, 1)
    assert carried(session)["key"] == "Key of A"


def test_what_a_row_needs_comes_with_it(engine):
    document = module("A")
    document["items"].append({"item_type": "weapon", "id": "pick", "name": "Pick", "cost_gp": 1, "damage": "1d10"})
    document["magic_items"][0]["base"] = "pick"
    other = hall(name="B", items=[{"item_type": "gear", "id": "pick", "name": "Toothpick", "cost_gp": 1}])
    session = engine.start("friday", document, [hero()])
    play(session, cmd.GrantItem(A, "fang")), session.begin(other), play(session, cmd.EquipItem(A, FANG))
    (sword,) = session.view().party[0].inventory.wielded
    assert (sword.base_id, sword.name) == ("A/pick", "Pick (unidentified)")


def test_an_amendment_that_takes_a_guests_id_renames_it_wherever_it_lies(session):
    play(session, cmd.GrantItem(A, "key", 2)), session.begin(hall(name="B"))
    play(session, ENTER, cmd.DropItems(A, ("key",)))
    assert session.amend(hall(name="B", items=module("B")["items"])).accepted
    assert [(each.item_id, each.name) for each in session.view().surroundings.pile.items] == [("A/key", "Key of A")]
    play(session, cmd.GrantItem(A, "key"), HOME, cmd.ResumeAdventure("A"))
    assert carried(session) == {"key": "Key of A", "B/key": "Key of B"}


@pytest.fixture
def veterans(engine):
    party = [
        warden(),
        hero(name="Hild", wears="chainmail", wields=["sword"], packs=["torch", "torch"]),
        hero(name="Dead"),
    ]
    session = engine.start("friday", module("A", bonus=3, thac0=12, dice="9"), party, seed=1)
    play(session, ENTER, EAST, cmd.TakeTreasure("chest", A), HOME, cmd.DealDamage("character-0003", 99))
    play(session, cmd.GrantItem(A, "wand_of_cold"), cmd.GrantItem(A, "spell_scroll_3"), cmd.IdentifyItem(A, FANG))
    play(session, cmd.Deposit(A, cmd.Coins(gp=20), ("key", "magic-item-0002")), cmd.SetCondition(A, "blind"))
    return session


def test_a_spin_off_starts_with_the_living_and_loses_nothing(engine, veterans):
    document = json.loads(msgspec.json.encode(veterans.characters()))
    for name, other in (("plain", hall()), ("same", module("A", bonus=3, thac0=12, dice="9"))):
        spin_off = engine.start(name, other, delvelog.load_party(document))
        assert spin_off.view().party == veterans.view().party[:2]
        assert spin_off.view().magic_items == veterans.view().magic_items
        assert spin_off.characters() == veterans.characters()
        assert spin_off.project("treasure").balances_cp[f"bank:{A}"] == 2_000


def test_a_spin_off_keeps_its_figures_where_the_adventure_has_the_same_ids(engine, veterans):
    spin_off = engine.start("spin-off", module("B"), veterans.characters())
    sheet = spin_off.view().party[0]
    assert (sheet.class_id, sheet.thac0, sheet.spell_book, bonus(spin_off)) == (
        "brought/warden",
        12,
        ("brought/spark",),
        3,
    )


def test_the_rows_that_a_character_brings_are_checked():
    for rows, fault in (
        ({"classes": [row("classes", "fighter")]}, "already in use"),
        ({"magic_items": [row("magic_items", "sword_plus_1", id="fang", base="sord")]}, "sord"),
    ):
        with pytest.raises(delvelog.InputError, match=rf"{fault}.*characters\[0\]\.homebrew"):
            delvelog.load_party([hero(homebrew=rows)])


def test_a_spin_off_keeps_a_curse_and_leaves_fatigue_behind(engine):
    curser = hero("cleric", level=9, memorized_spells=[{"spell_id": "remove_curse_c"}] * 2)
    session = engine.start("friday", hall(), [hero(gp=500), curser], seed=2)
    curse = cmd.CastSpell("character-0002", "remove_curse_c", "cast", reversed=True, targets=(A,))
    play(session, ENTER, curse, curse, *[EAST, cmd.MoveParty("west")] * 120)
    assert session.view().party[0].fatigued
    document = json.loads(msgspec.json.encode(session.characters()))
    spin_off = engine.start("spin-off", hall(), delvelog.load_party(document))
    assert [each.kind for each in spin_off.characters()[0].effects] == ["curse"]
    assert not spin_off.view().party[0].fatigued
    assert spin_off.execute(cmd.PurchaseHealing(A, "remove_curse")).accepted


@pytest.mark.parametrize("effect", [{"lasts": "1d6"}, {"hurts": "1d"}, {"traits": {"hidden": 1}}])
def test_the_effects_that_a_character_brings_are_checked(effect):
    with pytest.raises(delvelog.InputError, match=r"characters\[0\]\.effects\[0\]"):
        delvelog.load_party({"characters": [hero(effects=[{"kind": "hex"} | effect])]})


def test_a_sword_goes_to_a_spin_off_without_the_monster_that_it_is_best_against(engine):
    session = engine.start("friday", demo_sequel(), [hero()], seed=1)
    play(session, cmd.GrantItem(A, "last_word"))
    assert session.characters()[0].homebrew.magic_items[0].versus["toad_commissioner"] == 3
    for name, adventure in (("away", hall()), ("again", demo_sequel())):
        assert engine.start(name, adventure, session.characters()).view().magic_items == session.view().magic_items


def test_the_party_of_any_fuzzed_game_can_start_another(engine):
    plan = Plan(5)
    for game in range(4):
        with closing(Trial(MemoryRig(plan.setup(game)))) as trial:
            for command in islice(plan.commands(game, trial), 300):
                trial.send_lightly(command)
            if party := trial.session.characters():
                spin_off = engine.start(str(game), hall(), party, ruleset=plan.setup(game).ruleset)
                assert [each.xp for each in spin_off.view().party] == [each.xp for each in party]
    assert engine.sessions()


def test_a_key_that_was_a_guest_is_at_home_in_a_spin_off_of_its_own_adventure(engine, session):
    play(session, cmd.GrantItem(A, "key")), session.begin(module("B"))
    assert carried(session) == {"A/key": "Key of A"}
    assert carried(engine.start("spin-off", module("A"), session.characters())) == {"key": "Key of A"}


def test_a_copy_of_the_normal_human_is_of_level_0_and_takes_up_a_class(engine):
    adventure = hall(classes=[row("classes", "normal_human", id="peasant")])
    peasant = delvelog.create_character("Wat", "peasant", seed=1, adventure=adventure)
    session = engine.start("spin-off", adventure, [peasant], seed=1)
    assert peasant.level == 0
    play(session, cmd.AwardXP(A, 10), cmd.ChooseClass(A, "fighter"))
