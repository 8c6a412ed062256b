"""A short game, and the means to forge its log."""

import json
from hashlib import sha256

from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from tests.scenes import EAST, ENTER, WEST, A, B, corridor, hall, hero, room

CHEST = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 100}, "valuables": [{"kind": "gem", "value_gp": 50}]}
LEVER = {
    "id": "lever",
    "when": {"pattern_type": "flag_set", "key": "pulled"},
    "consequences": [cmd.AwardXP("@first", 500)],
    "narrative": {"journal": "Something shifts."},
}
ADVENTURE = hall(corridor(areas=[room(1, features=[CHEST])]), triggers=[LEVER])
PARTY = [hero(name="Åse", gp=20), hero("thief", name="Bo")]
# The flag is entry 5, and its three follow-ups are 6 to 8.
COMMANDS = [
    cmd.PurchaseEquipment(A, ("sword",)),
    ENTER,
    EAST,
    cmd.TakeTreasure("chest"),
    cmd.SetFlag("pulled", True),
    cmd.RollDice("2d6"),
    cmd.GrantCoins(B, Coins(sp=9, cp=9)),
    WEST,
    cmd.TravelToTown(),
    cmd.SellTreasure(("valuable-0001",)),
]
LAST = 13


def play_short_game(engine, name="friday"):
    session = engine.start(name, ADVENTURE, PARTY, seed=7)
    for command in COMMANDS:
        assert session.execute(command, actor="dm").accepted
    return session


def entries_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()[:-1]]


def forge(path, entries, separators=None):
    """Write entries with a sound chain and seal, using nothing of the engine's."""
    head, lines = "", []
    for seq, entry in enumerate(entries):
        fields = {key: value for key, value in (entry | {"seq": seq}).items() if key != "hash"}
        rest = json.dumps(fields, separators=separators)[1:]
        head = sha256((head + rest).encode()).hexdigest()
        lines.append(f'{{"hash":"{head}",{rest}\n')
    path.write_text("".join(lines) + json.dumps({"seal": {"entries": len(lines), "head": head}}) + "\n")
    return path
