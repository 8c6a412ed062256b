"""A table's own ways."""

from delvelog.domain import commands as cmd
from tests.scenes import A, B, hall, hero


def games(engine):
    session = engine.start("open-table", hall(), [hero(hp=60), hero()], seed=1)
    for command in (
        cmd.GrantValuable(character_id=A, name="ruby", value_gp=500),
        cmd.RollTreasure("P", A),
        cmd.LeaveBehind(B),
        cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=60, name="Grub", stance="attacks"),
        cmd.SavingThrow(A, "death"),
        cmd.SetStance(stance="friendly"),
        cmd.CheckMorale(modifier=2),
        cmd.EndEncounter(),
        cmd.Rejoin(B),
        cmd.BringMember(session.characters()[0]),
    ):
        session.execute(command)
    away = engine.start("another-table", hall(), [hero()], seed=1)
    assert engine.transfer(B, session, away).accepted and engine.transfer(B, away, session).accepted
    session.execute_all([cmd.DealDamage(B, 99), cmd.RemoveMember(B)])
    yield "open-table", session
    rules = {"death_at": -10, "critical_hits": "max", "shield_splinter": True, "own_dice": True}
    session = engine.start("house-rules", hall(), [hero(hp=60, wields=["sword"], packs=["shield"]), hero()], seed=1)
    for command in (
        cmd.SetRuleset(rules),
        cmd.SetStat(A, "luck", 3),
        cmd.Say("Hail.", A),
        cmd.Say("Run.", A, (B,)),
        cmd.RollDice("1d20", "table", A),
        cmd.EquipItem(A, "shield"),
        cmd.DealDamage(B, 10),
        cmd.SpawnMonsters(template_id="ogre", count_fixed=3, distance_feet=5, stance="attacks"),
    ):
        session.execute(command)
    while session.view().party[0].inventory.shield:
        assert session.execute(cmd.Declare(A, "attack", splinter=True, rolls={"attack": 20, "damage": 1})).accepted
    yield "house-rules", session
