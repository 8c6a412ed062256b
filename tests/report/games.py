"""A short game with a little of everything. Whatever players must not learn holds the word `secret`."""

from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from tests.scenes import EAST, ENTER, WEST, A, B, C, corridor, hall, hero, room

SEED = 918273645546372819


def adventure(secret="SECRET", *, title="The Hall", vault="The vault", vault_id="vault", beyond=6):
    chest = {"id": "chest", "kind": "treasure_cache", "description": secret, "coins": {"gp": 120, "sp": 7}}
    chest["valuables"] = [{"kind": "gem", "name": vault, "value_gp": 50}]
    trap = {"kind": "room", "trigger": "enter", "effect": {"manual": secret}}
    areas = [
        room(2, id=vault_id, name=vault, description=secret, features=[chest]),
        room(beyond - 1, id=f"{secret}-room", name=secret, trap=trap),
    ]
    level = corridor(beyond, doors={2: {}, 4: {"kind": "secret"}}, areas=areas, guidance=secret)
    alarm = {
        "id": f"{secret}-alarm",
        "when": {"pattern_type": "area_entered", "dungeon_id": "hall", "level_number": 1, "area_id": vault_id},
        "consequences": [
            {"command_type": "set_flag", "key": secret, "value": secret},
            {"command_type": "award_xp", "character_id": "@first", "amount": 1500},
        ],
        "narrative": {"fired": secret, "journal": f"We found {vault}."},
    }
    home = {"pattern": {"pattern_type": "town_entered"}}
    never = {"pattern": {"pattern_type": "flag_set", "key": f"{secret}-never"}}
    objectives = [{"id": "home", "name": "Come home", "when": home}, {"id": secret, "hidden": True, "when": never}]
    quest = {"id": "errand", "name": title, "objectives": objectives, "narrative": {"guidance": secret}}
    quest["activation"] = {"pattern": {"pattern_type": "dungeon_entered", "dungeon_id": "hall"}}
    return hall(level, name=title, description=secret, triggers=[alarm], quests=[quest])


def crypt(engine, name="crypt", *, leader="Aldith", actor="discord:42", secret="SECRET", **more):
    party = [
        hero(name=leader, gp=30, wields=["sword"], packs=["torch", "tinder_box"]),
        hero("magic_user", name="Børk", hp=4, spell_book=["sleep"], memorized_spells=[{"spell_id": "sleep"}]),
        hero("thief", name="Cade", hp=3),
    ]
    session = engine.start(name, adventure(secret, **more), party, seed=SEED)
    seat = session.player(actor)
    for command in [
        cmd.GrantItem(B, "potion_of_invisibility"),
        ENTER,
        EAST,
        cmd.OpenDoor("east"),
        EAST,
        cmd.RecordNote(secret),
        cmd.TakeTreasure("chest"),
        EAST,
        cmd.SpawnMonsters(template_id="orc", count_fixed=2, distance_feet=60),
        cmd.EngageBattle(),
        cmd.DealDamage(A, 3),
        cmd.DealDamage(C, 3),
        cmd.EndEncounter(defeated=True),
        cmd.GrantCoins(B, Coins(gp=1200)),
        WEST,
        cmd.OpenDoor("west"),
        WEST,
        WEST,
        cmd.TravelToTown(),
        cmd.RemoveMember(C),
    ]:
        if isinstance(command, cmd.EngageBattle) and session.view().mode == "battle":
            continue
        if isinstance(command, cmd.PlayerCommand):
            receipt = seat.execute(command, request_id=f"{secret}-{session.seq}")
        else:
            receipt = session.execute(command, actor=f"{secret}-referee")
        assert receipt.accepted, (command, receipt.rejections)
    return session


def first(session, code):
    """The first entry with an event of this code."""
    return next(entry for entry in session.log() if any(event.code == code for event in entry.events))
