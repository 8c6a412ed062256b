"""No name, id or claimed source tells what it should not."""

from functools import partial

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.adventure.spoilers import public_id, public_name
from delvelog.projections.text.recap import recap
from delvelog.replay import verify
from delvelog.replay.history import reading_of
from delvelog.replay.tables import rows
from delvelog.report import report
from tests.campaigns.games import play
from tests.scenes import EAST, ENTER, A, corridor, hall, hero, room

TRAP = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "1"}}


def start(*areas, **more):
    return delvelog.open("memory://").start("game", hall(corridor(areas=list(areas)), **more), [hero(hp=90)], seed=1)


def all_that_is_told(game):
    seat = game.player("ann")
    told = list(seat.log())
    views = [seat.view(at) for at in range(game.seq + 1)], [each.view for each in seat.moments()]
    parts = [told, views, seat.options(), seat.menu(), seat.project("treasure"), list(map(seat.describe, told))]
    story = "".join(recap(partial(reading_of(game).walk, for_players=True)))
    data = report(game, player=True).partition('id="data"')[2].partition("</script>")[0]
    assert "moments" in data
    return (msgspec.json.encode(parts).decode() + story + data).lower()


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("Trapped Hallway", "A hallway"),
        ("Cave-In", "A room"),
        ("Secret Safe Room", "A room"),
        ("Pitch store", "Pitch store"),
    ],
)
def test_a_name_that_spoils_is_withheld(name, told):
    assert public_name(name) == told
    assert public_id(public_id(name)) == public_id(name)


def test_with_no_work_by_the_author_no_name_or_id_gives_a_secret_away():
    chest = {"id": "poisonNeedle_chest", "kind": "treasure_cache", "coins": {"gp": 5}}
    lever = {"id": "false-lever", "kind": "custom", "uses": [{"id": "open_chute", "label": "Pull it"}]}
    game = start(room(1, name="Trapped Hallway", features=[chest, lever]) | {"id": "pit_2"})
    play(game, ENTER, EAST)
    seat = game.player("ann")
    around = seat.view().surroundings
    assert (around.area_name, game.view().surroundings.area_name) == ("A hallway", "Trapped Hallway")
    assert game.view().surroundings.caches[0].feature_id == chest["id"]
    (lever,) = around.features
    before = all_that_is_told(game)
    assert seat.execute(cmd.Interact(A, lever.feature_id, lever.uses[0].use_id)).accepted
    receipts = [seat.execute(cmd.TakeTreasure(around.caches[0].feature_id)) for _ in range(2)]
    assert [each.accepted for each in receipts] == [True, False] and verify(game).ok
    told = before + all_that_is_told(game) + msgspec.json.encode(receipts).decode().lower()
    assert [
        word
        for word in ("trapped", "pit_2", "pit 2", "needle", "open_chute", "open chute", "false-lever", "false lever")
        if word in told
    ] == []


def test_a_name_is_told_once_the_trap_is_known_and_is_the_same_with_no_trap():
    games = [start(room(1, name="Trapped Hallway", **trap)) for trap in ({"trap": TRAP}, {})]
    for game in games:
        play(game, ENTER, cmd.PlaceParty(cmd.Location("dungeon", "hall", 1, (1, 0), "east")))
    assert games[0].player().view().surroundings == games[1].player().view().surroundings
    while not any(event.code == "exploration.trap.sprung" for entry in games[0].log() for event in entry.events):
        play(games[0], cmd.MoveParty("west"), EAST)
    assert games[0].player().view().surroundings.area_name == "Trapped Hallway"


def test_an_amended_player_name_holds_in_old_entries():
    game = start(room(1, name="Lair of the spy"))
    play(game, ENTER, EAST)
    assert "spy" in all_that_is_told(game)
    assert game.amend(hall(corridor(areas=[room(1, name="Lair of the spy", player_name="A study")]))).accepted
    told = all_that_is_told(game)
    assert "spy" not in told and "a study" in told


def test_only_a_follow_up_is_credited_and_every_row_has_its_actor():
    trigger = {"id": "prize", "when": {"pattern_type": "flag_set", "key": "won"}}
    trigger["consequences"] = [{"command_type": "award_xp", "character_id": "@first", "amount": 7}]
    game = start(triggers=[trigger])
    for command in (cmd.AwardXP(A, 5, source="quest:old-clamour"), cmd.AddJournalEntry("Hm.", source="quest:x")):
        game.execute(command, actor="forger")
    game.execute(cmd.SetFlag("won", True), actor="dm")
    assert [(row[-5], row[-1]) for _, row in rows(game, ["xp"])] == [(None, "forger"), ("trigger:prize", "dm")]
    assert [each.chain[0].source for each in game.why("xp").reasons] == [None, "trigger:prize"]
    assert list(game.log(source="quest")) == []
    assert game.project("journal").entries[0].source is None
