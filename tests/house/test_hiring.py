"""Finding, paying and commanding retainers and recruits, with no referee's help."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rights import Rights
from delvelog.testing import Scene
from tests.scenes import EAST, ENTER, WEST, A, B, C, corridor, hall, hero

HOME, SEEK = cmd.TravelToTown(), cmd.SeekRetainers()
WAT = {"id": "wat", "name": "Wat", "class_id": "fighter", "wage_cp_per_day": 150}
FIRST = "applicant-0001"
ACCEPTS, REFUSES, STAYS = [5, 5], [2, 2], [1, 1]


def town(party=None, ruleset=None, **market):
    adventure = hall(characters=[{"id": "pedlar", "name": "Ysolt", "class_id": "thief"}])
    adventure["town"]["retainers"] = {"candidates": [WAT], "applicants_dice": "1d4-4", **market}
    return Scene(adventure, party or [hero(gp=100), hero()], ruleset)


def with_wat(party=None, ruleset=None):
    return town(party, ruleset).given(SEEK).given(cmd.OfferRetainer(A, FIRST), hiring=ACCEPTS)


def sheet(scene, member_id):
    return next(each for each in scene.view().party if each.id == member_id)


def may(scene, command, *members, **more):
    return Rights(frozenset(members) or None, **more).allow(scene._game.state, command)


def test_a_search_takes_a_day_and_its_fee_and_finds_an_authors_candidate_once():
    scene = town(search_fee_gp=60).given(SEEK)
    view = scene.player_view()
    assert (view.clock_rounds, view.party[0].inventory.purse.value_cp) == (8640, 4000)
    assert [(each.name, each.wage_cp_per_day) for each in view.applicants] == [("Wat", 150)]
    scene.when(SEEK).then_refused("items.purchase.insufficient_funds")
    assert len(scene.given(cmd.GrantCoins(A, cmd.Coins(gp=60)), SEEK).view().applicants) == 1


def test_rolled_applicants_are_of_no_higher_level_than_the_party_and_go_at_the_next_search():
    scene = town(applicants_dice="2d4", candidates=[]).given(SEEK)
    first = scene.view().applicants
    assert {each.level for each in first} == {1}
    assert not {each.id for each in first} & {each.id for each in scene.given(SEEK).view().applicants}


def test_an_applicant_hears_one_offer_from_each_member():
    scene = town().given(SEEK).given(cmd.OfferRetainer(A, FIRST), hiring=REFUSES)
    scene.when(cmd.OfferRetainer(A, FIRST)).then_refused("town.hiring.offer_already_refused")
    assert sheet(scene.given(cmd.OfferRetainer(B, FIRST), hiring=ACCEPTS), C).retainer.employer_id == B
    assert not scene.view().applicants


@pytest.mark.parametrize(
    ("before", "terms", "answer"),
    [
        ([], {}, "accepted"),
        ([], {"wage_cp_per_day": 300}, "eager"),
        ([], {"treasure_share_pct": 100}, "eager"),
        ([cmd.SetReputation(A, -1)], {"wage_cp_per_day": 300}, "accepted"),
        ([cmd.SetHiringIllWill(True)], {"wage_cp_per_day": 300}, "accepted"),
    ],
)
def test_terms_and_a_bad_name_sway_the_answer(before, terms, answer):
    outcome = town().given(SEEK, *before).when(cmd.OfferRetainer(A, FIRST, **terms), hiring=[5, 6])
    assert outcome.of(ev.OfferAnsweredEvent)[0].answer == answer


def test_a_wage_is_paid_to_the_copper_and_a_bonus_raises_loyalty_once_a_trip():
    scene = with_wat().given(ENTER)
    assert scene.view().owed_cp == {C: 150}
    scene.given(HOME, loyalty=STAYS)
    assert (sheet(scene, A).inventory.purse.value_cp, sheet(scene, C).retainer.loyalty) == (9850, 7)
    bonus = cmd.SettleRetainers((cmd.Bonus(C, 150),))
    assert sheet(scene.given(bonus, bonus), C).retainer.loyalty == 8
    scene.when(cmd.SettleRetainers()).then_refused("town.retainers.nothing_to_settle")
    scene.when(cmd.SettleRetainers((cmd.Bonus(C, 10_000),))).then_refused("town.retainers.bonus_unaffordable")


def test_one_who_leaves_unpaid_gives_its_employer_a_bad_name():
    scene = with_wat([hero(gp=1), hero()]).given(ENTER, HOME)
    assert [(each.id, each.reputation) for each in scene.view().party] == [(A, -1), (B, 0)]


def test_what_could_not_be_paid_is_still_owed():
    scene = with_wat([hero(gp=1), hero()]).given(cmd.Rest("day"), cmd.SettleRetainers())
    assert scene.view().owed_cp == {C: 50}
    assert scene.given(cmd.GrantCoins(A, cmd.Coins(gp=1)), cmd.SettleRetainers()).view().owed_cp == {C: 0}


def test_a_new_wage_does_not_reach_back():
    scene = with_wat().given(cmd.Rest("day"), cmd.SetRetainer(C, wage_cp_per_day=1), cmd.Rest("day"))
    assert scene.view().owed_cp == {C: 151}


def test_a_dead_employers_retainer_can_be_promoted_until_the_party_sets_out():
    def bereaved():
        scene = with_wat().given(ENTER)
        scene.when(cmd.PromoteRetainer(C)).then_refused("party.promote.employer_living")
        return scene.given(cmd.DealDamage(A, 99), HOME)

    assert sheet(bereaved().given(cmd.PromoteRetainer(C), ENTER), C).retainer is None
    assert [each.id for each in bereaved().given(ENTER).view().party] == [A, B]


def test_the_rulesets_flags_on_retainers():
    scene = with_wat(ruleset={"retainer_xp_pct": 25, "retainer_adventure_checks": False})
    assert scene.when(cmd.AwardXP(C, 400)).of(ev.XpAwardedEvent)[0].award == 100
    assert not scene.given(ENTER).when(HOME).of(ev.LoyaltyCheckedEvent)


def test_the_referee_makes_and_unmakes_retainers():
    scene = town().given(cmd.SetRetainer(B, A, loyalty=12))
    assert (sheet(scene, B).retainer.loyalty, scene.view().controllers) == (12, {B: A})
    scene.when(cmd.SetRetainer(B, loyalty=12)).then_refused("party.retainer.unchanged")
    scene.when(cmd.SetRetainer(A, B)).then_refused("retainer.hire.employer_is_retainer")
    assert not scene.given(cmd.MakePlayerCharacter(B)).view().controllers
    assert len(scene.given(cmd.SetRetainer(B, A, deserting=True)).view().party) == 1


def test_a_companion_is_run_by_whoever_was_given_it():
    scene, order = town().given(cmd.JoinParty("pedlar")), cmd.DropItems(C)
    assert not may(scene, order, A)
    scene.when(cmd.TakeControl(A, C)).then_refused("party.control.referee_controls")
    assert may(scene.given(cmd.GrantControl(C, A)), order, A)
    scene.given(cmd.TakeControl(B, C))
    assert [may(scene, order, each) for each in (A, B)] == [False, True]
    scene.given(cmd.RevokeControl(C))
    assert not any([may(scene, order), may(scene, order, B), may(scene, order, C)])
    assert may(scene, ENTER)


def test_with_no_referee_every_hireling_has_a_player():
    scene = with_wat(ruleset={"referee": "absent"}).given(cmd.JoinParty("pedlar"))
    assert list(scene.view().controllers.values()) == [A, A]
    assert all(may(scene, cmd.DropItems(each), A) for each in scene.view().controllers)
    scene.when(cmd.RevokeControl(C)).then_refused("party.control.unchanged")


def test_a_seat_spends_nobody_elses_coins_on_retainers():
    scene = town(search_fee_gp=5)
    assert [may(scene, SEEK, each) for each in (A, B)] == [True, False]
    scene = with_wat().given(cmd.Rest("day"))
    assert [may(scene, cmd.SettleRetainers(), each) for each in (A, B)] == [True, False]


def test_a_recruit_is_rolled_and_then_enrolled():
    scene = town()
    scene.when(cmd.EnrolRecruit("Odo", "fighter")).then_refused("town.recruit.none_held")
    scene.given(cmd.RollRecruit(), recruit=[4, 4, 4] * 4 + [1, 1, 1] * 2)
    scene.when(cmd.EnrolRecruit("Odo", "dwarf")).then_refused("town.recruit.not_allowed")
    scene.when(cmd.EnrolRecruit("Odo", "elf", starting_spell_ids=("web",))).then_refused("town.recruit.not_allowed")
    trade = {"lowered": {"int": 2}, "raised": {"str": 1}}
    scene.given({"command_type": "enrol_recruit", "name": "Odo", "class_id": "fighter", "adjustment": trade})
    assert (sheet(scene, C).scores["str"], sheet(scene, C).scores["int"], scene.view().recruit) == (13, 10, None)


def test_those_who_waited_carry_on_and_can_fetch_what_the_adventure_needs():
    level = corridor(doors={3: {"locked": True, "key_item_id": "idol"}})
    adventure = hall(level, items=[{"item_type": "gear", "id": "idol", "name": "Idol", "cost_gp": 0}])
    scene = Scene(adventure, [hero(gp=9), hero()]).given(cmd.LeaveBehind(B), cmd.GrantItem(A, "idol"), ENTER, EAST)
    scene.given(cmd.DealDamage(A, 99)).when(cmd.CarryOn((A,))).then_refused("party.roster.not_waiting")
    assert [each.id for each in scene.given(cmd.CarryOn((B,))).view().party] == [B]
    pile = scene.given(ENTER, EAST).view().surroundings.pile
    assert ([each.item_id for each in pile.items], pile.coins.count) == (["idol"], 0)
    assert scene.given(WEST, HOME).view().mode == "town"
