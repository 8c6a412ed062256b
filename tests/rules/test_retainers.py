import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins
from delvelog.testing import Scene
from tests.scenes import CALM, ENTER, A, B, C, corridor, hall, hero

ACCEPTS, LOYAL, DISLOYAL = [5, 5], [1, 1], [6, 6]
HOME = cmd.TravelToTown()


def hire(employer_id=A, character=None, **terms):
    return {"command_type": "hire_retainer", "employer_id": employer_id, "character": character or hero()} | terms


def employing(*party, level=None, **terms):
    return Scene(hall(level or corridor()), list(party) or [hero(gp=50)]).given(hire(**terms), hiring=ACCEPTS)


@pytest.mark.parametrize(
    ("charisma", "offer", "rolls", "answer", "loyalty"),
    [
        (10, 0, [2, 2], "refused", None),
        (10, 0, [3, 4, 4, 5], "accepted", 7),
        (13, 1, [3, 4], "accepted", 8),
        (18, 0, [5, 5], "eager", 11),
        (3, 0, [2, 2], "ill_will", None),
    ],
)
def test_an_offer_is_answered_by_charisma_generosity_and_the_dice(charisma, offer, rolls, answer, loyalty):
    scene = Scene(hall(), [hero(cha=charisma)])
    assert scene.when(hire(offer_modifier=offer), hiring=rolls).of(ev.OfferAnsweredEvent)[0].answer == answer
    assert [each.retainer.loyalty for each in scene.view().party[1:]] == ([loyalty] if loyalty else [])


def test_ill_will_sours_later_offers():
    scene = Scene(hall(), [hero()]).given(hire(), hiring=[1, 1])
    assert scene.when(hire(), hiring=[3, 3]).of(ev.OfferAnsweredEvent)[0].answer == "refused"


def test_charisma_and_level_limit_who_can_be_hired():
    scene = Scene(hall(), [hero(cha=3)])
    scene.when(hire(character=hero(level=2))).then_refused("retainer.hire.level_too_high")
    scene.given(hire(), hiring=[6, 6]).when(hire()).then_refused("retainer.hire.too_many")
    scene.when(hire(B)).then_refused("retainer.hire.employer_is_retainer")


def test_900_xp_for_two_characters_and_a_retainer():
    scene = employing(hero(gp=50), hero()).given(ENTER, cmd.GrantCoins(A, Coins(gp=900)), HOME, loyalty=LOYAL)
    assert [each.xp for each in scene.view().party] == [300, 300, 150]


def test_a_retainer_takes_a_half_share_of_treasure():
    level = corridor(features=[{"id": "chest", "kind": "treasure_cache", "cell": [0, 0], "coins": {"gp": 2_750}}])
    scene = employing(*[hero()] * 5, level=level).given(ENTER, cmd.TakeTreasure("chest"))
    assert [each.inventory.purse.gp for each in scene.view().party] == [500] * 5 + [250]


def test_wages_are_paid_once_for_every_day_begun():
    scene = employing(wage_gp=2).given(ENTER, cmd.AdvanceTime(2, "day"), HOME, ENTER, HOME, loyalty=LOYAL * 2)
    assert [each.inventory.purse.gp for each in scene.view().party] == [44, 6]


def test_an_unpaid_or_disloyal_retainer_leaves_after_the_adventure():
    assert employing(hero()).given(ENTER).when(HOME, loyalty=LOYAL).of(ev.MemberRemovedEvent)[0].why == "unpaid"
    assert employing().given(ENTER).when(HOME, loyalty=[4, 4]).of(ev.MemberRemovedEvent)[0].why == "quit"


def test_a_retainer_may_flee_when_the_employer_falls():
    spawn = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=5)
    scene = employing(hero(), hero()).given(ENTER, spawn, cmd.DealDamage(A, 99), **CALM)
    (left,) = scene.when(cmd.EndEncounter(), loyalty=DISLOYAL).of(ev.MemberRemovedEvent)
    assert (left.character_id, left.why) == (C, "fled")


def test_the_referee_can_test_loyalty_and_the_employer_can_dismiss():
    scene = employing().given(cmd.CheckLoyalty(B, 1), cmd.AdvanceTime(1, "turn"), loyalty=[4, 4])
    scene.when(cmd.DismissRetainer(A)).then_refused("retainer.not_a_retainer")
    scene.when(cmd.DismissRetainer(B)).then("town.coins.paid", "session.member.removed")
