"""A referee and two seats, with no JSON."""

import pytest

from delvelog.replay import verify

IVO, DAGNY = "character-0004", "character-0005"


@pytest.mark.parametrize("line", ["Edric e", "Edric go east", "Edric home", "Edric move east", "Edric rest"])
def test_a_line_that_moves_one_member_says_why_not_and_moves_nobody(session, play, line):
    play("enter")
    before = session.seq
    assert "Edric can't do that alone" in play(line)
    assert session.seq == before


def test_a_referee_s_line_may_be_for_all_and_a_gift_is_never_a_grant(session, play):
    assert play("award all 50").count("earns") == play("damage all 1").count("takes 1 damage") == 6
    assert "Snik says: Got cheese?" in play("Snik says Got cheese?")
    assert "rolls 2d6: " in play("roll 2d6 for reaction")
    before = session.seq
    assert "`grant NAME ITEM`" in play("give Edric potion of healing")
    play("grant Edric rope 5 gp", "Ivo give ruby worth 500 gp to Dagny")
    assert session.seq == before


def test_seats_talk_whisper_and_roll(session, prompt):
    referee, ivo, dagny = prompt(session), *(prompt(session.player(each, [each]), each) for each in (IVO, DAGNY))
    assert ivo("say Hail!") == "Ivo says: Hail!\n"
    assert ivo("whisper referee: I pocket it") == "Ivo whispers to the referee: I pocket it\n"
    assert ivo("roll d20").startswith("Ivo rolls d20: ")
    assert "I pocket it" in referee("whisper Dagny: You saw that.")
    assert "use `whisper`" in ivo("say to Dagny psst")
    told = dagny("log")
    assert "Hail!" in told and "You saw that." in told and "pocket" not in told
    assert "saw" not in ivo("log")


def test_a_referee_invents_an_item_a_person_and_a_monster(session, prompt, play):
    assert "Ivo gets Brass key" in play("new item Brass key for Ivo: It is stamped with a bee.")
    assert "stamped with a bee" in play("sheet Ivo")
    assert "Ivo equips" in play("new item Moon blade like sword for Ivo", "Ivo equip moon blade")
    play("new item Old ring like ring of invisibility for Dagny")
    assert [each.template_id for each in session.view().magic_items.values()] == ["old_ring"]
    play("new npc Old Tom: He mends nets.")
    assert "He mends nets." in prompt(session.player())("look")
    assert "Old Tom" in play("spawn Old Tom friendly", "end")
    assert "Gutter king (1)" in play("new monster Gutter king like ogre ac=2: He reeks.", "spawn gutter king")
    assert "like" in play("new monster Thing") and "`like`" in play("new item Wand like nothing")
    assert verify(session).ok


@pytest.mark.parametrize("side", ["north", "east", "south", "west"])
def test_a_new_room_lies_behind_any_blank_wall(session, play, side):
    play("enter")
    if side in [each.direction for each in session.view().surroundings.exits]:
        assert "blank wall" in play(f"new room {side} Shrine")
        return
    start = session.view().location.position
    play(f"new room {side} Lost shrine: A font stands here.")
    assert play(side).count("A font stands here.") == 1
    assert session.player().view().surroundings.area_name == "Lost shrine"
    play("new thing Font: It is dry.", {"north": "s", "east": "w", "south": "n", "west": "e"}[side])
    assert session.view().location.position == start
