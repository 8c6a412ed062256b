"""A worker process: `python writer.py STORE ACTOR COUNT ring|roll`.

It says `ready`, waits for a line, then sends each command twice and prints each receipt's request id and `seq`.
"""

import sys

import delvelog

COMMANDS = {
    "ring": {"command_type": "set_flag", "key": "bell", "value": True},
    "roll": {"command_type": "roll_dice", "expression": "3d6"},
}


def main(store, actor, count, command):
    with delvelog.open(store) as engine:
        session = engine.session("friday")
        print("ready", flush=True)
        input()
        for number in range(int(count)):
            first = session.execute(COMMANDS[command], actor=actor, request_id=str(number))
            print(f"{actor} {number} {first.seq}\n", end="", flush=True)
            assert session.execute(COMMANDS[command], actor=actor, request_id=str(number)) == first


if __name__ == "__main__":
    main(*sys.argv[1:])
