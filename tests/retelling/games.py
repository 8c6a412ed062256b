"""Games to retell."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from delvelog.domain import commands as cmd
from tests.campaigns.games import play

TESTS = Path(__file__).parent.parent
# Fuzzed games with every kind of event, and those that release 1 stored.
RECORDED = sorted([*TESTS.glob("goldens/rules-*/*.jsonl"), *TESTS.glob("release_*/stored/*.jsonl")])


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 6, 19, tzinfo=UTC)

    def __call__(self):
        return self.now

    def wait(self, **span):
        self.now += timedelta(**span)


def slay_orcs(session, count):
    spawned = play(session, cmd.SpawnMonsters(template_id="orc", count_fixed=count, distance_feet=120))
    for orc in session.view().monsters:
        play(session, cmd.DealDamage(orc.id, 100))
    if session.view().encounter:
        play(session, cmd.EndEncounter(defeated=True))
    return spawned
