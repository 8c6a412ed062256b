import json
import uuid
from concurrent.futures import ThreadPoolExecutor

from delvelog.domain import commands as cmd
from tests.scenes import ENTER, A, B, C, D, hall, hero

PLAYERS = {"ann": A, "bo": B, "cy": C, "di": D}


def take_turn(client):
    """It sends the first of its options, which is the most warlike."""
    first = client.get("/options", params={"command_type": "declare"}).json()[0]
    reply = client.post("/commands", json=first["command"])
    assert reply.status_code == 200, reply.text
    return reply.json()


def watch(guest):
    told = []
    with guest.stream("GET", "/events") as stream:
        for line in stream.iter_lines():
            if line.startswith("data:"):
                told.append(json.loads(line.removeprefix("data:")))
                if any(event["code"] == "session.journal.entry_added" for event in told[-1]["events"]):
                    break
    return told


def test_four_players_fight_at_once_while_a_guest_watches_and_the_referee_undoes_a_round(service):
    party = [hero(name=name, level=3, hp=60, wields=["sword"]) for name in PLAYERS]
    session = service.engine.start(uuid.uuid4().hex, hall(), party, seed=1)
    for command in (ENTER, cmd.SpawnMonsters(template_id="zombie", count_fixed=3, distance_feet=5), cmd.EngageBattle()):
        session.execute(command)
    referee, guest = service.client(session.name), service.client(session.name, "guest", "gus")
    players = [service.client(session.name, "player", actor, [member], False) for actor, member in PLAYERS.items()]

    def fight_a_round():
        receipts = list(pool.map(take_turn, players))
        assert sum(each["last_seq"] > each["seq"] for each in receipts) == 1

    with ThreadPoolExecutor(5) as pool:
        watching = pool.submit(watch, guest)
        try:
            before = referee.get("/view").json()
            fight_a_round()
            assert guest.get("/view").json()["encounter"]["round"] == before["encounter"]["round"] + 1

            undo = {"command_type": "undo", "to_seq": before["seq"]}
            assert players[0].post("/commands", json=undo).status_code == 403
            assert referee.post("/commands", json=undo).status_code == 200
            assert referee.get("/view").json() | {"seq": before["seq"]} == before

            hold = {"command_type": "declare", "character_id": A, "action": "hold"}
            assert [each.post("/commands", json=hold).status_code for each in (guest, players[1])] == [403, 403]
            assert guest.get("/options").json() == []
            while guest.get("/view").json()["mode"] == "battle":
                fight_a_round()
        finally:
            session.execute(cmd.AddJournalEntry("The end."))
        told = watching.result()

    assert guest.get("/view").json()["mode"] == "exploring"
    assert [each["seq"] for each in told] == [each.seq for each in session.player().log()]
    assert sum(event["code"] == "session.undone" for each in told for event in each["events"]) == 1
    declared = {(each.actor, each.command.character_id) for each in session.log() if type(each.command) is cmd.Declare}
    assert declared == set(PLAYERS.items())
    verdict = referee.get("/audit").json()
    assert (verdict["differences"], len(verdict["undos"])) == ([], 1)
