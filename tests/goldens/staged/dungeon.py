"""Rare turns of a fight or a delve, and what befalls a session as a whole."""

from delvelog.domain import commands as cmd
from tests.campaigns.games import HOME, module
from tests.campaigns.games import play as play_all
from tests.magic.casters import caster, declare
from tests.saves import made
from tests.scenes import ENTER, TOLL_STAIRS, A, B, attack, corridor, fight, hall, hero, hold

HARDY = 60


def games(engine):
    engine.import_save(made.save(**made.battle(made.monster(1))), "saved", seed=1)
    yield "import-and-fork", engine.fork("saved", "forked", seed=2)
    session = meeting(engine, "mummy")
    while session.view().party[0].current_hp == HARDY:
        session.execute(cmd.ClearCondition(A, "paralysed")), fight_a_round(session, hold())
    session.execute(cmd.EndEncounter()), session.execute(cmd.PlaceParty(cmd.Location("town")))
    session.execute(cmd.GrantItem(A, "potion_of_healing")), session.execute(cmd.UseItem(A, "magic-item-0001"))
    session.execute(cmd.GrantCoins(A, {"gp": 150})), session.execute(cmd.PurchaseHealing(A, "cure_disease"))
    yield "mummy-rot", session
    session = meeting(engine, "rust_monster", cmd.GrantItem(A, "sword_plus_3"), cmd.EquipItem(A, "magic-item-0001"))
    while session.view().encounter:
        fight_a_round(session, attack(A, "magic-item-0001"))
    yield "rust", session
    session = meeting(engine, "orc", distance=200)
    fight_a_round(session, cmd.BattleDeclaration(A, "move", move="retreat"))
    while session.view().encounter:
        session.execute(cmd.Wait())
    yield "long-run", session
    session = meeting(
        engine, "kobold", {"command_type": "bring_member", "character": caster(*["charm_person"] * 3)}, distance=30
    )
    while session.view().encounter:
        assert session.execute(fight(hold(), declare("charm_person", "charm", by=B))).accepted
    session.execute(cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=200))
    session.execute(cmd.EndEncounter()), session.execute(cmd.ClearCondition("monster-0001", "charmed"))
    yield "follower", session
    session = meeting(
        engine, "ogre", {"command_type": "bring_member", "character": caster(*["polymorph_others"] * 2)}, distance=30
    )
    for _ in range(2):
        session.execute(fight(hold(), declare("polymorph_others", "cast", "monster-0001", "kobold", by=B)))
    yield "polymorph", session
    yield "stubborn-traps", stubborn_traps(engine)
    session = engine.start("toll", hall(corridor(transitions=[TOLL_STAIRS])), [hero(packs=["torch"])], seed=1)
    session.execute(ENTER), session.execute(cmd.UseStairs())
    yield "toll", session
    session = engine.start("erasure", hall(), [hero()], seed=1, erasable=True)
    session.player("ann").execute(cmd.StirDice("a word of Ann's"), request_id="m-1")
    for actor in ("ann", "dm"):
        session.execute(cmd.AddJournalEntry(f"A line by {actor}."), actor=actor, metadata={"trace": "4bf9"})
        session.execute(cmd.RecordFact("chat.said", {"text": "Hello."}), actor=actor)
    session.execute(cmd.RollDice("3d6")), session.erase(actor="ann")
    yield "stir-and-erasure", session
    yield "campaign", campaign(engine)
    yield "chased-to-a-door", chased_to_a_door(engine)
    later_save = made.blocks(state={"opened_round": 60, "flags": {"lever": True}, "flag_rounds": {"lever": 90}})
    yield "import-of-records", engine.import_save(later_save, "records", seed=1).session


def chased_to_a_door(engine):
    """The door does not end the chase, so the state keeps which way the party ran."""
    session = engine.start("door", hall(corridor(doors={1: {}})), [hero(hp=HARDY)], seed=1)
    troll = cmd.SpawnMonsters(
        template_id="troll", count_fixed=1, distance_feet=200, stance="hostile", aware=True, party_aware=True
    )
    play_all(session, ENTER, cmd.OpenDoor("east"), cmd.MoveParty("east"), troll, cmd.Evade(through="west"))
    assert session.view().encounter.pursued
    return session


def stubborn_traps(engine):
    """A thief tries many chests, under the ruleset in which a trap that isn't removed stays as it was."""
    trap = {"kind": "treasure", "trigger": "open", "effect": {"damage_dice": "1d4"}}
    chests = [{"id": f"chest-{n}", "kind": "treasure_cache", "cell": [0, 0], "trap": trap} for n in range(8)]
    level = corridor(features=chests, wandering={"chance_in_six": 0})
    thief, ruleset = hero("thief", level=6, packs=["lantern", "oil_flask"]), {"failed_trap_removal_springs": False}
    session = engine.start("traps", hall(level), [thief], seed=1, ruleset=ruleset)
    session.execute(ENTER), session.execute(cmd.GrantItem(A, "tinder_box"))
    while not session.view().surroundings.lit:
        assert session.execute(cmd.LightSource(A, "lantern")).accepted
    for chest in chests:
        session.execute(cmd.InspectTreasure(A, chest["id"])), session.execute(cmd.RemoveTreasureTrap(A, chest["id"]))
    return session


def campaign(engine):
    """A key goes from one adventure to another that has its id, and to a third that is then given it."""
    charm = {"item_type": "gear", "id": "charm", "name": "Charm", "cost_gp": 0}
    session = engine.start("campaign", module("A"), [hero(packs=["charm"], homebrew={"items": [charm]})], seed=1)
    play_all(session, ENTER, cmd.MoveParty("east"), cmd.TakeTreasure("chest", A), HOME)
    session.begin(module("B")), session.begin(hall())
    assert session.amend(hall(name="The Great Hall", items=module("C")["items"])).accepted
    play_all(session, cmd.ResumeAdventure("A"))
    return session


def meeting(engine, monster, *preparations, distance=5):
    session = engine.start(monster, hall(), [hero(hp=HARDY, level=9)], seed=1)
    spawn = cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=distance)
    for command in (*preparations, ENTER, spawn, cmd.EngageBattle()):
        session.execute(command)
    return session


def fight_a_round(session, declaration):
    assert session.execute(fight(*[declaration] * len(session.view().encounter.declarers))).accepted
