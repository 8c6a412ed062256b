"""The example's client, against a service that signs."""

import sqlite3
from contextlib import closing

import pytest

from delvelog import audit
from delvelog.replay import verify
from tests.service.conftest import serving
from tests.service.test_service import NOTE, write

PRIVATE, PUBLIC = audit.generate_key("games.example.org")


@pytest.fixture(scope="module")
def signing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signing")
    with serving(str(folder / "games.db"), folder, PRIVATE) as service:
        yield service


def visit(service, session, file, key=PUBLIC):
    import client

    return closing(client.checked_events(service.client(session.name, "player"), client.Witness(key, file)))


def copy(source, target):
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)


def test_each_event_comes_under_a_checkpoint_that_follows_from_the_last(signing, tmp_path):
    session, file, notes = signing.start(), tmp_path / "seen.txt", []
    for _ in range(2):
        with visit(signing, session, file) as events:
            for _ in session.player().log():
                next(events)
            for text in ("one", "two\u2028lines"):
                session.execute(NOTE), session.execute(write(text))
                assert text in next(events)
                notes.append(file.read_text("utf-8"))
    assert [audit.open_checkpoint(note, PUBLIC).size for note in notes] == [3, 5, 7, 9]
    assert verify(session, checkpoints=notes, key=PUBLIC).ok
    _, stranger = audit.generate_key("games.example.org")
    with visit(signing, session, tmp_path / "new.txt", stranger) as events, pytest.raises(audit.SignatureError):
        next(events)
    assert PRIVATE[-30:] not in signing.log.read_text()


@pytest.mark.parametrize("replayed", [0, 1, 3])
def test_a_history_that_was_cut_or_played_again_is_noticed(signing, tmp_path, replayed):
    import client

    session, file, store = signing.start(), tmp_path / "seen.txt", signing.folder / "games.db"
    copy(store, tmp_path / "backup.db")
    session.execute(write("The dragon dies."))
    with visit(signing, session, file) as events:
        next(events)
    held = file.read_bytes()
    copy(tmp_path / "backup.db", store)
    for _ in range(replayed):
        session.execute(write("The dragon lives."))
    with visit(signing, session, file) as events, pytest.raises(client.Dishonest, match="Keep both"):
        next(events)
    assert file.read_bytes() == held
    assert audit.open_checkpoint((tmp_path / "seen.txt.offered").read_text("utf-8"), PUBLIC).size == 1 + replayed
