"""Each id that players have not been shown is tried in each field of each command that a seat may send."""

import json

import msgspec
import pytest
from msgspec.structs import asdict, replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.rules.names import in_words
from delvelog.replay.fuzz.generators.adventures import BLADE, KEY
from tests.scenes import ENTER, A, corridor, hall, hero, room

CHEST = {"id": "far-chest", "kind": "treasure_cache", "cell": [4, 0], "item_ids": [KEY["id"]]}
VAULT = room(4, features=[CHEST], encounter={"monsters": [{"template_id": "orc", "count_fixed": 1}]})
HEX = json.loads(msgspec.json.encode(srd().spells["sleep"])) | {"id": "hex", "name": "Hex", "well_known": False}
ADVENTURE = hall(corridor(areas=[VAULT]), items=[KEY, BLADE | {"qualities": ["melee"]}], spells=[HEX])
SECRETS = ["hex", KEY["id"], BLADE["id"], "far-chest", "room-4"]
NOTHING = "no-such-thing"
SPELLS = ["light_mu", "magic_missile", "locate_object_mu"]
WIZARD = hero(
    "magic_user",
    level=3,
    hp=90,
    gp=9,
    wields=["dagger"],
    packs=["torch", "tinder_box", "holy_water"],
    spell_book=SPELLS,
    memorized_spells=[{"spell_id": each} for each in SPELLS],
)
SPAWN = cmd.SpawnMonsters(template_id="zombie", count_fixed=1, distance_feet=5)


def game(*commands):
    session = delvelog.open("memory://").start("s", ADVENTURE, [WIZARD, hero(hp=90)], seed=1)
    for command in (cmd.GrantItem(A, "potion_of_healing"), *commands):
        session.execute(command)
    return session


def with_guess(command, field, guess):
    return replace(command, **{field: (guess,) if isinstance(getattr(command, field), tuple) else guess})


def answer(seat, command, guess):
    params = msgspec.to_builtins(command)
    asked = seat.query(params.pop("command_type"), params)
    sent = seat.execute(command).rejections if asked.verdict == "illegal" else ()
    words = [seat.describe(each) for each in sent]
    return (
        msgspec.json.encode([asked.verdict, asked.data, sent, words])
        .decode()
        .replace(guess, "X")
        .replace(in_words(guess), "X")
    )


@pytest.mark.parametrize("commands", [(), (ENTER,), (ENTER, SPAWN, cmd.EngageBattle())])
def test_a_right_guess_is_answered_as_a_wrong_one(commands):
    seat, tried = game(*commands).player("ann"), 0
    kinds = {(type(each.command), getattr(each.command, "spell_id", None)): each.command for each in seat.options()}
    for command in kinds.values():
        for field in asdict(command):
            if field.endswith(("_id", "_ids")) or field == "targets":
                expected = answer(seat, with_guess(command, field, NOTHING), NOTHING)
                for secret in SECRETS:
                    assert answer(seat, with_guess(command, field, secret), secret) == expected, (command, field)
                    tried += 1
    assert tried > 40


def test_the_referee_and_a_party_that_has_the_item_are_told_that_it_is_not_for_sale():
    session, buy = game(), cmd.PurchaseEquipment(A, (KEY["id"],))
    assert session.execute(buy).rejections[0].code == "items.purchase.not_stocked"
    assert session.player().execute(buy).rejections[0].code == "session.command.unknown_item"
    session.execute(cmd.GrantItem(A, KEY["id"]))
    assert session.player().execute(buy).rejections[0].code == "items.purchase.not_stocked"


def test_a_player_can_pray_again_for_a_secret_spell_that_has_been_cast():
    boon = {"id": "boon", "name": "Boon", "tradition": "divine", "level": 1, "modes": {"cast": {}}}
    priest = hero("cleric", level=2, memorized_spells=[{"spell_id": "boon"}])
    seat = delvelog.open("memory://").start("game", hall(spells=[boon]), [priest], seed=1).player()
    assert seat.execute(cmd.CastSpell(A, "boon", "cast")).accepted and seat.execute(cmd.Rest("night")).accepted
    assert seat.execute(cmd.PrepareSpells(A, (cmd.MemorizedSpell("boon"),))).accepted
