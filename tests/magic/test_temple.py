from typing import get_args

import pytest

from delvelog import DelvelogError
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.testing import Scene
from tests.magic.casters import grant, sheet
from tests.scenes import A, B, hall, hero


def town(**prices):
    adventure = hall()
    adventure["town"]["healing_prices"] = prices
    return Scene(adventure, [hero(gp=2000), hero()])


@pytest.mark.parametrize("service", get_args(cmd.Service))
def test_a_healthy_member_is_refused_at_no_cost(service):
    scene = town()
    scene.when(cmd.PurchaseHealing(A, service)).then_refused("town.healing.no_effect")
    assert sheet(scene).inventory.purse.gp == 2000


@pytest.mark.parametrize("service", [each for each in get_args(cmd.Service) if each != "raise_dead"])
def test_only_raising_is_sold_for_the_dead(service):
    town().given(cmd.DealDamage(B, 99)).when(cmd.PurchaseHealing(B, service)).then_refused("town.healing.no_effect")


@pytest.mark.parametrize(
    ("condition", "service", "cost"),
    [("paralysed", "cure_light_wounds", 25), ("diseased", "cure_disease", 150), ("poisoned", "neutralize_poison", 150)],
)
def test_an_unhurt_member_is_cured_of_what_ails_him(condition, service, cost):
    scene = town().given(cmd.SetCondition(B, condition), cmd.PurchaseHealing(B, service))
    assert (sheet(scene, B).conditions, sheet(scene).inventory.purse.gp) == ((), 2000 - cost)


def test_a_cursed_ring_comes_off():
    scene = town()
    ring = grant(scene, "ring_of_weakness", equip=True)
    scene.when(cmd.PurchaseHealing(A, "remove_curse")).then(ev.ItemUnequippedEvent(A, ring))


def test_a_mode_says_which_cure_is_wanted():
    scene = town().given(cmd.DealDamage(B, 3), cmd.SetCondition(B, "paralysed"))
    scene.given(cmd.PurchaseHealing(B, "cure_light_wounds", "cure_paralysis"))
    assert (sheet(scene, B).conditions, sheet(scene, B).current_hp) == ((), 5)
    scene.when(cmd.PurchaseHealing(B, "cure_light_wounds", "cure_paralysis")).then_refused("town.healing.no_effect")
    scene.when(cmd.PurchaseHealing(B, "cure_light_wounds", "mend")).then_refused("magic.cast.unknown_mode")
    scene.when(cmd.PurchaseHealing(B, "raise_dead", "destroy_undead")).then_refused("town.healing.mode_not_offered")


def test_a_higher_cleric_raises_the_longer_dead():
    scene = town().given(cmd.DealDamage(B, 99), cmd.AdvanceTime(12, "day"))
    scene.when(cmd.PurchaseHealing(B, "raise_dead")).then_refused("town.healing.no_effect")
    for level in (6, 15):
        refused = scene.when(cmd.PurchaseHealing(B, "raise_dead", caster_level=level))
        refused.then_refused("town.healing.caster_level_out_of_range")
    scene.when(cmd.PurchaseHealing(B, "raise_dead", caster_level=10)).then(ev.RevivedEvent(B))


@pytest.mark.parametrize("price", [0, 40])
def test_a_town_sets_its_own_prices(price):
    scene = town(cure_light_wounds=price).given(cmd.DealDamage(A, 1), cmd.SetCondition(A, "diseased"))
    scene.when(cmd.PurchaseHealing(A, "cure_light_wounds")).then(
        ev.HealingPurchasedEvent(A, "cure_light_wounds", price)
    )
    assert sheet(scene.given(cmd.PurchaseHealing(A, "cure_disease"))).inventory.purse.gp == 2000 - price - 150


@pytest.mark.parametrize("prices", [{"cure_light_wounds": -1}, {"massage": 5}])
def test_a_price_that_makes_no_sense_is_an_error(prices):
    with pytest.raises(DelvelogError, match="healing_prices"):
        town(**prices)
