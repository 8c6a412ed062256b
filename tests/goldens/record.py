"""Records the goldens of today's rules: the fewest short seeded games that between them hold every command and event.

They are pinned as they are recorded. Released ones stand for what users have stored, and are refused.
"""

import json
import shutil
import sys
from contextlib import closing
from datetime import datetime
from itertools import islice
from pathlib import Path

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import entry as entry_module
from delvelog.domain.base.values import by_tag
from delvelog.domain.entry import RULES_VERSION, EngineCommand
from delvelog.domain.events import EVENTS
from delvelog.replay import rebuild
from delvelog.testing.fuzzer import Plan
from delvelog.testing.trial import Trial
from tests.campaigns.games import HOME, module
from tests.campaigns.games import play as play_all
from tests.goldens.pins import write_pins
from tests.goldens.released import RELEASED
from tests.magic.casters import caster, declare
from tests.saves import made
from tests.scenes import ENTER, TOLL_STAIRS, A, B, attack, corridor, fight, hall, hero, hold

TODAY = Path(__file__).parent / f"rules-{RULES_VERSION}"
TYPES = {*cmd.COMMANDS, *by_tag(EngineCommand, entry_module), *EVENTS}
GAME_LENGTH, MOST_GAMES = 150, 500
HARDY = 60


def types_in(entries):
    return {name for entry in entries for name in (entry.command.command_type, *(each.code for each in entry.events))}


def ending(path):
    """Facts that no later rule may change."""
    view = rebuild(path).view()
    party = {each.id: [each.current_hp, each.xp, each.inventory.purse.value_cp] for each in view.party}
    return {"seq": view.seq, "mode": view.mode, "clock": view.clock_rounds, "flags": view.flags, "party": party}


def staged(engine):
    """What random commands can't reach, or seldom do."""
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
        engine, "kobold", {"command_type": "add_member", "character": caster(*["charm_person"] * 3)}, distance=120
    )
    while session.view().encounter:
        session.execute(fight(hold(), declare("charm_person", "charm", by=B)))
    session.execute(cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=200))
    session.execute(cmd.EndEncounter()), session.execute(cmd.ClearCondition("monster-0001", "charmed"))
    yield "follower", session
    session = meeting(
        engine, "ogre", {"command_type": "add_member", "character": caster(*["polymorph_others"] * 2)}, distance=60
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


def play(game, length, path=None):
    """The types that a game holds, each with the number of commands that it took to reach."""
    plan, reached = Plan(0), {}
    with closing(Trial(plan.table(game), stride=10**9)) as trial:
        for count, command in enumerate(islice(plan.commands(game, trial), length), 1):
            if (receipt := trial.session.execute(command, actor="dm")).accepted:
                for name in (command.command_type, *(event.code for event in receipt.events)):
                    reached.setdefault(name, count)
        if path:
            trial.session.export(path)
    return reached


def record():
    if TODAY in RELEASED:
        sys.exit(f"{TODAY.name} is released, and is never recorded again. If outcomes change, raise RULES_VERSION.")
    shutil.rmtree(TODAY, ignore_errors=True)
    TODAY.mkdir()
    with delvelog.open("memory://", clock=lambda: datetime(2000, 1, 1)) as engine:
        for name, session in staged(engine):
            session.export(TODAY / f"{name}.jsonl")

    def missing():
        return TYPES - types_in(entry for path in TODAY.glob("*.jsonl") for entry in rebuild(path).log())

    games, unseen = {}, missing()
    while unseen and len(games) < MOST_GAMES:
        games[len(games)] = reached = play(len(games), GAME_LENGTH)
        unseen -= reached.keys()
    while wanted := missing() - unseen:
        game = max(games, key=lambda each: len(wanted & games[each].keys()))
        play(game, max(games[game][name] for name in wanted & games[game].keys()), TODAY / f"game-{game}.jsonl")
    endings = ",\n".join(f' "{path.name}": {json.dumps(ending(path))}' for path in sorted(TODAY.glob("*.jsonl")))
    (TODAY / "endings.json").write_text(f"{{\n{endings}\n}}\n")
    write_pins(TODAY, RULES_VERSION)
    if unseen:
        sys.exit(f"No game holds {', '.join(sorted(unseen))}: stage one in {__file__}")


if __name__ == "__main__":
    record()
