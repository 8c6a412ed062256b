"""Each player's credits. A purchase takes them in the command's own transaction, so both happen or neither does."""

import argparse
from typing import Any

from database import Database

import delvelog

PRICES = {"potion_of_healing": 5, "torch": 1}


class TooPoor(Exception):
    pass


def top_up(database: Database, actor: str, credits: int) -> None:
    with database.transaction() as db:
        db.execute(
            database.sql(
                "INSERT INTO {}wallets VALUES (?, ?) "
                "ON CONFLICT (actor) DO UPDATE SET credits = wallets.credits + excluded.credits"
            ),
            (actor, credits),
        )


def create_table(database: Database) -> None:
    with database.transaction() as db:
        db.execute(database.sql("CREATE TABLE IF NOT EXISTS {}wallets (actor TEXT PRIMARY KEY, credits BIGINT)"))


def balance(database: Database, actor: str) -> int:
    with database.transaction() as db:
        row = db.execute(database.sql("SELECT credits FROM {}wallets WHERE actor = ?"), (actor,)).fetchone()
    return row[0] if row else 0


def debit(database: Database, actor: str, price: int, db: Any, receipt: delvelog.Receipt) -> None:
    """For `before_commit`, which gives the last two. A refusal or a repeated request never calls it."""
    taking = database.sql("UPDATE {}wallets SET credits = credits - ? WHERE actor = ? AND credits >= ?")
    if not db.execute(taking, (price, actor, price)).rowcount:
        raise TooPoor(f"That costs {price} credits.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Add credits to a wallet in $DELVELOG_STORE, and print its balance.")
    parser.add_argument("actor")
    parser.add_argument("credits", type=int)
    given, database = parser.parse_args(), Database()
    create_table(database)
    top_up(database, given.actor, given.credits)
    print(balance(database, given.actor))
