"""Two games that differ only in a secret look the same from a seat, until the secret has a visible effect."""

from copy import deepcopy
from hashlib import sha256

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import game
from delvelog.domain.base.grid import STEPS
from tests.scenes import ENTER, A, B, corridor, hall, hero, room

MARKER = "MARKER"
CHEST = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 9}}
PLAIN = corridor(
    4, height=2, doors={2: {}}, areas=[room(1, features=[CHEST]), room(2), room(3)], wandering={"chance_in_six": 1}
)
PARTY = [hero("thief", hp=99, packs=["torch"] * 9 + ["tinder_box", "thieves_tools"]), hero("elf", hp=99)]
EFFECT = {"damage_dice": "1d4", "manual": MARKER}

PLAYERS_COMMANDS = [
    *map(cmd.MoveParty, ["east", "east", "east", "west", "west", "south", "north"]),
    *(kind(side) for kind in (cmd.OpenDoor, cmd.CloseDoor, cmd.WedgeDoor) for side in ("east", "west", "south")),
    *(kind(side, A) for kind in (cmd.ListenAtDoor, cmd.ForceDoor, cmd.PickLock) for side in list(STEPS)[1:3]),
    *(cmd.Search(who, kind) for who in (A, B) for kind in ("secret_doors", "room_traps")),
    *(kind(A, name) for kind in (cmd.InspectTreasure, cmd.RemoveTreasureTrap) for name in ("chest", "hidden")),
    *map(cmd.TakeTreasure, ["chest", "hidden", "cache-0001"]),
    cmd.LightSource(A, "torch"),
    cmd.Rest("turn"),
    cmd.Evade(),
    cmd.Wait(),
]


def with_a_room_trap(level, commands):
    level["areas"][1]["trap"] = {"kind": "room", "trigger": "enter", "effect": EFFECT}
    return lambda event: event.code.startswith("exploration.trap")


def with_a_door_trap(level, commands):
    level["areas"][1]["trap"] = {"kind": "room", "trigger": "open", "effect": EFFECT}
    return lambda event: event.code.startswith("exploration.trap")


def with_a_treasure_trap(level, commands):
    level["areas"][0]["features"][0]["trap"] = {"kind": "treasure", "trigger": "open", "effect": EFFECT}
    return lambda event: event.code.startswith("exploration.trap")


def with_a_secret_door(level, commands):
    level["edges"]["1,1:north"] = {"kind": "door", "door": {"kind": "secret", "locked": True}}
    commands.append(cmd.SetDoorState("hall", 1, 1, 0, "south", open=True))
    return lambda event: event.code == "exploration.door.found"


def with_a_flag_a_mark_and_a_note(level, commands):
    commands += [cmd.SetFlag(MARKER, MARKER), cmd.MarkTriggerFired(MARKER), cmd.RecordNote(MARKER), cmd.RollDice("9d6")]
    return lambda event: False


def with_another_last_room(level, commands):
    ghouls = {"monsters": [{"template_id": "ghoul", "count_dice": "1d6"}]}
    hidden = CHEST | {"id": "hidden", "description": MARKER}
    level["areas"][2] |= {"name": MARKER, "encounter": ghouls, "treasure": {"letters": ["A"]}, "features": [hidden]}
    return lambda event: getattr(event, "location_id", None) == "room-3"


def without_positions(value):
    if isinstance(value, dict):
        return {key: without_positions(each) for key, each in value.items() if key != "at" and not key.endswith("seq")}
    return [without_positions(each) for each in value] if isinstance(value, list | tuple) else value


def all_that_is_told(seat, receipt):
    told = [receipt, seat.view(), list(seat.log()), *map(seat.project, ("party", "journal", "treasure"))]
    return without_positions(msgspec.to_builtins(told))


SECRETS = [
    with_a_room_trap,
    with_a_door_trap,
    with_a_treasure_trap,
    with_a_secret_door,
    with_a_flag_a_mark_and_a_note,
    with_another_last_room,
]


@pytest.mark.parametrize("secret", SECRETS)
@settings(max_examples=20)
@given(random=st.randoms(use_true_random=True))
def test_a_secret_does_not_show_before_it_has_an_effect(secret, random):
    level, hidden_commands = deepcopy(PLAIN), []
    shows = secret(level, hidden_commands)
    luck, nth = random.random(), {}

    def by_purpose(stream, n, sides):
        """A hidden roll in one game moves no die in the other."""
        first = nth.setdefault(stream, n)
        return 1 + sha256(f"{luck}:{turn}:{stream}:{n - first}".encode()).digest()[0] % sides

    with pytest.MonkeyPatch.context() as patch, delvelog.open("memory://") as engine:
        patch.setattr(game, "seeded", lambda seed: by_purpose)
        plain, other = engine.start("plain", hall(PLAIN), PARTY), engine.start("other", hall(level), PARTY)
        turn = -1
        assert all(other.execute(command).accepted for command in hidden_commands)
        opening = [ENTER, *[cmd.LightSource(A, "torch")] * 3, cmd.MoveParty("east"), cmd.OpenDoor("east")]
        for turn, command in enumerate(opening + random.choices(PLAYERS_COMMANDS, k=30)):  # noqa: B007
            outputs = []
            for seat in (plain.player("p"), other.player("p")):
                nth.clear()
                outputs.append(all_that_is_told(seat, receipt := seat.execute(command)))
            if any(map(shows, receipt.events)):
                return
            assert outputs[0] == outputs[1]
            assert MARKER not in str(outputs[1])
