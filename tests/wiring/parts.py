"""Short ways to write an adventure's wiring."""

from delvelog.domain import commands as cmd

HALL = {"dungeon_id": "hall", "level_number": 1}
TURN = cmd.AdvanceTime(1, "turn")


def when(pattern_type, **fields):
    return {"pattern_type": pattern_type} | fields


def need(condition_type, **fields):
    return {"condition_type": condition_type} | fields


def do(command_type, **fields):
    return {"command_type": command_type} | fields


def trigger(pattern, *consequences, id="t", **more):
    return {"id": id, "when": pattern, "consequences": list(consequences)} | more


def counting(**patterns):
    """For each pattern, a trigger that counts its firings in the flag of that name."""
    return [trigger(each, do("increment_flag", key=key), id=key, repeatable=True) for key, each in patterns.items()]


def flagged(key, value=True, **more):
    return need("flag_equals", key=key, value=value, **more)
