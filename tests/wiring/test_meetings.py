"""What an author may say of a room's monsters, what triggers hear of a meeting, and companions."""

from functools import partial

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.menu import overview
from delvelog.projections.text.recap import recap
from delvelog.replay.history import reading_of
from tests.scenes import EAST, ENTER, WEST, A, corridor, exploring, hall, hero, room
from tests.wiring.parts import HALL, counting, do, flagged, need, trigger, when

COOKS = {"monsters": [{"template_id": "goblin", "count_fixed": 2, "hit_points": [3, 40]}], "stance": "friendly"}
COOKS |= {"aware": True, "party_aware": True, "hoard": False}
END = cmd.EndEncounter()
PEDLAR = {"id": "pedlar", "name": "Ysolt", "class_id": "thief", "xp_share_pct": 0, "hit_points": 4}
JOIN, LEAVE = cmd.JoinParty("pedlar"), cmd.LeaveParty("pedlar")


def kitchen(features=(), more=None, **encounter):
    return exploring(corridor(areas=[room(1, encounter=COOKS | encounter, features=list(features))]), **more or {})


def test_monsters_are_as_their_author_states():
    scene = kitchen(stance_fixed=True, distance_feet=20, read_aloud="They stir a pot.")
    met = scene.when(EAST).then(ev.NarratedEvent("They stir a pot."))
    assert not met.of(ev.SurpriseRolledEvent) and not scene.when(cmd.Parley(A)).of(ev.ReactionRolledEvent)
    view = scene.view()
    assert ([each.max_hp for each in view.monsters], view.encounter.groups[0].distance_feet) == ([3, 40], 20)


def test_triggers_hear_of_each_moment_of_a_meeting():
    triggers = counting(
        met=when("encounter_started", template_id="goblin"),
        orcs=when("encounter_started", template_id="orc"),
        opened=when("stance_changed", stance="friendly", cause="opened"),
        talked=when("parley_answered", stance="friendly"),
        terms=when("encounter_ended", template_id="goblin", outcome="parley"),
        won=when("encounter_ended", outcome="victory"),
    )
    scene = kitchen(more={"triggers": triggers}, stance_fixed=True)
    scene.given(EAST, cmd.Parley(A), cmd.Parley(A), cmd.EndEncounter(outcome="parley"))
    assert scene.view().flags == {"met": 1, "opened": 1, "talked": 2, "terms": 1}


def test_monsters_are_at_home_only_while_their_condition_holds():
    scene = kitchen(requires=flagged("home"))
    assert scene.given(EAST, WEST).view().encounter is None
    assert scene.given(cmd.SetFlag("home", True), EAST).view().encounter


def test_a_cache_may_be_unguarded_and_monsters_sent_away_leave_the_rest():
    caches = [
        {"id": name, "kind": "treasure_cache", "coins": {"gp": 1}, "guarded": name == "chest"}
        for name in ("chest", "gift")
    ]
    scene = kitchen(caches).given(EAST)
    resolve = cmd.ResolveArea("hall", 1, "room-1")
    scene.when(resolve).then_refused("session.area.encounter_open")
    scene.given(END, cmd.TakeTreasure("gift")).when(cmd.TakeTreasure("chest")).then_refused(
        "exploration.feature.guarded"
    )
    assert scene.given(resolve, cmd.TakeTreasure("chest"), WEST, EAST).view().encounter is None


def test_a_feature_may_be_used_among_calm_monsters_only():
    calm = need("keyed_group", area_id="room-1", state="calm", **HALL)
    scene = kitchen([{"id": "pot", "kind": "custom", "use": {"label": "Eat", "requires": {"condition": calm}}}])
    before = scene.given(EAST).view().clock_rounds
    assert scene.given(cmd.Interact(A, "pot")).view().clock_rounds == before + 1
    scene.given(cmd.SetStance(stance="uncertain")).when(cmd.Interact(A, "pot")).then_refused(
        "exploration.feature.not_calm"
    )


@pytest.mark.parametrize(
    ("first", "score"),
    [((), 8), ((cmd.DealDamage("monster-0001", 99),), 6), ((cmd.SetGroupMorale("group-0002", 11),), 11)],
)
def test_a_line_has_its_leaders_morale_while_the_leader_stands(first, score):
    lines = [{"template_id": "ogre", "count_fixed": 1}, {"template_id": "orc", "count_fixed": 3, "leader_line": 0}]
    checked = kitchen(monsters=lines).given(EAST, *first).when(cmd.CheckMorale("group-0002"))
    assert checked.of(ev.MoraleCheckedEvent)[0].score == score


def test_a_roc_is_fearless_in_its_lair():
    scene = kitchen(monsters=[{"template_id": "small_roc", "count_fixed": 1}], in_lair=True).given(EAST)
    assert scene.when(cmd.CheckMorale()).of(ev.MoraleCheckedEvent)[0].score == 12


def test_a_companion_joins_once_takes_its_share_and_leaves_the_treasure():
    triggers = counting(
        came=when("member_joined", kind="companion"), went=when("member_left", character_ref="pedlar", reason="left")
    )
    scene = exploring(characters=[PEDLAR], triggers=triggers).given(JOIN)
    scene.given(cmd.AwardXP("character-0002", 100), cmd.GrantCoins("character-0002", cmd.Coins(gp=7)))
    ysolt = scene.view().party[1]
    assert (ysolt.name, ysolt.max_hp, ysolt.xp, ysolt.inventory.worn_armour.item_id) == ("Ysolt", 4, 0, "leather")
    view = scene.given(LEAVE).view()
    assert (view.flags, [each.inventory.purse.gp for each in view.party]) == ({"came": 1, "went": 1}, [7])
    scene.when(JOIN).then_refused("party.join.already_joined")


def test_joining_and_going_home_wait_for_the_end_of_an_encounter():
    home = cmd.PlaceParty(cmd.Location("town"), ends_expedition=True)
    scene = kitchen(more={"characters": [PEDLAR]}).given(EAST, do("hold_until_encounter_ends", command=JOIN), home)
    assert (len(scene.view().party), scene.view().mode) == (1, "encounter")
    assert (len(scene.given(END).view().party), scene.view().mode) == (2, "town")


def test_an_escort_fails_when_its_charge_dies():
    quest = {"id": "q", "name": "Q", "objectives": [{"id": "home", "when": {"pattern": when("town_entered")}}]}
    quest["failure"] = {"pattern": when("member_died", character_ref="pedlar")}
    blow = trigger(when("flag_set", key="rocks"), do("damage_member", character_id="pedlar", amount=9))
    scene = exploring(characters=[PEDLAR], quests=[quest], triggers=[blow]).given(JOIN, cmd.SetFlag("rocks", 1))
    assert scene.view().quests[0].status == "failed"


@pytest.mark.parametrize(
    ("class_id", "telling"), [("thief", "skill"), ("elf", "cast_spell"), ("cleric", "turn_undead")]
)
def test_a_seat_is_offered_nothing_that_a_disguised_companion_alone_could_do(class_id, telling):
    def offered(**guise):
        spy = PEDLAR | {"class_id": class_id, "level": 3, "hit_points": 90} | guise
        with delvelog.open("memory://") as engine:
            session = engine.start("s", hall(corridor(light="daylight"), characters=[spy]), [hero(hp=90)], seed=1)
            seat, seen = session.player(), []
            for command in (
                JOIN,
                ENTER,
                do("spawn_monsters", template_id="zombie", count_fixed=1, distance_feet=30, stance="uncertain"),
                cmd.EngageBattle(),
            ):
                assert session.execute(command).accepted
                seen += [seat.options(), list(overview(seat.menu))]
            return msgspec.json.encode(seen).decode(), seat.view().party[1].race

    assert telling in offered()[0]
    options, race = offered(appears_as="fighter")
    assert telling not in options and race == "human"


def test_players_are_shown_a_companions_disguise():
    with delvelog.open("memory://") as engine:
        session = engine.start("s", hall(characters=[PEDLAR | {"appears_as": "fighter"}]), [hero()])
        session.execute(JOIN)
        seat = session.player()
        assert (session.view().party[1].class_id, seat.view().party[1].class_id) == ("thief", "fighter")
        story = list(recap(partial(reading_of(session).walk, for_players=True)))
        seen = msgspec.json.encode([seat.view(), list(seat.log()), seat.project("party"), story]).lower()
        assert b"thief" not in seen and b"pedlar" not in seen
