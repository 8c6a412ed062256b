"""What players can do in town, among calm monsters and on the run, as in osrlib 4.3."""

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.testing import Scene
from tests.scenes import (
    CALM,
    EAST,
    ENTER,
    GLOW,
    WEST,
    A,
    B,
    corridor,
    exploring,
    fight,
    fighting,
    hall,
    hero,
    hold,
    room,
)

ORCS = {"monsters": [{"template_id": "orc", "count_fixed": 2}]}


def first(scene):
    return scene.view().party[0]


def test_coins_are_changed_at_their_worth():
    scene = Scene(hall(), [hero(gp=12)]).given(cmd.ExchangeCoins(A, cmd.Coins(gp=11)))
    assert first(scene).inventory.purse == cmd.Coins(pp=2, gp=2)
    scene.when(cmd.ExchangeCoins(A, cmd.Coins(gp=2), "pp")).then_refused("town.exchange.inexact")
    scene.when(cmd.ExchangeCoins(A, cmd.Coins(gp=3))).then_refused("exploration.item.not_carried")


@pytest.mark.parametrize(
    ("service", "command"),
    [
        ("outfitter", cmd.PurchaseEquipment(A, ("torch",))),
        ("temple", cmd.PurchaseHealing(A, "cure_light_wounds")),
        ("money_changer", cmd.ExchangeCoins(A, cmd.Coins(gp=5))),
        ("hiring_hall", cmd.SeekRetainers()),
        ("treasure_buyer", cmd.SellTreasure(("valuable-0001",))),
    ],
)
def test_a_town_has_only_the_services_that_it_offers(service, command):
    def town(kind):
        adventure = hall()
        adventure["town"]["offered_services"] = [{"kind": kind}]
        scene = Scene(adventure, [hero(gp=500, current_hp=1)])
        return scene.given(cmd.GrantValuable(character_id=A, name="ruby", value_gp=5))

    town(service).when(command).then()
    town("temple" if service != "temple" else "outfitter").when(command).then_refused("town.service.not_offered")


def test_the_party_can_stand_narrower_than_the_room():
    scene = exploring(party=[hero(), hero()])
    scene.when(cmd.SetPartyColumns(3)).then_refused("exploration.party.bad_columns")
    scene.given(cmd.SetPartyColumns(1), cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=9), **CALM)
    assert scene.view().encounter.front_rank == (A,)


def test_calm_monsters_are_met_again_only_when_the_party_goes_up_to_them():
    scene = exploring(corridor(areas=[room(1, encounter=ORCS | {"stance": "friendly"})]))
    scene.when(cmd.Approach()).then_refused("encounter.approach.no_calm_group")
    scene.given(EAST, {"command_type": "part_ways"}, WEST, EAST, **CALM)
    assert scene.player_view().surroundings.calm_monsters
    assert scene.given(cmd.Approach()).view().encounter.stance == "friendly"


def test_things_and_a_burning_torch_are_taken_from_the_helpless_alone():
    scene = exploring(party=[hero(), hero(gp=5, packs=["torch", "tinder_box"])])
    scene.given(cmd.LightSource(B, "torch", until_lit=True), tinder=[6, 6, 1])
    take = cmd.TakeItems(A, B, ("torch",), cmd.Coins(gp=5))
    scene.when(take).then_refused("exploration.take.source_able")
    taker, owner = scene.given(cmd.SetCondition(B, "paralysed"), take).view().party
    assert (bool(taker.light_until), owner.light_until, taker.inventory.purse.gp) == (True, None, 5)


def test_a_magical_sleeper_can_be_woken_in_battle():
    mage = hero("magic_user", spell_book=["sleep"], memorized_spells=[{"spell_id": "sleep"}], effects=[GLOW])
    scene = fighting(party=[mage, hero()], distance=200)
    scene.when(fight(cmd.BattleDeclaration(A, "wake", targets=(B,)), hold(B))).then_refused(
        "exploration.wake.not_asleep"
    )
    scene.given(
        fight(cmd.BattleDeclaration(A, "cast", spell_id="sleep", spell_mode="hd_budget", targets=(B,)), hold(B))
    )
    assert scene.view().party[1].conditions == ("asleep",)
    assert not scene.given(fight(cmd.BattleDeclaration(A, "wake", targets=(B,)))).view().party[1].conditions


def test_readying_a_bow_puts_the_shield_away_and_may_take_the_round():
    def armed(**ruleset):
        archer = hero(hp=99, packs=["long_bow", "rope"])
        archer["inventory"]["shield"] = {"template": "shield"}
        return fighting(party=[archer], ruleset=ruleset)

    armed().when(cmd.ReadyItem(A, "rope")).then_refused("items.ready.not_weapon_or_shield")
    assert first(armed().given(cmd.ReadyItem(A, "long_bow"))).inventory.shield is None
    scene = armed(readying_takes_action=True)
    scene.when(cmd.ReadyItem(A, "long_bow")).then_refused("items.ready.takes_action")
    assert first(scene.given(fight(cmd.BattleDeclaration(A, "ready_item", item_id="long_bow")))).inventory.wielded


def chased(monster="orc", feet=200):
    mage = hero("magic_user", packs=["iron_spikes"], spell_book=["hold_portal"], effects=[GLOW], hp=99)
    mage["memorized_spells"] = [{"spell_id": "hold_portal"}]
    scene = exploring(corridor(doors={1: {}}), [mage]).given(cmd.OpenDoor("east"), EAST)
    spawn = cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=feet, stance="hostile")
    return scene.given(spawn, surprise=[6, 6])


SPIKE = cmd.Evade(through="west", spike=True)
HOLD = cmd.Evade(through="west", door_spell="hold_portal", caster_id=A)


@pytest.mark.parametrize("flight", [SPIKE, HOLD])
def test_a_door_that_is_made_fast_ends_a_chase(flight):
    view = chased().given(flight).view()
    assert (view.mode, view.location.position) == ("exploring", (0, 0))
    assert [each.open for each in view.surroundings.exits] == [False]


def test_making_a_door_fast_takes_a_round_and_a_troll_breaks_a_novices_hold():
    caught = chased(feet=100).when(SPIKE)
    assert (len(caught.of(ev.CaughtEvent)), caught.of(ev.DoorWedgedEvent)) == (1, [])
    assert chased("troll").given(HOLD).view().encounter.pursued
    chased().when(cmd.Evade(through="east")).then_refused("exploration.door.no_door")


def test_one_wait_can_see_a_chase_out():
    assert chased().given(cmd.Evade(), cmd.Wait(until_pursuit_ends=True)).view().mode == "exploring"


def test_a_long_rest_goes_a_day_at_a_time():
    outcome = Scene(hall(), [hero(hp=50, current_hp=1)]).when(cmd.Rest("day", days=3))
    assert len(outcome.of(ev.RestedEvent)) == 3


@pytest.mark.parametrize("stays", [False, True])
def test_a_forced_door_may_stay_unstuck(stays):
    scene = exploring(corridor(doors={1: {"stuck": True}}), ruleset={"forced_doors_stay_unstuck": stays})
    scene.given(cmd.ForceDoor("east", A), cmd.CloseDoor("east"), doors=[1])
    assert bool(scene.when(cmd.OpenDoor("east")).events) == stays


def test_a_trip_that_is_left_open_is_ended_before_the_adventure_is_left():
    scene = exploring().given(cmd.GrantCoins(A, cmd.Coins(gp=50)))
    scene.given(cmd.PlaceParty(cmd.Location("town"), ends_expedition=False))
    scene.when(cmd.LeaveAdventure()).then_refused("town.expedition.open")
    assert first(scene.given(cmd.EndExpedition())).xp == 50
    assert scene.given(cmd.LeaveAdventure()).view().mode == "left"
    assert scene.given(cmd.ResumeAdventure(scene.view().adventure.id), ENTER).view().mode == "exploring"


def test_a_tactical_ruleset_is_played_in_ranks_and_says_so():
    scene = Scene(hall(), [hero()])
    scene.when(cmd.SetRuleset({"combat_mode": "tactical"})).then("session.ruleset.no_grid")
    with pytest.raises(delvelog.InputError, match="no tactical grid"):
        scene.when({"command_type": "move_combatant"})
