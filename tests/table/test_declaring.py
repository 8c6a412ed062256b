import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild, verify
from tests.scenes import ENTER, PARTY_FIRST, A, B, attack, fight, fighting, hall, hero, hold

PAIR = [hero(name="Hild", hp=90, wields=["sword"]), hero(name="Osric", hp=90, wields=["mace"])]


def battle(party=PAIR, *first, adventure=None, monster="hill_giant"):
    session = delvelog.open("memory://").start("s", adventure or hall(), party, seed=1)
    spawn = cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=5)
    assert all(session.execute(command).accepted for command in (*first, ENTER, spawn))
    session.execute(cmd.EngageBattle())
    assert session.view().mode == "battle"
    return session


def codes(receipt):
    return [each.code for each in receipt.rejections or receipt.events]


def test_declare_has_every_field_of_a_declaration():
    assert set(cmd.Declare.__struct_fields__) == {*cmd.BattleDeclaration.__struct_fields__, "round", "source"}


def test_the_round_follows_the_last_declarer_and_is_the_one_that_could_have_been_sent_by_hand(tmp_path):
    session, twin = battle(), battle()
    ann, bo = session.player("ann", [A]), session.player("bo", [B])
    assert codes(bo.execute(cmd.Declare(B, "attack"))) == ["battle.declaration.made"]
    assert ann.view().encounter.declared == (attack(B, "mace"),)
    receipt = ann.execute(cmd.Declare(A, "attack"))
    first, second, round_ = list(session.log())[-3:]
    assert (first.actor, second.actor, round_.cause, round_.seq) == ("bo", "ann", second.seq, receipt.last_seq)
    assert round_.events == twin.execute(fight(attack(A), attack(B, "mace"))).events
    assert ann.view().encounter.declared == ()
    session.export(tmp_path / "log.jsonl")
    assert verify(tmp_path / "log.jsonl").ok
    assert rebuild(tmp_path / "log.jsonl").view() == session.view()


def test_a_later_declaration_replaces_the_earlier_and_one_can_be_taken_back():
    session = battle()
    session.execute(cmd.Declare(A, "attack"))
    session.execute(cmd.Declare(A, "attack", unarmed=True))
    assert session.view().encounter.declared == (cmd.BattleDeclaration(A, "attack", "group-0001", unarmed=True),)
    assert session.execute(cmd.RetractDeclaration(A)).accepted
    assert session.view().encounter.declared == ()
    assert codes(session.execute(cmd.RetractDeclaration(A))) == ["battle.declaration.none_pending"]


def test_a_declaration_is_checked_at_once():
    refused = battle().execute(cmd.Declare(A, "attack", weapon_id="dagger"))
    assert refused.rejections[0].params == {"character": A, "item": "dagger"}


def test_of_two_weapons_an_attack_takes_the_one_that_reaches():
    scene = fighting(party=[hero(wields=["sword", "sling"]), hero()], distance=30)
    scene.when(cmd.Declare(A, "attack")).then("battle.declaration.made")
    assert scene.view().encounter.declared == (attack(A, "sling"),)


def test_a_hostile_spell_falls_on_the_only_group_and_a_cure_does_not():
    mage = hero("magic_user", spell_book=["sleep"], memorized_spells=[{"spell_id": "sleep"}])
    cleric = hero("cleric", level=2, memorized_spells=[{"spell_id": "cure_light_wounds"}])
    scene = fighting(party=[mage, cleric, hero()], lit=True)
    scene.given(cmd.Declare(A, "cast", spell_id="sleep", spell_mode="hd_budget"))
    assert scene.view().encounter.declared[0].target_group_id == "group-0001"
    cure = cmd.Declare(B, "cast", spell_id="cure_light_wounds", spell_mode="heal")
    assert scene.given(cure).view().encounter.declared[1].target_group_id is None


def test_a_round_sent_by_hand_uses_the_pending_declarations_and_can_have_the_rest_hold():
    session, twin = battle(), battle()
    session.execute(cmd.Declare(A, "attack"))
    assert codes(session.execute(fight())) == ["battle.declaration.roster_mismatch"]
    hold_rest = cmd.ResolveBattleRound(hold_rest=True)
    assert codes(session.player("ann", [A]).execute(hold_rest)) == ["session.command.not_permitted"]
    assert session.player("bo", [B]).execute(hold_rest).accepted
    assert list(session.log())[-1].events == twin.execute(fight(attack(A), hold(B))).events
    session.execute(cmd.Declare(B, "attack"))
    assert session.execute(fight(hold(A))).events == twin.execute(fight(hold(A), attack(B, "mace"))).events


def test_a_round_that_would_be_refused_waits_and_everyone_is_told_why():
    session = battle()
    session.execute(cmd.Declare(A, "move", move="retreat"))
    receipt = session.player().execute(cmd.Declare(B, "attack"))
    assert codes(receipt) == ["battle.declaration.made", "battle.round.stalled"]
    assert receipt.events[1].rejections[0].code == "battle.declaration.formation_split"
    assert len(session.view().encounter.declared) == 2
    assert "battle.round.started" in codes(session.execute(cmd.Declare(A, "hold")))
    assert verify(session).ok


@pytest.mark.parametrize(("item", "lost"), [("wand_of_cold", True), ("potion_of_healing", False)])
def test_an_unidentified_item_is_declared_unchecked_and_may_cost_the_action(item, lost):
    session = battle(PAIR, cmd.GrantItem(A, item))
    (item_id,) = session.view().magic_items
    seat = session.player()
    assert codes(seat.execute(cmd.Declare(B, "use_item", item_id=item_id))) == ["battle.declaration.item_unusable"]
    assert codes(seat.execute(cmd.Declare(A, "use_item", item_id=item_id))) == ["battle.declaration.made"]
    told = codes(seat.execute(cmd.Declare(B, "hold")))
    assert "battle.round.started" in told
    assert ("battle.action.lost" in told) == lost
    assert verify(session).ok


def test_the_declaration_of_one_who_falls_does_not_count():
    session = battle()
    session.execute(cmd.Declare(A, "attack"))
    session.execute(cmd.SetCondition(A, "asleep"))
    assert session.view().encounter.declared == ()
    assert "battle.round.started" in codes(session.execute(cmd.Declare(B, "hold")))


def test_the_rounds_triggers_cascade():
    trigger = {
        "id": "slain",
        "when": {"pattern_type": "monster_defeated", "template_id": "orc"},
        "narrative": {"journal": "The orc is dead."},
    }
    scene = fighting(hit_points=[1], triggers=[trigger])
    scene.when(cmd.Declare(A, "attack"), initiative=PARTY_FIRST, attack=[20])
    assert [line.text for line in scene.view().journal] == ["The orc is dead."]


def test_battle_options():
    session = battle()
    assert [option.label for option in session.player("ann", [A]).options()] == [
        "Hild: put away Sword",
        "Hild: attack Hill Giant with Sword",
        "Hild: attack Hill Giant with Sword, and withdraw",
        "Hild: attack Hill Giant unarmed",
        "Hild: hold",
        "Hild: withdraw, fighting",
        "Hild: retreat",
    ]
    assert session.options(command_type="resolve_battle_round")[0].command == cmd.ResolveBattleRound(
        hold_rest=True, round=1
    )


def test_a_declared_attack_uses_a_magic_weapon_before_an_ordinary_one():
    session = battle(PAIR, cmd.GrantItem(A, "sword_plus_1"), cmd.EquipItem(A, "magic-item-0001"))
    assert session.execute(cmd.Declare(A, "attack")).events[0].declaration.weapon_id == "magic-item-0001"


def test_a_declaration_that_the_view_leaves_out_is_not_offered_back():
    session = battle()
    session.execute(cmd.Declare(A, "attack")), session.execute(cmd.SetCondition(A, "paralysed"))
    assert (session.view().encounter.declared, session.options(command_type="retract_declaration")) == ((), ())
