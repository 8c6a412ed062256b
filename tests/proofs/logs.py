"""Logs of any length, and their leaves as the docs define them."""

import hmac
from hashlib import sha256

from tests.sessions.games import ROLL, start

SEED = 7


def rolled(engine, size, name="friday"):
    session = start(engine, name)
    for _ in range(size - 1):
        session.execute(ROLL)
    return session


def leaves_in(path):
    key, lines = SEED.to_bytes(16, "big"), path.read_bytes().splitlines()[:-1]
    return [hmac.digest(key, b"delvelog.leaf:" + line[9:73], "sha256") + sha256(line[75:]).digest() for line in lines]
