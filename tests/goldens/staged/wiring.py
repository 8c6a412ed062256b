"""One game through the wiring that random commands seldom reach."""

from delvelog.domain import commands as cmd
from tests.scenes import EAST, ENTER, A, corridor, hall, hero, room
from tests.wiring.parts import counting, do, trigger, when
from tests.wiring.test_dungeon import NICHE
from tests.wiring.test_meetings import COOKS, PEDLAR
from tests.wiring.test_uses import FERRY, TOKEN


def games(engine):
    trap = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "1"}, "chance_in_six": 6, "resets": True}
    areas = [room(1, trap=trap, features=[NICHE]), room(2, encounter=COOKS | {"stance_fixed": True})]
    curse = {"id": "idol", "label": "Brittle", "modifiers": [{"kind": "ac_bonus", "value": -2}]}
    hazard = do("apply_hazard", character_ids=["@actor"], effect={"modifier": curse}, text="He curses you.")
    triggers = [TOKEN, trigger(when("feature_used", feature_id="ferryman", use_id="ask"), hazard, id="cursed")]
    triggers += counting(met=when("encounter_started"), hours=when("time_elapsed", turns=36))
    goal = {"id": "sell", "when": {"pattern": when("treasure_sold", item_id="token")}}
    quests = [{"id": name, "name": name.title(), "objectives": [goal]} for name in ("lost", "paid")]
    adventure = hall(
        corridor(areas=areas, light="open_sky"),
        town=FERRY["town"],
        triggers=triggers,
        quests=quests,
        characters=[PEDLAR],
    )
    session = engine.start("wiring", adventure, [hero(gp=60, packs=["garlic"] * 2)], seed=1)
    commands = [
        *(cmd.Interact(A, "ferryman", use_id) for use_id in ("ask", "buy")),
        cmd.LiftModifier((A,), "idol"),
        cmd.SetCarryingTreasure(A, True),
        cmd.RollFlag("rumour", "1d3"),
        ENTER,
        EAST,
        cmd.SetTrapState("hall", 1, "disarmed", "room-1"),
        cmd.SetHiddenState("hall", 1, True, "niche"),
        EAST,
        cmd.SetGroupMorale("group-0001", 12),
        cmd.JoinParty("pedlar"),
        cmd.EndEncounter(),
        cmd.ResolveArea("hall", 1, "room-2"),
        cmd.AdvanceTime(72, "turn"),
        cmd.LeaveParty("pedlar"),
        cmd.FailQuest("lost"),
        cmd.CompleteQuest("paid", grant_rewards=True),
    ]
    assert session.execute_all(commands).accepted
    yield "wiring", session
