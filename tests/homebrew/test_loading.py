"""Homebrew at loading: every built-in row will do as a pattern, and nothing misspelt gets in."""

import msgspec
import pytest

import delvelog
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.powers import SENSED
from delvelog.domain.rules.powers.senses import SENSES
from tests.scenes import corridor, hall, room

HARM = {"does": "harm", "reach": "one", "hostile": True, "range": 60, "dice": "1d6"}
SAVES = dict.fromkeys(("death", "wands", "paralysis", "breath", "spells"), 14)


def copy_of(kind, row_id, **changes):
    return msgspec.json.decode(msgspec.json.encode(getattr(srd(), kind)[row_id])) | {"id": "own"} | changes


def with_power(power):
    return hall(spells=[copy_of("spells", "shield", modes={"cast": power})])


def with_monster(effects=(), **more):
    monster = {
        "id": "beast",
        "name": "Beast",
        "page": "",
        "ac": 7,
        "hit_dice": {"count": 1},
        "attacks": [{"attacks": [{"name": "bite", "damage": "1d6", "effects": list(effects)}]}],
        "thac0": 19,
        "attack_bonus": 0,
        "movement": [{"rate_feet": 90, "encounter_rate_feet": 30}],
        "saves": {"values": SAVES, "save_as": "1"},
        "alignment": {"options": ["neutral"]},
        "xp": 10,
        "number_appearing": {"dungeon": {"dice": "1"}, "lair": {"dice": "1"}},
    }
    return hall(monsters=[monster | more])


def ability(tag, **more):
    return [{"tag": tag, "name": tag, "prose": "As the referee says."} | more]


@pytest.mark.parametrize("kind", ["classes", "spells", "magic_items"])
def test_every_built_in_row_loads_under_a_new_id(kind):
    rows = getattr(srd(), kind)
    adventure = delvelog.load_adventure(hall(**{kind: [copy_of(kind, each, id=f"my_{each}") for each in rows]}))
    laid = getattr(World(adventure).catalog, kind)
    assert [msgspec.structs.replace(laid[f"my_{each}"], id=each) for each in rows] == list(rows.values())


def lasting(**more):
    return with_power({"does": "lay", "lasting": {"kind": "own"} | more})


def item(row_id, **changes):
    return hall(magic_items=[copy_of("magic_items", row_id, **changes)])


def fighter(**changes):
    return hall(classes=[copy_of("classes", "fighter", **changes)])


@pytest.mark.parametrize(
    ("document", "said"),
    [
        (with_power(HARM | {"does": "hram"}), "'hram'"),
        (with_power(HARM | {"dise": "1d6"}), "unknown field `dise`"),
        (with_power(HARM | {"dice": "1d"}), r"not a dice expression.*spells\[0\].modes\['cast'\].dice"),
        (with_power(HARM | {"dice": None}), "'harm' needs `dice`"),
        (with_power(HARM | {"only": ["undaed"]}), "did you mean 'undead'"),
        (with_power(HARM | {"element": "lightening"}), "a slip for 'lightning'"),
        (with_power(HARM | {"element": "frie"}), "a slip for 'fire'"),
        (with_power(HARM | {"half": True}), "`half` does nothing without `save`"),
        (with_power(HARM | {"count": "1d4"}), "`count` does nothing"),
        (with_power(HARM | {"lasting": {"kind": "own"}}), "`lasting` does nothing"),
        (with_power(HARM | {"reach": "side"}), "reach a side"),
        (with_power(HARM | {"then": [HARM] * 20}), "limit of 20 powers"),
        (with_power(HARM | {"then": [{"does": "summon", "names": ["orc"]}]}), "can't be done to a creature"),
        (with_power({"dice": "1d6"}), "`dice` does nothing when `does` is 'referee'"),
        (with_power({"does": "heal", "dice": "1d4-3"}), "must come to 0"),
        (with_power({"does": "cure", "names": ["paralyzed"]}), "did you mean 'paralysed'"),
        (with_power({"does": "sense", "names": ["trap"]}), "did you mean 'traps'"),
        (with_power({"does": "summon", "names": ["zombi"]}), "did you mean 'zombie'"),
        (with_power({"does": "provide", "names": ["torch"], "dice": "1d6"}), "plain number"),
        (lasting(traits={"atack": 1}), "'atack'"),
        (lasting(traits={"clings": 1}), "the engine's own"),
        (lasting(traits={"extra_hp": -5}), "can't be -5"),
        (lasting(condition="dead"), "use 'kill'"),
        (lasting(copies="1000d1000"), "must come to 1 to 20"),
        (item("sword_plus_1", base=None), "needs a weapon"),
        (item("sword_plus_1", base="swrod"), "did you mean 'sword'"),
        (item("sword_plus_1", versus={"dragons": 2}), "did you mean 'dragon'"),
        (item("sword_plus_1", id="sword"), "already in use"),
        (item("sword_plus_1", id="magic-item-0001"), "the engine's to give"),
        (item("ring_of_protection", bonus=2), "`bonus` does nothing"),
        (item("potion_of_healing", worn={"kind": "own"}), "`worn` does nothing"),
        (item("spell_scroll_1", spells=None, spell_ids=["slep"]), "did you mean 'sleep'"),
        (fighter(id="fighter"), "already in use"),
        (fighter(prime_requisites=["strength"]), "'strength'"),
        (fighter(traits={"infravison": 60}), "'infravison'"),
        (fighter(senses={"lissen": 2}), "did you mean 'listen'"),
        (fighter(ranks=[{"xp": 0, "thac0": 19, "saves": SAVES, "skills": {"hid": 10}}]), "did you mean 'hide'"),
        (fighter(ranks=[{"xp": 0, "thac0": 19, "saves": SAVES, "spells": [1]}]), "needs `magic`"),
        (fighter(ranks=[{"xp": 0, "thac0": 19, "saves": {"death": 12}}]), "length >= 5"),
        (fighter(ranks=[{"xp": 0, "thac0": 19, "saves": SAVES}] * 2), "rises with each rank"),
        (with_monster(["posion"]), r"a slip for 'poison'.*attacks\[0\].effects"),
        (with_monster(abilities=ability("paralisis")), "a slip for 'paralysis'"),
        (with_monster(abilities=ability("poison", params={"save_modifer": 2})), "a slip for 'save_modifier'"),
        (with_monster(abilities=ability("paralysis", params={"unaffected": ["elff"]})), "a slip for 'elf'"),
        (with_monster(abilities=ability("regeneration", params={"blocked_by": ["accid"]})), "a slip for 'acid'"),
        (with_monster(abilities=ability("breath_weapon", params={"outcome": "deth"})), "a slip for 'death'"),
        (with_monster(abilities=ability("disease", params={"kind": "mumy_rot"})), "a slip for 'mummy_rot'"),
        (with_monster(defenses={"reductions": [{"keys": ["silvre"]}]}), "a slip for 'silver'"),
        (with_monster(categories=["undaed"]), "a slip for 'undead'"),
    ],
)
def test_what_would_do_nothing_is_an_error(document, said):
    with pytest.raises(delvelog.InputError, match=said):
        delvelog.load_adventure(document)


def test_an_author_may_make_up_names():
    delvelog.load_adventure(with_power(HARM | {"element": "sonic"}))
    delvelog.load_adventure(with_monster(["hiccups"], abilities=ability("tells_riddles")))
    delvelog.load_adventure(with_monster(["potion"], abilities=ability("potion", manual=True)))


@pytest.mark.parametrize("tag", ["regeneration", "swallow_whole"])
def test_a_param_that_the_engine_does_not_read_is_left_to_the_referee(tag):
    adventure = delvelog.load_adventure(with_monster(abilities=ability(tag, params={"rate": 3})))
    told = f"{tag}: the engine leaves out rate 3. As the referee says."
    assert World(adventure).catalog.monster_powers["beast"].unsettled == (told,)


def test_a_slip_that_a_log_holds_is_still_left_to_the_referee():
    stored = msgspec.convert(with_monster(["posion"]), Adventure)
    assert World(stored).catalog.monster_powers["beast"].unsettled == ("posion: an effect of its attack",)


def test_a_cache_holds_only_items_that_exist():
    chest = {"id": "chest", "kind": "treasure_cache", "magic_item_ids": ["own"]}
    with pytest.raises(delvelog.InputError, match="no magic item has the id 'own'"):
        delvelog.load_adventure(hall(corridor(areas=[room(0, features=[chest])])))


def test_all_that_can_be_sensed_has_a_rule():
    assert set(SENSED) == {"alignment", *SENSES}
