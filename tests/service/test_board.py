import os
import subprocess
import sys

import delvelog
from delvelog.domain import commands as cmd
from tests.scenes import A, hall, hero
from tests.service.conftest import EXAMPLE


def test_it_counts_no_xp_that_was_undone_copied_or_deleted(durable_store):
    def board():
        printed = subprocess.check_output(
            [sys.executable, EXAMPLE / "board.py"], env=os.environ | {"DELVELOG_STORE": durable_store}
        )
        return [" ".join(line.split()) for line in printed.decode().splitlines()]

    with delvelog.open(durable_store) as engine:
        friday, monday = (engine.start(name, hall(), [hero(name=name, level=9)]) for name in ("Ann", "Bo"))
        friday.execute_all([cmd.AwardXP(A, 310), cmd.AdjustXP(A, -10, "a slip"), cmd.AwardXP(A, 50_000)])
        monday.execute(cmd.AwardXP(A, 5))
        assert board() == ["50,300 XP 'Ann'", "5 XP 'Bo'"]
        fork = engine.fork("Ann", "what-if")
        friday.execute(cmd.Undo()), fork.execute(cmd.AwardXP(A, 7)), engine.delete("Bo")
        assert board() == ["300 XP 'Ann'", "7 XP 'Ann'"]
