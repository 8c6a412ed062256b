"""Journeys by road and by river. Each game goes on until the dice have brought what it is there for."""

from itertools import cycle

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins
from tests.scenes import A, B, hall, hero
from tests.wilderness.lands import HOME, NIGHT, NORTH, PLACEMENT, SOUTH, land, route, town, traveller

GO_HOME = cmd.PlaceParty(cmd.Location("wilderness"), hex=HOME)


def until(session, code, *commands):
    for _, command in zip(range(500), cycle(commands)):
        if code in [each.code for each in session.execute(command).events]:
            return
    raise AssertionError(f"no {code}")


def games(engine):
    setting = land("forest", routes=route("river"), towns=[town("ford", "0506")])
    placement = PLACEMENT | {"flags": {"won": "news"}}
    party = [hero(gp=200, packs=["waterskin", "rations_iron", "rope"]), traveller()]
    session = engine.start("by-river", hall(), party, seed=1, setting=setting, placement=placement)
    commands = [
        cmd.SetFlag("won", True),
        *(cmd.BuyTransport(A, "canoe", 3), cmd.BuyTransport(A, "mule"), cmd.AbandonTransport("canoe")),
        *(cmd.LoadBaggage(A, ("rations_iron", "rope"), Coins(gp=10)), cmd.UnloadBaggage(A, ("rope",))),
        *(
            cmd.SetOut(),
            cmd.Embark("canoe"),
            SOUTH,
            cmd.Disembark(),
            cmd.Rest("day"),
            cmd.EnterTown(),
            cmd.LeaveBehind(B),
        ),
        *(cmd.SetOut(), cmd.Embark("canoe"), cmd.DealDamage(A, 99), cmd.CarryOn((B,))),
    ]
    assert session.execute_all(commands).accepted
    assert session.begin(hall(), adventure_id="again", placement=placement).accepted
    yield "by-river", session

    party = [traveller(gp=140, hp=500, wears="plate_mail")]
    setting = land(rows=["F" * 9] * 4 + ["C" * 9] * 5, routes=route("road"))
    session = engine.start("by-road", hall(), party, seed=1, setting=setting, placement=PLACEMENT)
    commands = [
        *(cmd.BuyTransport(A, "cart"), cmd.BuyTransport(A, "draft_horse"), cmd.SetOut(), cmd.Travel("northeast")),
        *(NORTH, cmd.EnterDungeon("hall"), cmd.LeaveDungeon(), SOUTH, NORTH, cmd.Travel("south", forced=True), NIGHT),
        *(cmd.AbandonTransport("cart"), cmd.AbandonTransport("draft_horse")),
    ]
    assert session.execute_all(commands).accepted
    until(session, "travel.bearings.found", NIGHT, cmd.Travel("southeast"), GO_HOME)
    orc = cmd.SpawnMonsters(
        template_id="orc", count_fixed=1, distance_feet=450, stance="hostile", aware=True, party_aware=True
    )
    until(session, "travel.pursuit.rolled", orc, cmd.Evade())
    session.execute(cmd.EndEncounter())
    for _ in range(100):
        session.execute_all([NIGHT, cmd.Hunt()])
        if monsters := session.view().monsters:
            assert session.execute_all([cmd.DealDamage(each.id, 999) for each in monsters]).accepted
            break
    session.execute(cmd.Rest("day"))
    yield "by-road", session

    session = engine.start("foraging", hall(), [traveller(hp=500)], seed=1, setting=land("forest"), placement=PLACEMENT)
    session.execute(cmd.SetOut())
    for _ in range(100):
        if any(isinstance(each, ev.ForageRolledEvent) and each.meals for each in session.execute(SOUTH).events):
            yield "foraging", session
            return
        for command in (cmd.EndEncounter(), GO_HOME, NIGHT, cmd.EndEncounter()):
            session.execute(command)
    raise AssertionError("no food was found")
