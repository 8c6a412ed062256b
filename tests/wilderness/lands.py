"""Small settings, and a party on the road in one."""

from delvelog.domain import commands as cmd
from delvelog.replay.fuzz.generators.settings import LEGEND
from delvelog.testing import Scene
from tests.scenes import A, hall, hero

LETTERS = {terrain: letter for letter, terrain in LEGEND.items()}
HOME = "0505"
NORTH, SOUTH, NIGHT = cmd.Travel("north"), cmd.Travel("south"), cmd.Rest("night")
COLUMN = [f"05{row:02}" for row in range(1, 10)]
PLACEMENT = {"town": "home", "dungeons": {"hall": {"at": "0504"}}}


def land(terrain="clear", *, rows=None, peaceful=True, towns=(), **region):
    """Nine hexes by nine of one terrain, with the town `home` in the middle."""
    rows = rows or [LETTERS[terrain] * 9] * 9
    hexes = [f"{x + 1:02}{y + 1:02}" for x in range(len(rows[0])) for y in range(len(rows))]
    zones = [{"id": "peace", "hexes": hexes, "chance_in_six": 0}] if peaceful else []
    home = {"id": "home", "at": HOME, "town": {"name": "Hearth"}}
    region = {"rows": rows, "legend": LEGEND, "zones": zones} | region
    return {"id": "vale", "name": "The Vale", "region": region, "towns": [home, *towns]}


def town(town_id, at, **more):
    return {"id": town_id, "at": at, "town": {"name": town_id.title()} | more}


def route(kind, path=COLUMN):
    return [{"kind": kind, "path": path}]


def coast(**region):
    """Home has the sea to the east of it."""
    return land(rows=["CCCCCWWWW"] * 9, **region)


def traveller(gp=0, **more):
    return hero(gp=gp, packs=["waterskin", *["rations_iron"] * 20], **more)


def in_town(setting, party=None, ruleset=None, placement=None, **more):
    adventure = hall(setting=setting, placement=placement or {"town": "home"}, **more)
    return Scene(adventure, party or [traveller()], ruleset)


def on_the_road(setting, *bought, **more):
    """With these kinds of transport, and no money left to weigh it down."""
    scene = in_town(setting, **more)
    if bought:
        scene.given(cmd.GrantCoins(A, cmd.Coins(gp=100_000)), *(cmd.BuyTransport(A, each) for each in bought))
        scene.given(cmd.Deposit(A, coins=scene.view().party[0].inventory.purse))
    return scene.given(cmd.SetOut())
