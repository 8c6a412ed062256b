"""A table's own ways."""

from delvelog.domain import commands as cmd
from tests.scenes import A, B, hall, hero


def games(engine):
    session = engine.start("open-table", hall(), [hero(hp=60), hero()], seed=1)
    for command in (
        cmd.GrantValuable(character_id=A, name="ruby", value_gp=500),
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
    yield "open-table", session
