"""A feature's uses, their prices, and the valuables that an adventure names."""

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.testing import Scene
from tests.scenes import A, B, corridor, exploring, hall, hero, room
from tests.wiring.parts import counting, do, flagged, need, trigger, when

FARE = {"value_cp": 5_000, "items": [{"item_id": "garlic", "quantity": 2}]}
FERRYMAN = {
    "id": "ferryman",
    "kind": "custom",
    "uses": [
        {"id": "ask", "label": "Ask the way", "narrative": {"success": "He points east."}},
        {"id": "buy", "label": "Buy a token", "price": FARE, "turns": 2, "narrative": {"refusal": "He sneers."}},
        {"id": "blackmail", "label": "Mention the body", "shown_when": [flagged("body")]},
    ],
}
TOKEN = trigger(
    when("feature_used", feature_id="ferryman", use_id="buy"),
    do("grant_valuable", character_id="@actor", id="token", name="Token", value_gp=50),
)
FERRY = hall(town={"name": "Town", "features": [FERRYMAN]}, triggers=[TOKEN])
BUY = cmd.Interact(B, "ferryman", "buy")


def wealth(scene):
    packs = [each.inventory for each in scene.view().party]
    return [(each.purse.value_cp, len(each.items), len(each.valuables)) for each in packs]


def test_a_price_is_paid_in_marching_order_and_the_actor_gets_the_goods():
    scene = Scene(FERRY, [hero(gp=30, packs=["garlic"]), hero(gp=30, packs=["garlic"])]).given(BUY)
    assert wealth(scene) == [(0, 0, 0), (1_000, 0, 1)]
    assert scene.view().clock_rounds == 120


@pytest.mark.parametrize(
    "party", [[hero(gp=49, packs=["garlic"] * 2), hero()], [hero(gp=99, packs=["garlic"]), hero()]]
)
def test_a_price_is_all_or_nothing(party):
    refused = Scene(FERRY, party).when(BUY).then_refused("exploration.feature.cannot_pay")
    assert refused.rejections[0].params["refusal"] == "He sneers."


def test_a_use_that_is_not_shown_is_as_one_that_does_not_exist():
    scene = Scene(FERRY, [hero()])
    for use_id in ("blackmail", "dance"):
        scene.when(cmd.Interact(A, "ferryman", use_id)).then_refused("exploration.feature.use_unknown")
    scene.when(cmd.Interact(A, "ferryman")).then_refused("exploration.feature.use_required")
    assert b"body" not in msgspec.json.encode(scene.player_view())
    uses = scene.given(cmd.SetFlag("body", True)).player_view().town_features[0].uses
    assert [(each.use_id, each.price) for each in uses] == [("ask", ""), ("buy", "50 gp, 2 Garlic"), ("blackmail", "")]


def test_a_feature_whose_uses_are_all_hidden_looks_plain_and_sets_nothing_off():
    secret = FERRYMAN | {"uses": FERRYMAN["uses"][2:]}
    wired = [trigger(when("feature_used", feature_id="ferryman"), do("set_flag", key="used", value=True))]
    plain, hidden = (
        Scene(hall(town={"name": "Town", "features": [each]}, triggers=wired), [hero()])
        for each in ({"id": "ferryman", "kind": "custom"}, secret)
    )
    for scene in (plain, hidden):
        scene.when(cmd.Interact(A, "ferryman")).then("exploration.feature.used")
    assert plain.player_view().town_features == hidden.player_view().town_features
    assert (plain.view().flags, hidden.view().flags) == ({"used": True}, {})


def test_a_seat_spends_only_its_own_members_goods():
    with delvelog.open("memory://") as engine:
        session = engine.start("s", FERRY, [hero(gp=1, name="Al"), hero(gp=60, packs=["garlic"] * 2, name="Bo")])
        seat = session.player("bo", members=[B])
        assert [each.label for each in seat.options(command_type="interact")] == ["Bo: Ask the way"]
        assert seat.execute(BUY).rejections[0].code == "session.command.not_permitted"
        told = seat.execute(
            {"command_type": "use_feature", "feature_id": "ferryman", "use_id": "ask", "character_id": B}
        )
        assert seat.describe(told.events[0]) == "Bo: Ask the way. He points east."


def test_a_feature_comes_and_goes():
    ghost = {"id": "ghost", "kind": "custom", "shown_when": [need("time_of_day", period="night")]}
    scene = exploring(corridor(areas=[room(0, features=[ghost])]))
    assert scene.player_view().surroundings.features == ()
    scene.when(cmd.Interact(A, "ghost")).then_refused("exploration.feature.unknown")
    scene.given(cmd.AdvanceTime(72, "turn")).when(cmd.Interact(None, "ghost")).then("exploration.feature.used")


def test_a_pattern_with_no_dungeon_means_the_towns_feature_if_it_has_one():
    level = corridor(areas=[room(0, features=[FERRYMAN])])
    triggers = counting(asked=when("feature_used", feature_id="ferryman"))
    scene = exploring(level, town=FERRY["town"], triggers=triggers).given(ask := cmd.Interact(A, "ferryman", "ask"))
    assert scene.view().flags == {}
    assert scene.given(cmd.TravelToTown(), ask).view().flags == {"asked": 1}


def test_the_wiring_knows_a_valuable_by_its_id_and_players_do_not():
    niche = {"id": "niche", "kind": "treasure_cache", "valuables": [{"id": "true_seal", "kind": "gem", "value_gp": 9}]}
    gate = {"requires": {"condition": need("has_item", item_id="true_seal")}}
    triggers = counting(got=when("item_acquired", item_id="true_seal"), sold=when("treasure_sold", item_id="true_seal"))
    scene = exploring(corridor(doors={1: gate}, areas=[room(0, features=[niche])]), triggers=triggers)
    scene.when(cmd.OpenDoor("east")).then_refused("exploration.door.gate_refused")
    scene.given(cmd.TakeTreasure("niche"), cmd.OpenDoor("east"), cmd.TravelToTown())
    assert b"true_seal" not in msgspec.json.encode(scene.player_view())
    assert scene.given(cmd.SellTreasure(("valuable-0001",))).view().flags == {"got": 1, "sold": 1}


def test_the_referee_grants_to_the_floor_rolls_amounts_and_takes_with_change():
    scene = exploring(party=[hero(gp=10, hp=9)])
    scene.given(do("grant_coins", coins_dice="1d6x10", denomination="sp"), adjudication=[3])
    scene.given(do("remove_coins", character_id=A, value_cp=50), do("damage_member", character_id=A, amount=5))
    scene.given(do("heal_member", character_id=A, amount_dice="1d4"), adjudication=[2])
    scene.given(do("grant_item", character_id=A, item_id="spell_scroll_1", spell_ids=["sleep"]))
    view = scene.view()
    assert (view.surroundings.pile.coins.sp, view.party[0].inventory.purse.value_cp) == (30, 950)
    assert (view.party[0].current_hp, view.magic_items["magic-item-0001"].spells) == (6, ("sleep",))
    scene.given(cmd.TravelToTown()).when(do("grant_item", item_id="rope")).then_refused("session.grant.no_floor")
