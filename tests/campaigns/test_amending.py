import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.base.patches import apply_patch, patch_between
from delvelog.replay import verify
from tests.campaigns.games import level_of, module, play, refusal, row
from tests.scenes import EAST, ENTER, A, corridor, hall, hero, room

LEAVES = st.sampled_from([None, True, 1, 0, "a", "a/~b"])
DOCUMENTS = st.recursive(
    LEAVES, lambda parts: st.lists(parts, max_size=5) | st.dictionaries(st.sampled_from(["id", "a/b", "~", ""]), parts)
)


@given(DOCUMENTS, DOCUMENTS)
def test_a_patch_turns_one_document_into_the_other(old, new):
    patched = json.loads(json.dumps({"root": old}))
    apply_patch(patched, patch_between({"root": old}, {"root": new}))
    assert json.dumps(patched["root"], sort_keys=True) == json.dumps(new, sort_keys=True)


def test_an_amendment_keeps_what_has_been_played(session):
    play(session, ENTER, EAST, cmd.TakeTreasure("chest", A), cmd.OpenDoor("east"))
    before, document = session.view(), module("A")
    level_of(document)["areas"][0]["description"] = "Mended."
    level_of(document)["areas"].insert(0, room(2, name="New"))
    document["quests"].append(document["quests"][0] | {"id": "more", "name": "More"})
    receipt = session.amend(document)
    after = session.view()
    assert "Mended." in after.guidance and [each.status for each in after.quests] == ["active", "active"]
    assert (after.surroundings, after.map, after.flags) == (before.surroundings, before.map, before.flags)
    assert "Mended." not in session.view(at=before.seq).guidance
    assert [each.op for each in next(session.log(before.seq)).command.changes] == ["add", "add", "add"]
    assert verify(session).amendments == (receipt.seq,)


@pytest.mark.parametrize(
    "edit", [lambda quest: quest["objectives"].pop(), lambda quest: quest.update(completion="any")]
)
def test_a_quest_that_is_left_with_nothing_to_do_is_completed_and_rewarded(engine, edit):
    document = module("A")
    [quest] = document["quests"]
    quest["objectives"].append({"id": "never", "when": {"pattern": {"pattern_type": "flag_set", "key": "typo"}}})
    quest["rewards"] = [{"command_type": "grant_coins", "character_id": "@first", "coins": {"gp": 7}}]
    session = engine.start("friday", document, [hero()], seed=1)
    play(session, cmd.CompleteObjective("reach", "end"))
    edit(quest)
    assert session.amend(document).accepted
    view = session.view()
    assert (view.quests[0].status, view.party[0].inventory.purse.gp, view.mode) == ("completed", 7, "victory")
    play(session, cmd.Undo(1))
    assert (session.view().quests[0].status, session.view().mode) == ("active", "town")


def test_a_quest_that_the_referee_holds_open_stays_open(session):
    play(session, cmd.CompleteObjective("reach", "end"))
    assert session.amend(module("A", bonus=2)).accepted and session.view().quests[0].status == "active"


def wall_in(document):
    del level_of(document)["edges"]["1,0:west"]


def shrink(document):
    document.update(dungeons=[{"id": "hall", "levels": [corridor(1)]}], triggers=[], quests=[])


def drop_the_sword(document):
    document["magic_items"] = level_of(document)["areas"][0]["features"][0]["magic_item_ids"] = []


def make_it_a_potion(document):
    document["magic_items"] = [row("magic_items", "potion_of_healing", id="fang")]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (wall_in, "no way out"),
        (shrink, "the place where the party stands"),
        (drop_the_sword, "the item fang"),
        (make_it_a_potion, "the item fang"),
        (lambda document: document.update(quests=[]), "the quest reach"),
        (lambda document: document.update(classes=[]), "the class warden"),
        (lambda document: document.update(spells=[]), "the spell spark"),
        (lambda document: document["classes"][0]["ranks"].__delitem__(slice(1, None)), "the class level warden:2"),
    ],
)
def test_one_that_strands_the_party_or_takes_away_what_is_in_play_is_refused(engine, edit, reason):
    warden = hero("magic_user", level=2, spell_book=["spark"]) | {"class_id": "warden"}
    session = engine.start("friday", module("A"), [hero(), warden], seed=1)
    play(session, ENTER, EAST, cmd.TakeTreasure("chest", A), cmd.EquipItem(A, "magic-item-0001"))
    before, document = session.view(), module("A")
    edit(document)
    receipt = session.amend(document)
    assert not receipt.accepted and reason in session.describe(receipt)
    assert session.view() == before


def test_what_is_not_in_play_may_go(session):
    document = module("A") | {"classes": [], "spells": [], "triggers": []}
    drop_the_sword(document)
    assert session.amend(document).accepted
    assert refusal(session.execute(cmd.GrantItem(A, "fang"))) == "session.command.unknown_item"


def test_a_worn_item_works_as_amended_at_once(engine):
    def with_ring(ac):
        return module() | {
            "magic_items": [
                row("magic_items", "ring_of_protection", id="fang", worn={"kind": "ward", "traits": {"ac": ac}})
            ]
        }

    session = engine.start("friday", with_ring(1), [hero()])
    play(session, cmd.GrantItem(A, "fang"), cmd.EquipItem(A, "magic-item-0001"))
    before = session.view().party[0].armour_class
    assert session.amend(with_ring(3)).accepted and session.view().party[0].armour_class == before - 2


def test_changes_may_be_sent_as_a_patch_and_are_validated(session):
    def patch(path, value):
        return {"command_type": "amend_adventure", "changes": [{"op": "replace", "path": path, "value": value}]}

    play(session, patch("/town/name", "Newtown"))
    assert (session.view().adventure.town, session.view().adventures[0].town) == ("Newtown", "Newtown")
    for command in patch("/dungeons/7/id", "x"), patch("/dungeons", []):
        with pytest.raises(delvelog.InputError, match="dungeons"):
            session.execute(command)


def test_mending_a_room_of_the_caves_adds_little(engine, corpus):
    document = json.loads((corpus / "adventures/chaotic-caves.json").read_text("utf-8"))
    session = engine.start("caves", document, [hero()])
    level_of(document["payload"])["areas"][0]["description"] += " A typo is mended."
    assert session.amend(document).accepted
    assert len(msgspec.json.encode(next(session.log(0)))) < 5_000


def test_a_room_is_not_moved_from_around_a_fight(engine):
    orcs = {"monsters": [{"template_id": "orc", "count_fixed": 4}], "stance": "indifferent"}

    def with_den(*cells):
        return hall(corridor(areas=[{"id": "den", "cells": [[x, 0] for x in cells], "encounter": orcs}]))

    session = engine.start("friday", with_den(1, 2), [hero(hp=80)], seed=1)
    play(session, ENTER, EAST)
    assert refusal(session.amend(with_den(2))) == "session.amend.in_play"
    assert session.amend(with_den(1)).accepted


def test_a_sword_that_lies_in_another_adventure_stays_a_sword(session):
    play(session, cmd.GrantItem(A, "fang")), session.begin(hall(name="B"))
    play(session, ENTER, cmd.DropItems(A, ("magic-item-0001",)), cmd.TravelToTown(), cmd.ResumeAdventure("A"))
    make_it_a_potion(document := module("A"))
    assert refusal(session.amend(document)) == "session.amend.in_play"
    assert session.amend(module("A", bonus=2)).accepted


def test_lines_give_an_identified_item_its_amended_name(session):
    sword, document = "magic-item-0001", module("A")
    before = play(session, cmd.GrantItem(A, "fang"), cmd.IdentifyItem(A, sword), cmd.EquipItem(A, sword))
    document["magic_items"][0]["name"] = "Tooth"
    session.amend(document), session.begin(module("B"))
    assert "Tooth" in session.player().describe(play(session, cmd.UnequipItem(A, sword)))
    assert "Fang of A" in session.describe(before)
