"""Homebrew at the table."""

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.character import MemorizedSpell
from delvelog.replay import rebuild, verify
from delvelog.testing import Scene
from tests.homebrew.test_loading import SAVES, copy_of, with_monster
from tests.scenes import ENTER, A, corridor, hall, hero, room

ITEM = "magic-item-0001"


def mending(dice="3", **more):
    power = {"does": "heal", "reach": "one", "dice": dice}
    return {"id": "knit", "name": "Knit", "tradition": "divine", "level": 1, "modes": {"heal": power}} | more


def warden(thac0=19, **more):
    ranks = [{"xp": xp, "thac0": thac0, "saves": SAVES, "spells": [1]} for xp in (0, 100)]
    return copy_of("classes", "cleric", id="warden", name="Warden", ranks=ranks) | more


def one_of(class_id, **more):
    return hero(hp=20, current_hp=1, **more) | {"class_id": class_id}


def with_chest(*item_ids, **more):
    chest = {"id": "chest", "kind": "treasure_cache", "magic_item_ids": item_ids}
    return hall(corridor(areas=[room(0, features=[chest])]), **more)


def cloak(ac):
    worn = {"kind": "mist", "traits": {"ac": ac}}
    return {"id": "mist_cloak", "name": "Mist Cloak", "category": "misc", "looks": "cloak", "worn": worn}


def test_two_sessions_give_one_id_different_figures(tmp_path):
    with delvelog.open("memory://") as engine:
        sessions = {}
        for figure in (2, 5):
            rows = {"classes": [warden(20 - figure)], "spells": [mending(str(figure))], "magic_items": [cloak(figure)]}
            party = [one_of("warden", memorized_spells=[{"spell_id": "knit"}])]
            sessions[figure] = engine.start(f"s{figure}", with_chest("mist_cloak", **rows), party)
        for command in (
            ENTER,
            cmd.TakeTreasure("chest"),
            cmd.EquipItem(A, ITEM),
            cmd.CastSpell(A, "knit", "heal", targets=(A,)),
        ):
            for session in sessions.values():
                assert session.execute(command).accepted
        for figure, session in sessions.items():
            session.export(path := tmp_path / f"{figure}.jsonl")
            assert verify(path).ok
            for member in (session.view().party[0], rebuild(path).view().party[0]):
                assert (member.thac0, member.current_hp, member.armour_class) == (20 - figure, 1 + figure, 9 - figure)
        with pytest.raises(delvelog.InputError, match="no class has the id 'warden'"):
            engine.start("plain", hall(), [one_of("warden")])
        assert not engine.start("plain", hall(), [hero()]).execute(cmd.GrantItem(A, "mist_cloak")).accepted


def test_a_class_is_rolled_and_rises_and_joins():
    minimums = dict.fromkeys(("str", "int", "wis", "dex", "con", "cha"), 18)
    document = hall(classes=[warden(minimums=minimums, ruling="Trees answer.")])
    adventure = delvelog.load_adventure(document)
    rolled = delvelog.create_character("Ash", "warden", seed=1, adventure=adventure)
    assert rolled.scores == minimums
    assert delvelog.create_character("Ash", "warden", seed=1, adventure=document) == rolled
    assert delvelog.load_party([rolled], adventure=adventure) == (rolled,)
    scene = Scene(adventure, [rolled])
    scene.when(cmd.AwardXP(A, 10_000)).then(ev.LevelGainedEvent.__struct_config__.tag)
    asked = ev.RulingNeededEvent("class", "warden", "character-0002", "Trees answer.")
    scene.when(cmd.AddMember(rolled)).then(asked)


def test_a_class_with_its_own_list_has_no_other_spells():
    rows = {"classes": [warden(spell_list="grove")], "spells": [mending(spell_list="grove")]}
    scene = Scene(hall(**rows), [one_of("warden"), hero("cleric", level=2)]).given(cmd.Rest("night"))
    for caster, spell_id in ((A, "cure_light_wounds"), ("character-0002", "knit")):
        scene.when(cmd.PrepareSpells(caster, (MemorizedSpell(spell_id),))).then_refused("magic.memorize.wrong_list")
    scene.when(cmd.PrepareSpells(A, (MemorizedSpell("knit"),))).then()


def test_a_trigger_grants_a_scroll_whose_spell_asks_for_a_ruling():
    spell = mending(modes={"ask": {"ruling": "The stones answer one question."}})
    scroll = copy_of("magic_items", "spell_scroll_1", spells=None, spell_ids=["knit"])
    gift = {"command_type": "grant_item", "character_id": "@first", "item_id": "own"}
    trigger = {"id": "gift", "when": {"pattern_type": "flag_set", "key": "go"}, "consequences": [gift]}
    scene = Scene(hall(spells=[spell], magic_items=[scroll], triggers=[trigger]), [hero("cleric")])
    outcome = scene.given(cmd.SetFlag("go", True)).when(cmd.UseItem(A, ITEM))
    assert outcome.of(ev.RulingNeededEvent) == [
        ev.RulingNeededEvent("spell", "knit", A, "The stones answer one question.")
    ]


@pytest.mark.parametrize("well_known", [False, True])
def test_a_seat_learns_nothing_of_homebrew_that_it_has_not_seen(well_known):
    spells = [mending(well_known=well_known), mending(id="knit_m", tradition="arcane", well_known=well_known)]
    adventure = with_chest("mist_cloak", classes=[warden()], spells=spells, magic_items=[cloak(2)])
    with delvelog.open("memory://") as engine:
        seat = engine.start("s", adventure, [hero("cleric", level=2), hero("magic_user")]).player()
        told = []
        for command in (cmd.Rest("night"), ENTER, cmd.TakeTreasure("chest")):
            assert seat.execute(command).accepted
            told += [seat.options(), seat.view(), list(seat.log())]
        text = msgspec.json.encode(told).decode().lower()
        assert ("warden" in text, "mist" in text) == (False, False)
        assert ('"knit"' in text, "knit_m" in text) == (well_known, well_known)


@pytest.mark.parametrize(
    ("query_type", "params", "answer"),
    [
        ("spell.effect", {"spell_id": "knit"}, {"name": "Knit", "level": 1}),
        ("item.usable", {"class_id": "warden", "item_id": "mace"}, {}),
        ("turning.result", {"cleric_level": 1, "monster_id": "beast"}, {"needed": 7}),
        ("movement.rate", {"load": 0, "armour_id": "bark"}, {"feet_per_turn": 60}),
    ],
)
def test_the_referee_may_ask_about_homebrew_and_a_seat_may_not(query_type, params, answer):
    bark = {"item_type": "armour", "id": "bark", "name": "Bark", "cost_gp": 1, "ac": 4, "category": "heavy"}
    adventure = with_monster(categories=["undead"]) | {"classes": [warden()], "spells": [mending()], "items": [bark]}
    with delvelog.open("memory://") as engine:
        session = engine.start("s", adventure, [hero()])
        receipt = session.query(query_type, params)
        assert receipt.verdict == "legal" and answer.items() <= receipt.data.items()
        assert session.player().query(query_type, params) == delvelog.query(query_type, params)
