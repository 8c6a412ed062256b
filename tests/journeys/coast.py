"""A small setting with no wandering monsters: a road, a river, and a desert in which to get lost."""

from delvelog.domain import commands as cmd
from tests.scenes import corridor, hall, hero

ROWS = ["SCCCSCCW", "CCFCCCCW", "DDDDDDDW", *["DDDDDDDW"] * 7]
SETTING = {
    "id": "coast",
    "name": "The Coast",
    "region": {
        "rows": ROWS,
        "legend": {"S": "settled", "C": "clear", "F": "forest", "D": "desert", "W": "water"},
        "routes": [
            {"kind": "road", "path": ["0101", "0201", "0301", "0401", "0501"]},
            {"kind": "trail", "path": ["0201", "0302", "0401"]},
            {"kind": "river", "path": ["0501", "0601", "0701"]},
        ],
        "places": [{"at": "0701", "name": "Gull Point", "description": "Gulls wheel <overhead>."}],
        "zones": [
            {"id": "calm", "chance_in_six": 0, "hexes": [f"{x:02}{y:02}" for x in range(1, 9) for y in range(1, 11)]}
        ],
        "charted": ["0101", "0201", "0301", "0401", "0501", "0601", "0701", "0302"],
    },
    "towns": [
        {"id": "ash", "at": "0101", "town": {"name": "Ashby"}},
        {"id": "salt", "at": "0501", "town": {"name": "Saltgate"}},
    ],
}
PLACEMENT = {"town": "ash", "dungeons": {"hall": {"at": "0302"}}}
ADVENTURE = hall(corridor(3))
PARTY = [hero(name=name, level=5, hp=40, gp=300, wields=["sword"]) for name in ("Hild", "Osric")]


def start(engine, name="s", seed=1):
    session = engine.start(name, ADVENTURE, PARTY, seed=seed, setting=SETTING, placement=PLACEMENT)
    for member in session.view().party:
        rations = {
            "command_type": "purchase_equipment",
            "character_id": member.id,
            "item_ids": ["rations_iron", "waterskin"],
        }
        assert session.execute(rations).accepted
    return session


def play(session, *commands):
    for command in commands:
        receipt = session.execute(command)
        assert receipt.accepted, receipt.rejections


def into_the_desert(engine, seed, name="s"):
    """Three hexes south of Ashby, by the party's reckoning."""
    session = start(engine, name, seed)
    play(session, cmd.SetOut(), cmd.Travel("south"), cmd.Travel("south"), cmd.Travel("south"))
    return session


def lost(engine):
    games = (into_the_desert(engine, seed, f"game-{seed}") for seed in range(100))
    return next(each for each in games if each.view().journey.hex != each.view().journey.believed_hex)
