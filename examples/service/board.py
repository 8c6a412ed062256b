"""A leader board of the XP earned in every session. The engine sees to undos, forks and deletions."""

from contextlib import suppress
from typing import Any

from database import Database

import delvelog
from delvelog.domain.events import XpAdjustedEvent, XpAwardedEvent


class Board(delvelog.ReadModel):
    name, version = "board", 1

    def __init__(self, database: Database) -> None:
        self._database, self._sql = database, database.sql

    def create(self, db: Any) -> None:
        db.execute(self._sql("DROP TABLE IF EXISTS {}awards"))
        db.execute(self._sql("CREATE TABLE {}awards (session TEXT, seq BIGINT, member TEXT, xp BIGINT)"))
        db.execute(self._sql("CREATE INDEX awards_by_entry ON {}awards (session, seq)"))

    def apply(self, db: Any, session: str, entry: delvelog.Entry) -> None:
        for event in entry.events:
            match event:
                case (
                    XpAwardedEvent(character_id=member, modified_award=xp)
                    | XpAdjustedEvent(character_id=member, amount=xp)
                ):
                    db.execute(self._sql("INSERT INTO {}awards VALUES (?, ?, ?, ?)"), (session, entry.seq, member, xp))

    def retract(self, db: Any, session: str, after: int) -> None:
        db.execute(self._sql("DELETE FROM {}awards WHERE session = ? AND seq > ?"), (session, after))

    def leaders(self, engine: delvelog.Engine) -> list[tuple[str, int]]:
        """The names and XP of the ten who have earned most, up to the present."""
        engine.update(self)
        ranking = "SELECT session, member, SUM(xp) FROM {}awards GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10"
        with self._database.transaction() as db:
            rows = db.execute(self._sql(ranking)).fetchall()
        leaders = []
        for session, member, xp in rows:
            with suppress(delvelog.SessionNotFoundError):  # it was deleted just now
                party = engine.session(session).project("party")
                leaders += [(each.name, int(xp)) for each in party.members if each.id == member]
        return leaders


if __name__ == "__main__":
    database = Database()
    with delvelog.open(database.store) as engine:
        for name, xp in Board(database).leaders(engine):
            print(f"{xp:>9,} XP  {name!r}")
