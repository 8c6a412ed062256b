"""What an extension's commands, hooks and reactions do, and what becomes of a faulty one."""

import random
from contextlib import suppress

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.extend import Extension, PlayerCommand, PublicEvent, require
from delvelog.replay import verify
from delvelog.testing import Scene
from tests.extending.house import Carouse, Caroused, Mourned, house
from tests.scenes import ENTER, PARTY_FIRST, A, B, hall, hero, meet

SWING = cmd.Declare(A, "attack")


class Act(PlayerCommand, tag="own.act"):
    pass


class Acted(PublicEvent, tag="own.acted"):
    n: int
    line = "It comes to {n:,}."


def scene_with(*extensions, party=None, order=()):
    party = party or [hero(wields=["sword"], gp=100), hero()]
    return Scene(hall(), party, {"extensions": order}, extensions=extensions)


def hooking(point, hook, name="own"):
    own = Extension(name)
    own.hook(point)(hook)
    return own


def ogre_fight(*extensions, order=()):
    scene = scene_with(*extensions, party=[hero(wields=["sword"], hp=50)], order=order).given(ENTER)
    return meet(scene, "ogre", hit_points=[8] * 4)


def test_a_command_rolls_acts_and_tells():
    scene = scene_with(house)
    scene.when(Carouse(A), carousing=[5]).then("exploration.item.lost", "session.xp.awarded", Caroused(A, 50))
    assert (scene.view().party[0].inventory.purse.gp, scene.view().party[0].xp) == (50, 50)
    [refusal] = scene.when(Carouse(A)).then_refused("house.too_poor").rejections
    assert delvelog.describe(refusal) == "It takes 60 gp."
    scene.when(Carouse("nobody")).then_refused("session.command.unknown_member")
    scene.given(ENTER).when(Carouse(A)).then_refused("session.command.wrong_mode")


def test_a_reaction_follows_its_event_in_the_same_entry():
    outcome = scene_with(house).when(cmd.DealDamage(B, 99)).then("combat.death.died", Mourned(B))
    assert len(outcome.steps) == 1


def test_a_reaction_can_save_the_last_member():
    own = Extension("own")
    own.after("combat.death.died")(lambda play, event: play.do(cmd.ClearCondition(event.target_id, "dead")))
    assert scene_with(own, party=[hero()]).given(ENTER, cmd.DealDamage(A, 99)).view().mode == "exploring"


def test_hooks_run_in_the_order_of_the_ruleset_s_list():
    double = hooking("damage", lambda play, about, amount: 2 * amount)
    for order, amount in ((["house", "own"], 8), (["own", "house"], 7)):
        outcome = ogre_fight(house, double, order=order).when(SWING, initiative=PARTY_FIRST, attack=[20], damage=[3])
        assert outcome.of(ev.DamageDealtEvent)[0].amount == amount


def test_each_point_of_a_fight_has_its_hook():
    own, seen = Extension("own"), []
    for point, change in (("attack_bonus", 100), ("initiative", 0), ("save_bonus", 7)):
        own.hook(point)(lambda play, about, value, change=change: seen.append(about) or value + change)
    own.hook("damage")(lambda play, about, amount: 0 if about.defender_id == A else amount)
    scene = ogre_fight(own)
    outcome = scene.when(SWING, initiative=PARTY_FIRST, attack=[2, 20])
    assert [each.target_id for each in outcome.of(ev.DamageDealtEvent)] == ["monster-0001"]
    assert ([each.roller for each in seen[:2]], seen[2].attack, seen[2].melee) == (["party", "monsters"], "Sword", True)
    assert scene.when(cmd.SavingThrow(A, "death"), save=[5]).of(ev.SavePassedEvent)[0].modifier == 7


def test_the_hooks_of_dying_xp_load_and_price():
    own = Extension("own")
    own.hook("dying")(lambda play, about, dies: about.hit_points < -5)
    own.hook("xp")(lambda play, about, amount: 2 * amount)
    own.hook("load")(lambda game, about, coins: coins + game.member(about.character_id).stats.get("burden", 0))
    own.hook("price")(lambda game, about, gp: gp * game.view.flags.get("inflation", 1))
    scene = scene_with(own).given(cmd.AwardXP(A, 10), cmd.DealDamage(B, 13))
    assert (scene.view().party[0].xp, scene.view().party[1].conditions) == (20, ("unconscious",))
    assert scene.given(cmd.SetStat(A, "burden", 2_000)).view().party[0].movement_rate == 0
    scene.given(cmd.SetFlag("inflation", 3), cmd.PurchaseEquipment(A, ("sword",)))
    assert scene.view().party[0].inventory.purse.gp == 70


def acting(body):
    own = Extension("own")

    @own.rule(Act, events=[Acted])
    def act(game, command):
        play = yield
        play.do(cmd.GrantCoins(A, {"gp": 5}))
        body(play)

    return own


def swallow(play):
    with suppress(Exception):
        play.do(cmd.TakeItem(A, "rope"))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda play: play.do(cmd.TakeItem(A, "rope")), "exploration.item.not_carried"),
        (swallow, "exploration.item.not_carried"),
        (lambda play: require(False, "own.no", "No."), "own.no"),
    ],
)
def test_a_late_refusal_is_that_of_the_whole_command(body, code):
    scene_with(acting(body)).when(Act()).then_refused(code)


def for_ever(play):
    while True:
        play.do(cmd.RecordNote("again"))


FAULTS = {
    "ZeroDivisionError": lambda play: 1 / 0,
    "it loops": for_ever,
    "nest them": lambda play: play.do(Act()),
    "this extension's are like": lambda play: play.emit(ev.GameOverEvent()),
    "Expected `int`": lambda play: play.emit(Acted("many")),
    "entry of its own": lambda play: play.do(cmd.Undo()),
    "no `command_type`": lambda play: play.do({"command_type": "fly"}),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_names_the_extension_and_stores_nothing(words):
    with delvelog.open("memory://", extensions=[acting(FAULTS[words])]) as engine:
        session = engine.start("faulty", hall(), [hero()], ruleset={"extensions": ["own"]})
        before = session.view()
        with pytest.raises(delvelog.ExtensionError, match=f"the extension 'own' failed in act: .*{words}"):
            session.execute(Act())
        assert session.view() == before and session.execute(ENTER).seq == 1


def test_a_faulty_hook_or_reaction_is_an_error():
    echo = Extension("own")
    echo.after("session.xp.awarded")(lambda play, event: play.do(cmd.AwardXP(A, 0)))
    for own, words in (
        (echo, "it loops"),
        (hooking("xp", lambda play, about, amount: None), "returned None"),
        (hooking("xp", lambda play, about, amount: amount / 2), "a whole number"),
        (hooking("xp", lambda play, about, amount: play.do(cmd.RemoveMember(A)) and amount), "who is present"),
    ):
        scene = scene_with(own)
        before = scene.view()
        with pytest.raises(delvelog.ExtensionError, match=words):
            scene.when(cmd.AwardXP(A, 10))
        assert scene.view() == before


def test_verify_finds_an_extension_that_rolls_its_own_dice():
    own = acting(lambda play: play.emit(Acted(random.SystemRandom().randrange(10**12))))
    with delvelog.open("memory://", extensions=[own]) as engine:
        session = engine.start("loaded", hall(), [hero()], ruleset={"extensions": ["own"]})
        session.execute(Act())
        assert [(each.seq, each.kind) for each in verify(session).differences] == [(1, "events")]


def test_a_tag_or_a_name_that_is_taken_is_refused():
    class Twin(PlayerCommand, tag="own.act"):
        pass

    class Peeping(PublicEvent, tag="own.peeped"):
        n: int
        line = "{n.__class__}"

    own = acting(print)
    for words, mistake in {
        "is taken: it has a rule": lambda: own.rule(Twin),
        "this extension's are like": lambda: own.rule(cmd.MoveParty),
        "is taken: the engine's": lambda: Extension("combat"),
        "two extensions": lambda: delvelog.open("memory://", extensions=[own, Extension("own")]),
        "only its fields": lambda: own.hook("xp", events=[Peeping]),
        "no hook": lambda: own.hook("luck"),
        "did you mean": lambda: own.after("combat.death.dyed"),
        "has no `yield`": lambda: Extension("own").rule(Act)(print),
        "`modes`": lambda: Extension("own").rule(Act, modes="town"),
    }.items():
        with pytest.raises(delvelog.InputError, match=f"(?i){words}"):
            mistake()
