import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice

import httpx
import msgspec
import pytest

from delvelog.replay import verify
from tests.postgres import PASSWORD
from tests.scenes import A, B
from tests.service.conftest import EXAMPLE

ENTER = {"command_type": "enter_dungeon", "dungeon_id": "hall"}
EAST = {"command_type": "move_party", "direction": "east"}
NOTE = {"command_type": "record_note", "text": "SECRET"}
READINGS = ["/view", "/projections/party", "/events", "/audit", "/menu", "/patches", "/wallet", "/board"]
ROUTES = [("POST", "/commands"), ("POST", "/purchases"), *(("GET", each) for each in READINGS)]


def write(text):
    return {"command_type": "add_journal_entry", "text": text}


def post(client, command, **headers):
    return client.post("/commands", json=command, headers={key.replace("_", "-"): headers[key] for key in headers})


@contextmanager
def listening(client, **headers):
    """Yields an iterator of each event's id and data."""

    def events(response):
        fields = {}
        for line in response.iter_lines():
            name, _, value = line.partition(": ")
            fields[name] = value
            if not line and "data" in fields:
                yield fields["id"], json.loads(fields.pop("data"))

    with client.stream("GET", "/events", headers=headers) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        yield events(response)


def crowd(service, session, commands_each):
    """50 clients. Each gives up on the first reply to a command, retries until it has one, and then asks once more."""

    def until_answered(client, key):
        for _ in range(200):
            with suppress(httpx.TransportError):
                if (response := post(client, write(key), Idempotency_Key=key)).status_code != 503:
                    return response.raise_for_status().json()
            time.sleep(0.1)
        raise AssertionError(f"{key} was never answered")

    def play(number):
        client, receipts = service.client(session.name, actor=f"client-{number}"), {}
        for key in (f"{number}/{turn}" for turn in range(commands_each)):
            with suppress(httpx.TransportError):
                impatient = httpx.Timeout(30, read=0.001)
                client.post("/commands", json=write(key), headers={"Idempotency-Key": key}, timeout=impatient)
            receipts[key] = until_answered(client, key)
            assert until_answered(client, key) == receipts[key]
        return receipts

    with ThreadPoolExecutor(50) as pool:
        acknowledged = {key: got["seq"] for receipts in pool.map(play, range(50)) for key, got in receipts.items()}
    assert {entry.command.text: entry.seq for entry in session.log(0)} == acknowledged
    assert session.seq == 50 * commands_each
    assert verify(session).ok


def test_fifty_clients_that_retry_lose_and_repeat_nothing(service):
    crowd(service, service.start(), 3)


@pytest.mark.soak
def test_nothing_is_lost_or_repeated_when_a_worker_is_killed_and_the_database_restarted(own_service, postgres):
    session = own_service.start()
    with ThreadPoolExecutor(1) as pool:
        played = pool.submit(crowd, own_service, session, 30)
        while session.seq < 200 and not played.done():
            time.sleep(0.05)
        os.kill(own_service.workers()[0], signal.SIGKILL)
        own_service.workers(started=3)
        assert session.seq < 1500
        postgres.stop()
        postgres.start()
        played.result()


def test_each_worker_sees_what_the_other_wrote(service):
    client = service.client(service.start().name, "player")
    receipts = []
    for paused, command, key in zip(service.workers() * 2, [ENTER, ENTER, EAST, EAST], "aabc", strict=True):
        os.kill(paused, signal.SIGSTOP)
        try:
            receipts.append(post(client, command, Idempotency_Key=key).json())
        finally:
            os.kill(paused, signal.SIGCONT)
    assert [each["seq"] for each in receipts] == [1, 1, 2, 3]
    assert client.get("/view").json()["location"]["position"] == [2, 0]


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_a_missing_wrong_or_other_sessions_token_is_refused(service, method, route):
    session = service.start()
    client = service.client(session.name)
    elsewhere = service.client("elsewhere").headers["Authorization"]
    stored_name = next((service.folder / "grants").iterdir()).stem
    del client.headers["Authorization"]
    sent = [{}, *({"Authorization": each} for each in ("Bearer", "Bearer x", f"Bearer {stored_name}", elsewhere))]
    statuses = [client.request(method, route, json=NOTE, headers=headers).status_code for headers in sent]
    assert statuses == [401, 401, 401, 401, 403]
    assert session.seq == 0


def test_a_player_is_refused_the_referees_route_commands_and_characters(service):
    session = service.start()
    player = service.client(session.name, "player", "ann", [A])
    assert player.get("/audit").status_code == 403
    assert player.get("/projections/triggers").status_code == 400
    assert post(player, NOTE).status_code == 403
    assert post(player, {"command_type": "extinguish_source", "character_id": B}).status_code == 403
    assert post(player, {"command_type": "extinguish_source", "character_id": A}).status_code == 409
    audit = service.client(session.name).get("/audit", params={"head": session.head}).json()
    assert (audit["status"], audit["entries"]) == ("verified", 1)


def test_each_role_reads_its_own_view_and_projections(service):
    session = service.start()
    session.execute({"command_type": "set_flag", "key": "SECRET", "value": True})
    for role, reader in (("referee", session), ("player", session.player())):
        client = service.client(session.name, role)
        assert client.get("/view").content == msgspec.json.encode(reader.view())
        assert client.get("/view?at=0").content == msgspec.json.encode(reader.view(0))
        assert client.get("/projections/party").content == msgspec.json.encode(reader.project("party"))
        assert ("SECRET" in client.get("/view").text) == (role == "referee")


def test_if_match_holds_a_command_to_the_view_that_it_was_based_on(service):
    client = service.client(service.start().name, "player", "ann")
    seen = client.get("/view").headers["ETag"]
    first = post(client, ENTER, If_Match=seen, Idempotency_Key="a")
    assert post(client, EAST, If_Match=seen).status_code == 412
    assert post(client, ENTER, If_Match=seen, Idempotency_Key="a").json() == first.json()
    assert post(client, EAST, If_Match=first.headers["ETag"]).json()["seq"] == 2


def test_bad_input_is_explained_and_writes_nothing(service):
    session = service.start()
    client = service.client(session.name)
    post(client, NOTE, Idempotency_Key="used")
    for response, status, words in [
        (post(client, ENTER, Idempotency_Key="used"), 400, "already used"),
        (post(client, ENTER, Idempotency_Key="k" * 257), 400, "256"),
        (post(client, ENTER, If_Match="1"), 400, "quotes"),
        (post(client, {"command_type": "fly"}), 400, "'fly'"),
        (post(client, EAST), 409, "wrong_mode"),
        (post(client, write("x" * 2**20)), 413, "1 MiB"),
        (client.post("/commands", content=b"\xff"), 400, "UTF-8"),
        (client.post("/commands", content=b'{"a":' * 10**5), 400, "JSON"),
        (client.get("/view?at=9"), 400, "no entry 9"),
        (client.get("/events", headers={"Last-Event-ID": "soon"}), 422, "integer"),
        (service.client("unstarted").get("/view"), 404, "not been started"),
    ]:
        assert (response.status_code, words in response.text) == (status, True), response.text
        assert PASSWORD not in response.text and "PostgreSQL" not in response.text
    assert [(entry.actor, entry.request_id) for entry in session.log(0)] == [("dm", "used")]


def test_events_come_live_and_resume_after_the_last_id(service):
    session = service.start()
    client = service.client(session.name)
    with listening(client) as events:
        assert next(events)[0] == "0"
        session.execute(write("one\n\ndata: line"))
        last_id, entry = next(events)
        assert entry["command"] == write("one\n\ndata: line")
    session.execute(write("missed"))
    with listening(client, **{"Last-Event-ID": last_id}) as events:
        post(client, write("live"))
        assert [entry["command"]["text"] for _, entry in islice(events, 2)] == ["missed", "live"]


def test_a_players_events_hold_no_secret_and_end_when_the_token_is_revoked(service):
    import tokens

    session = service.start()
    client = service.client(session.name, "player")
    for command in (NOTE, ENTER, NOTE):
        session.execute(command)
    with listening(client) as events:
        told = list(islice(events, 2))
        session.execute(EAST)
        told.append(next(events))
        tokens.file_of(client.headers["Authorization"].split()[1]).unlink()
        assert list(events) == []
    assert [seq for seq, _ in told] == ["0", "2", "4"]
    assert not any(secret in json.dumps(told) for secret in ("SECRET", "seed", "hash"))
    assert client.get("/view").status_code == 401


def test_events_end_when_the_session_is_deleted(service):
    session = service.start()
    client = service.client(session.name)
    with listening(client) as events:
        assert next(events)[0] == "0"
        service.engine.delete(session.name)
        assert list(events) == []
    assert client.get("/view").status_code == 404
    assert "Traceback" not in service.log.read_text()


def test_a_command_that_waits_for_the_database_holds_up_no_other_request(service, postgres):
    session = service.start()
    client = service.client(session.name)
    waiting = "SELECT pid FROM pg_locks WHERE NOT granted"
    with ThreadPoolExecutor(1) as pool, postgres.connect() as holder:
        os.kill(paused := service.workers()[0], signal.SIGSTOP)
        try:
            with holder.transaction():
                for schema, table in postgres.execute("SELECT schemaname, relname FROM pg_stat_user_tables"):
                    holder.execute(f'LOCK TABLE "{schema}"."{table}" IN EXCLUSIVE MODE')
                sent = pool.submit(post, client, ENTER)
                while not postgres.execute(waiting) and not sent.done():
                    time.sleep(0.01)
                assert client.get("/view", headers={"Authorization": "Bearer x"}).status_code == 401
                assert not sent.done()
        finally:
            os.kill(paused, signal.SIGCONT)
    assert sent.result().json()["seq"] == 1


def test_it_listens_on_loopback_and_takes_the_token_that_the_script_prints(service):
    session = service.start()
    command = [sys.executable, EXAMPLE / "tokens.py", session.name, "player", "ann", "--member", A]
    token = subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
    post(service.client(session.name), ENTER, Authorization=f"Bearer {token}")
    assert [(entry.actor, entry.seat) for entry in session.log(0)] == [("ann", True)]
    assert f"running on http://127.0.0.1:{service.port}" in service.log.read_text()
