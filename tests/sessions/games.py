"""A small game whose every command leaves a count behind, so that a lost or doubled one shows."""

from delvelog.domain import commands as cmd
from tests.scenes import A, hall, hero

BELL = {
    "id": "bell",
    "when": {"pattern_type": "flag_set", "key": "bell"},
    "repeatable": True,
    "consequences": [{"command_type": "award_xp", "character_id": "@party", "amount": 1}],
}
ADVENTURE = hall(triggers=[BELL])
BATCH = 3  # the flag, the trigger's mark, and the award
ROLL = cmd.RollDice("3d6")


def start(engine, name="friday", **options):
    return engine.start(name, ADVENTURE, [hero()], seed=7, **options)


def ring(value=True):
    return cmd.SetFlag("bell", value)


def award(amount):
    return cmd.AwardXP(A, amount)


def xp(session, at=None):
    return session.view(at).party[0].xp
