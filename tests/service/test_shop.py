"""The service's wallets, menus and patches."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from delvelog.domain import commands as cmd
from tests.scenes import EAST, ENTER, A, B

POTION = {"item_id": "potion_of_healing", "character_id": A}


def top_up(service, actor, credits):
    import database
    import wallets

    wallets.top_up(database.Database(service.store), actor, credits)


def test_a_purchase_and_its_debit_happen_together_and_once(service):
    session = service.start()
    ann = service.client(session.name, "player", "ann", [A])
    assert ann.post("/purchases", params=POTION).status_code == 402 and session.seq == 0
    top_up(service, "ann", 8), top_up(service, "ann", 9)

    def buy(key):
        return ann.post("/purchases", params=POTION, headers={"Idempotency-Key": key}).status_code

    assert [buy("first"), buy("first")] == [200, 200]
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(buy, "abcd")) == [200, 200, 402, 402]
    assert (session.seq, ann.get("/wallet").json()["credits"]) == (3, 2)


def test_nobody_pays_for_what_is_refused(service):
    session = service.start()
    top_up(service, "bo", 5)
    bo, guest = service.client(session.name, "player", "bo"), service.client(session.name, "guest", "bo")
    assert bo.post("/purchases", params=POTION | {"character_id": "nobody"}).status_code == 409
    assert bo.post("/purchases", params=POTION | {"item_id": "sword_plus_3"}).status_code == 400
    assert guest.post("/purchases", params=POTION).status_code == 403
    assert service.client(session.name, "player", "bo", [B]).post("/purchases", params=POTION).status_code == 403
    assert bo.get("/wallet").json()["credits"] == 5


def test_a_client_that_applies_the_patches_has_its_view(service):
    import watch

    session = service.start()
    player = service.client(session.name, "player")
    with closing(watch.views(player)) as views:
        assert next(views)["mode"] == "town"
        for command in (ENTER, EAST, cmd.Undo()):
            session.execute(command)
            assert next(views) == player.get("/view").json()


def test_a_menu_and_the_board(service):
    session = service.start()
    player = service.client(session.name, "player")
    member = next(item for item in player.get("/menu").json() if item["key"] == A)
    assert player.get("/menu", params={"key": member["key"]}).json()
    session.execute(cmd.AwardXP(A, 1_500))
    assert player.get("/board").json()[0] == {"name": session.view().party[0].name, "xp": 1_500}
