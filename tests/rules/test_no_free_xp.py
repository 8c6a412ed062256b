from contextlib import closing

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.commands import Coins
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rules.dungeon import drops
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.rig import Setup
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing import Scene
from delvelog.testing.rig import MemoryRig
from tests.scenes import ENTER, A, B, corridor, exploring, hall, hero

HOME, TAKE, FETCH = cmd.TravelToTown(), cmd.TakeTreasure("chest"), cmd.TakeTreasure("pile")
GEM, THOUSAND = "valuable-0001", Coins(gp=1_000)
TIMINGS = pytest.mark.parametrize("timing", ["on_return", "immediate"])


def vault(**contents):
    return corridor(features=[{"id": "chest", "kind": "treasure_cache", "cell": [0, 0]} | contents])


def with_a_chest(party=None, timing="on_return", **contents):
    return exploring(vault(**contents or {"coins": {"gp": 1_000}}), party, {"xp_award_timing": timing})


def xp(scene):
    return [member.xp for member in scene.view().party]


@TIMINGS
def test_treasure_that_is_left_below_and_fetched_earns_xp_once(timing):
    scene = with_a_chest(timing=timing).given(TAKE, HOME)
    for _ in range(2):
        scene.given(ENTER, cmd.DropItems(A, coins=THOUSAND), HOME, ENTER, FETCH, HOME)
    assert xp(scene) == [1_000]


def test_the_fuzzer_would_catch_xp_earned_twice(monkeypatch):
    monkeypatch.setattr(drops, "set_down", lambda play, goods: None)
    with closing(Trial(MemoryRig(Setup(hall(vault(coins={"gp": 1_000})), (hero(),), Ruleset(), 1)))) as trial:
        for command in (ENTER, TAKE, HOME, ENTER, cmd.DropItems(A, coins=THOUSAND), HOME, ENTER, FETCH):
            trial.send(command)
        with pytest.raises(Broken, match="treasure earns XP once"):
            trial.send(HOME)


@TIMINGS
def test_a_find_that_is_left_for_a_later_trip_still_earns_its_xp(timing):
    scene = with_a_chest(timing=timing).given(TAKE, cmd.DropItems(A, coins=Coins(gp=400)), HOME)
    assert xp(scene) == [600 if timing == "on_return" else 1_000]
    assert xp(scene.given(ENTER, FETCH, HOME)) == [1_000]


@TIMINGS
def test_starting_gold_and_the_price_of_a_gem_are_no_treasure(timing):
    scene = with_a_chest([hero(gp=100)], timing, valuables=[{"kind": "gem", "value_gp": 500}])
    scene.given(TAKE, HOME, cmd.SellTreasure((GEM,)), ENTER, cmd.DropItems(A, coins=Coins(gp=600)), HOME)
    assert xp(scene.given(ENTER, FETCH, HOME)) == [500]


def test_savings_that_are_left_below_take_nothing_from_a_find():
    scene = with_a_chest([hero(gp=500)]).given(cmd.DropItems(A, coins=Coins(gp=500)), TAKE, HOME)
    assert xp(scene) == [1_000]
    assert xp(scene.given(ENTER, FETCH, HOME)) == [1_000]


@pytest.mark.parametrize(
    ("left", "earned"), [(cmd.DropItems(A, coins=Coins(gp=300)), 500), (cmd.DropItems(A, (GEM,)), 0)]
)
def test_a_gem_earns_its_xp_when_it_comes_home_itself(left, earned):
    scene = with_a_chest([hero(gp=300)], valuables=[{"kind": "gem", "value_gp": 500}]).given(TAKE, left, HOME)
    assert xp(scene) == [earned]
    assert xp(scene.given(ENTER, FETCH, HOME)) == [500]


def test_an_old_gem_that_is_left_below_takes_nothing_from_new_coins():
    scene = with_a_chest(valuables=[{"kind": "gem", "value_gp": 500}]).given(TAKE, HOME, ENTER)
    assert xp(scene.given(cmd.GrantCoins(A, Coins(gp=200)), cmd.DropItems(A, (GEM,)), HOME)) == [700]
    assert xp(scene.given(ENTER, FETCH, HOME)) == [700]


def test_treasure_that_leaves_with_a_member_is_not_brought_home():
    scene = with_a_chest([hero(gp=30), hero(gp=70)]).given(TAKE, cmd.RemoveMember(B), HOME)
    assert xp(scene) == [500]


@TIMINGS
def test_the_bank_keeps_things_and_earns_nothing(timing):
    scene = with_a_chest([hero(wields=["sword"])], timing).given(TAKE, HOME)
    scene.when(cmd.Withdraw(A, THOUSAND)).then_refused("exploration.item.not_carried")
    scene.when(cmd.Deposit(A)).then_refused("town.bank.nothing_named")
    (sheet,) = scene.given(cmd.Deposit(A, THOUSAND, ("sword",)), ENTER).view().party
    assert (sheet.load, sheet.inventory.wielded) == (0, ())
    assert (sheet.banked.coins, [each.item_id for each in sheet.banked.items]) == (THOUSAND, ["sword"])
    scene.when(cmd.Withdraw(A, THOUSAND)).then_refused("session.command.wrong_mode")
    scene.given(cmd.PlaceParty(cmd.Location("town")), cmd.Withdraw(A, THOUSAND))
    scene.given(cmd.PlaceParty(cmd.Location("dungeon", "hall", 1, (0, 0), "east")), HOME)
    assert xp(scene) == [1_000]


def test_the_ledger_has_an_account_for_each_members_savings():
    with delvelog.open("memory://") as engine:
        session = engine.start("game", hall(), [hero(gp=90), hero(gp=40)], seed=1)
        for command in (cmd.Deposit(A, Coins(gp=60)), cmd.Withdraw(A, Coins(gp=10)), cmd.Deposit(B, Coins(gp=40))):
            assert session.execute(command).accepted
        session.execute(cmd.RemoveMember(B))
        balances = session.project("treasure").balances_cp
    assert [balances[each] for each in (A, f"bank:{A}", B, f"bank:{B}")] == [4_000, 5_000, 0, 0]


@TIMINGS
def test_a_comrades_gear_is_taken_up_for_no_xp(timing):
    scene = with_a_chest([hero(), hero(gp=300, wields=["sword"])], timing)
    scene.when(cmd.TakeFromBody(B)).then_refused("party.body.not_dead")
    scene.given(cmd.SetCondition(B, "dead"), cmd.TakeFromBody(B, A))
    scene.when(cmd.TakeFromBody(B)).then_refused("party.body.nothing_left")
    heir, body = scene.given(HOME).view().party
    assert (heir.xp, heir.inventory.purse.gp, [each.item_id for each in heir.inventory.items]) == (0, 300, ["sword"])
    assert body.inventory.wielded == ()


def test_in_town_the_heirs_get_the_savings_too():
    scene = Scene(hall(), [hero(), hero(gp=300)]).given(cmd.Deposit(B, Coins(gp=200)), cmd.SetCondition(B, "dead"))
    assert scene.given(cmd.TakeFromBody(B)).view().party[0].inventory.purse.gp == 300


def test_a_ring_that_is_banked_works_no_more():
    ring = "magic-item-0001"
    scene = Scene(hall(), [hero()]).given(cmd.GrantItem(A, "ring_of_protection"), cmd.IdentifyItem(A, ring))
    assert scene.given(cmd.EquipItem(A, ring)).view().party[0].armour_class == 8
    assert scene.given(cmd.Deposit(A, item_ids=(ring,))).view().party[0].armour_class == 9


@pytest.mark.parametrize("kind", ["night", "day"])
def test_resting_never_makes_a_peopled_level_safe(kind):
    scene = exploring(corridor(wandering={"chance_in_six": 1}))
    scene.when(cmd.Rest(kind), wandering=[2, 1]).then(
        ev.WanderingCheckedEvent(1, 2, False), ev.WanderingCheckedEvent(1, 1, True), ev.RestInterruptedEvent(kind)
    )


@pytest.mark.parametrize(
    ("wears", "coins", "rate"),
    [(None, 400, 120), (None, 401, 90), (None, 1_500, 90), ("leather", 1_500, 60), ("plate_mail", 1_500, 30)],
)
def test_under_basic_encumbrance_a_haul_is_carrying_treasure(wears, coins, rate):
    scene = with_a_chest([hero(wears=wears)], coins={"sp": coins}).given(TAKE)
    assert scene.view().party[0].movement_rate == rate
