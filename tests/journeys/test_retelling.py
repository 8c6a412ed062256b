from functools import partial

from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from delvelog.projections.text.recap import recap
from delvelog.replay.history import reading_of
from tests.journeys.coast import lost, play, start
from tests.retelling.test_rows import table
from tests.scenes import A

TO_SALTGATE = [cmd.SetOut(), *[cmd.Travel("southeast"), cmd.Travel("northeast")] * 2, cmd.EnterTown()]


def told(session, for_players=False):
    return "\n".join(recap(partial(reading_of(session).walk, for_players=for_players)))


def test_the_recap_tells_the_road_and_each_town(session):
    play(session, cmd.BuyTransport(A, "mule", 2), *TO_SALTGATE, cmd.BuyTransport(A, "canoe"), cmd.SetOut())
    play(session, cmd.AbandonTransport("mule", 2), cmd.Embark("canoe"))

    story = told(session, for_players=True)
    assert "**In Ashby.** Hild and Osric set out. Bought 2 mules." in story
    assert "The party crossed 24 miles of open country and farmland, and came to Saltgate." in story
    assert "**In Saltgate.** Bought a canoe." in story
    assert "- *At 0501 (settled):* Left 2 mules behind. Went aboard a canoe." in story


def test_the_ledger_balances_with_mounts_boats_and_their_loads(session):
    play(session, cmd.BuyTransport(A, "mule"), cmd.LoadBaggage(A, coins=Coins(gp=120)), *TO_SALTGATE)
    play(session, cmd.UnloadBaggage(A, coins=Coins(gp=20)), cmd.BuyTransport(A, "canoe"))

    balances, view = session.project("treasure").balances_cp, session.view()
    assert sum(balances.values()) == 0
    assert balances["party:baggage"] == view.journey.baggage.coins.value_cp == 100_00
    assert balances[A] == view.party[0].inventory.purse.value_cp == session.why("coins", A).total


def test_why_follows_animals_boats_and_what_they_carry(session):
    play(session, cmd.BuyTransport(A, "mule", 3), cmd.AbandonTransport("mule"), cmd.LoadBaggage(A, ("sword",)))
    play(session, *TO_SALTGATE, cmd.BuyTransport(A, "canoe"), cmd.SetOut(), cmd.AbandonTransport("mule", 2))
    play(session, cmd.Embark("canoe"))

    assert [each.change for each in session.why("item", "mule").reasons] == [3, -1, -2]
    assert [each.change for each in session.why("item", "canoe").reasons] == [1]
    assert session.why("item", "sword").total == 2


def test_why_hex_goes_back_to_the_last_town(session):
    play(session, *TO_SALTGATE, cmd.SetOut(), cmd.Rest("night"), cmd.Travel("southwest"))

    assert [each.chain[-1].command_type for each in session.why("hex").reasons] == ["enter_town", "travel"]


def test_why_and_rows_tell_the_referee_of_straying(engine):
    session = lost(engine)
    journey, last = session.view().journey, table("hexes", session)[-1]

    assert "strays to the" in " ".join(each.text for each in session.why("hex").reasons)
    assert (last["hex"], last["believed_hex"], last["lost"], last["direction"]) == (journey.hex, "0104", True, "south")
    assert (last["town"], last["terrain"]) == (None, journey.here.terrain)
    checks = {row["kind"]: row for row in table("rolls", session)}
    assert (checks["course"]["success"], checks["course"]["face"]) == (False, checks["course"]["roll"])
    assert checks["foraging"]["face"] == checks["foraging"]["roll"]


def test_the_row_for_leaving_a_dungeon_has_its_hex(session):
    inside = cmd.PlaceParty(cmd.Location("dungeon", "hall", 1, (0, 0), "north"))
    play(session, inside, cmd.LeaveDungeon())
    last = table("hexes", session)[-1]
    assert (last["seq"], last["hex"], last["dungeon"]) == (session.seq, "0302", None) and last["terrain"]


def test_a_hex_that_the_party_fled_to_has_a_row(engine):
    orcs = cmd.SpawnMonsters(template_id="orc", count_fixed=20, distance_feet=300, stance="hostile")
    games = (start(engine, f"game-{seed}", seed) for seed in range(100))
    for session in games:
        play(session, cmd.SetOut(), orcs)
        if session.execute(cmd.Evade()).accepted and session.view().journey.hex != "0101":
            break
    journey, [row] = session.view().journey, table("hexes", session)
    assert (row["hex"], row["believed_hex"]) == (journey.hex, journey.believed_hex)
