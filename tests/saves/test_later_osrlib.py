"""What osrlib has added since 2.0, and documents from releases that are yet to come."""

import json
import os
from pathlib import Path

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.world import World
from delvelog.domain.commands import parse_command
from delvelog.domain.rules.arithmetic import modifier
from delvelog.replay import verify
from delvelog.testing import Scene
from tests.homebrew.test_loading import with_monster
from tests.homebrew.test_osrlib_rows import HERMIT, honey
from tests.scenes import CALM, EAST, WEST, A, B, corridor, exploring, hall, hero, room


def stamped(kind, payload, version="2.11.0", schema=4):
    return {"kind": kind, "schema_version": schema, "engine_version": version, "payload": payload}


def save_of(adventure, member, **more):
    town = {"location": {"kind": "town"}}
    party = {"members": [member | {"id": A}]}
    return {"party": party, "adventure": adventure, "mode": "town", "clock_rounds": 0, "dungeon_state": town} | more


@pytest.mark.parametrize("version", ["2.11.1", "2.12.0", "10.0.0rc1"])
def test_an_unknown_field_of_a_later_osrlib_is_named_and_left_out(version):
    document = stamped("adventure", hall(corridor(areas=[room(0, smell="damp"), room(1, smell="dry")])), version)
    with pytest.warns(UserWarning, match=r"left out: \$.payload.dungeons\[0\].levels\[0\].areas\[0\].smell$"):
        assert delvelog.load_adventure(document) == delvelog.load_adventure(hall(corridor(areas=[room(0), room(1)])))
    with pytest.warns(UserWarning, match="nickname"):
        assert delvelog.load_party(stamped("party", {"characters": [hero(nickname="Al")]}, version))


@pytest.mark.parametrize("version", ["2.0.0", "2.9.0", "2.11.0", None, "soon"])
def test_elsewhere_an_unknown_field_is_an_error(version):
    with pytest.raises(delvelog.InputError, match="unknown field `smell`"):
        delvelog.load_adventure(stamped("adventure", hall(smell="damp"), version))


def test_a_later_save_names_what_it_leaves():
    save = save_of(hall(smell="damp"), hero(nickname="Al"), ruleset={"weather": True}, exploration={"mood": 1})
    with delvelog.open("memory://") as engine:
        left = " ".join(engine.import_save(stamped("save", save, "2.12.0"), "later").left)
        assert all(f"'{name}'" in left for name in ("smell", "nickname", "weather", "mood"))
        with pytest.raises(delvelog.InputError, match="unknown field"):
            engine.import_save(stamped("save", save), "known")


def test_a_later_save_names_only_what_is_new(corpus):
    paths = [*corpus.glob("saves/*.json"), *corpus.glob("later/*.json")]
    assert paths
    for path in paths:
        with delvelog.open("memory://") as engine:
            save = json.loads(path.read_bytes())
            usual = engine.import_save(save, "known").left
            save["payload"]["exploration"]["mood"] = 1
            later = engine.import_save(save | {"engine_version": "2.12.0"}, "later").left
        assert set(later) - set(usual) == {"left out the field 'mood', which this release does not read"}


def test_a_save_brings_its_classes_spells_and_hoards():
    member = hero(memorized_spells=[{"spell_id": "honey"}]) | {"class_id": "hermit", "custom_class": HERMIT}
    save = save_of(hall(corridor(areas=[room(1)]), spells=[honey()]), member)
    save["dungeon_state"] |= {"explored": {"hall:1": [[0, 0], [1, 0]]}, "generated_lair_hoards": ["hall:1:room-1"]}
    with delvelog.open("memory://") as engine:
        session = engine.import_save(stamped("save", save), "s").session
        assert ev.AreaNotedEvent("room-1", "hoarded") in list(session.log())[1].events
        assert session.execute(cmd.CastSpell(A, "honey", "dab", targets=(A,))).accepted
        assert verify(session).ok


def test_a_save_of_osrlib_2_8_plays_on():
    if not (corpus := os.environ.get("DELVELOG_CORPUS")):
        pytest.skip("needs DELVELOG_CORPUS")
    path = Path(corpus, "later", "save-2.8.0.json")
    saved = json.loads(path.read_bytes())["payload"]
    with delvelog.open("memory://") as engine:
        session = engine.import_save(path, "s").session
        members = [(each["name"], each["current_hp"]) for each in saved["party"]["members"]]
        assert [(each.name, each.current_hp) for each in session.view().party] == members
        assert session.execute(session.player().options()[0].command).accepted
        assert verify(session).ok


def test_a_party_of_schema_1_loads():
    assert delvelog.load_party(stamped("party", {"characters": [hero()]}, "0.1.0", 1)) == delvelog.load_party([hero()])


def test_a_monster_has_its_display_name_wits_and_routines():
    trample = {"use": "situational", "attacks": [{"name": "trample", "damage": "4d8"}]}
    attacks = [{"use": "primary", "attacks": [{"name": "tusk", "damage": "1d6"}]}, trample]
    names = {"display_name": "grey bulk", "display_name_plural": "grey bulks", "family_id": "elephant"}
    catalog = World(delvelog.load_adventure(with_monster(attacks=attacks, intelligent=True, **names))).catalog
    beast = catalog.monsters["beast"]
    assert (beast.name, beast.tags, len(beast.routines)) == ("Grey bulk", ("elephant", "intelligent"), 1)
    assert "trample" in catalog.monster_powers["beast"].unsettled[0]
    dull = with_monster(intelligent=False, treasure={"letters": ["A"]})
    assert World(delvelog.load_adventure(dull)).catalog.monsters["beast"].tags == ()


def test_an_item_has_its_display_name_and_a_feature_its_notes():
    vial = {"item_type": "gear", "id": "ink", "name": "Ink (vial)", "cost_gp": 1}
    gem = {"kind": "gem", "name": "Eye", "phrase": "the Eye", "value_gp": 5}
    box = {"id": "box", "kind": "treasure_cache", "referee_notes": "It ticks.", "item_ids": ["ink"], "valuables": [gem]}
    named = vial | {"display_name": "vial of ink", "display_name_plural": "vials of ink"}
    scene = exploring(corridor(areas=[room(0, features=[box])]), items=[named])
    assert "It ticks." in scene.view().guidance
    assert "ticks" not in repr(scene.player_view())
    assert scene.given(cmd.TakeTreasure("box")).view().party[0].inventory.items[0].name == "Vial of ink"


def test_the_house_rules_of_creation():
    def rolled(**rules):
        return [delvelog.create_character("A", "fighter", seed=seed, ruleset=rules) for seed in range(5)]

    assert rolled(ability_score_method="4d6_drop_lowest") == rolled(roll_4d6_drop_lowest=True) != rolled()
    assert rolled(ability_score_method="3d6") == rolled()
    for most, usual in zip(rolled(max_hp_at_first_level=True), rolled(), strict=True):
        assert (most.max_hp, most.inventory) == (8 + modifier(usual.scores["con"]), usual.inventory)


def test_commands_in_osrlibs_spelling():
    taken = {"command_type": "remove_item", "source": None, "character_id": A, "item_id": "torch", "quantity": 2}
    assert parse_command(taken) == cmd.TakeItem(A, "torch", 2)
    band = {"command_type": "spawn_npc_party", "party_kind": "basic", "count_fixed": 4, "distance_feet": 30}
    assert exploring().given(band, **CALM).view().encounter.groups[0].count == 4
    with pytest.raises(delvelog.InputError, match="count_fixed"):
        parse_command(band | {"count_dice": "1d4"})


@pytest.mark.parametrize(("hidden", "comes"), [(False, True), (True, False)])
def test_only_a_hidden_rest_is_safer(hidden, comes):
    scene = exploring(corridor(wandering={"chance_in_six": 2, "interval_turns": 1}))
    scene.when(cmd.Rest("turn", hidden), wandering=[2]).then()
    assert (scene.view().mode != "exploring") == comes


def test_a_leaver_hands_everything_over():
    scene = Scene(hall(), [hero(), hero(gp=7, wields=["sword"])])
    scene.when(cmd.RemoveMember(B, give_to=B)).then_refused("exploration.give.same_member")
    [heir] = scene.given(cmd.RemoveMember(B, give_to=A)).view().party
    assert (heir.inventory.purse.gp, heir.inventory.items[0].item_id) == (7, "sword")


@pytest.mark.parametrize("resolved", [False, True])
def test_monsters_leave_their_room_only_if_it_is_resolved(resolved):
    orcs = {"monsters": [{"template_id": "orc", "count_fixed": 1}], "stance": "indifferent"}
    scene = exploring(corridor(areas=[room(1, encounter=orcs)])).given(EAST, **CALM)
    ended = scene.when(cmd.EndEncounter(outcome="parley", resolve_area=resolved)).then()
    assert not ended.of(ev.MonsterDefeatedEvent)
    assert bool(scene.given(WEST).given(EAST, **CALM).view().surroundings.calm_monsters) != resolved


@pytest.mark.parametrize("item_id", ["torch", "potion_of_healing"])
def test_a_trigger_takes_a_toll_from_whoever_has_it(item_id):
    tolls = [
        {"command_type": "remove_item", "character_id": "@carrier", "item_id": item_id},
        {"command_type": "remove_coins", "character_id": "@party", "coins": {"gp": 2}},
    ]
    trigger = {"id": "toll", "when": {"pattern_type": "flag_set", "key": "go"}, "consequences": tolls}
    scene = Scene(hall(triggers=[trigger]), [hero(gp=5), hero(gp=2)])
    party = scene.given(cmd.GrantItem(B, item_id), cmd.SetFlag("go", True)).view().party
    assert [(each.inventory.purse.gp, each.inventory.items) for each in party] == [(3, ()), (0, ())]
