from hashlib import blake2b

import pytest

import delvelog
from delvelog.replay import verify
from tests.sessions.games import start

D1000 = {"command_type": "roll_dice", "expression": "d1000"}


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


def stir(nonce):
    return {"command_type": "stir_dice", "nonce": nonce}


def die(seed, nonces, n):
    key = seed.to_bytes(16, "big")
    for nonce in nonces:
        key = blake2b(nonce.encode(), key=key, digest_size=16).digest()
    return 1 + int.from_bytes(blake2b(f"adjudication:{n}".encode(), key=key, digest_size=16).digest(), "big") % 1000


def roll(session):
    return session.execute(D1000).events[0].total


def test_each_stir_keys_the_later_dice_and_everyone_is_told(engine):
    session = start(engine)
    assert roll(session) == die(7, [], 0)
    first, second = session.player("ann").execute(stir("tëa")), session.execute(stir("cake"))
    assert roll(session) == die(7, ["tëa", "cake"], 1)
    assert [told.events[0].nonce for told in session.player().log(0)] == ["tëa", "cake"]
    assert verify(session).ok and verify(session).stirs == (first.seq, second.seq)


def test_a_fork_keeps_the_stirred_key_unless_it_has_a_new_seed(engine):
    session = start(engine)
    session.execute(stir("tea"))
    assert roll(engine.fork(session, "same")) == die(7, ["tea"], 0)
    assert roll(engine.fork(session, "fresh", seed=9)) == die(9, [], 0)


@pytest.mark.parametrize("nonce", ["", "x" * 257, 4, None])
def test_a_nonce_is_short_text(engine, nonce):
    with pytest.raises(delvelog.InputError):
        start(engine).execute(stir(nonce))
