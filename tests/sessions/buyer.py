"""A worker process: `python buyer.py STORE TABLE FIRST`. It buys for ever, paying from a wallet in the same commit."""

import sys
from contextlib import suppress
from itertools import count

import delvelog

TORCH = {"command_type": "grant_item", "character_id": "character-0001", "item_id": "torch"}


def debit(table, number):
    def pay(db, receipt):
        db.execute(f"UPDATE {table}wallets SET gp = gp - 1 WHERE id = {number % 4}")
        db.execute(f"INSERT INTO {table}debits VALUES ({number}, {receipt.seq})")
        if number % 7 == 0:
            raise LookupError("declined")

    return pay


def opened(store):
    while True:
        with suppress(delvelog.StoreError):  # the commit that was cut may be the opening's
            return delvelog.open(store)


def main(store, table, first):
    with opened(store) as engine:
        for number in count(int(first)):
            for _ in range(2):  # as after a reply that was lost
                with suppress(delvelog.StoreError, LookupError):
                    session = engine.session(f"s{number % 3}")
                    if session.execute(TORCH, request_id=str(number), before_commit=debit(table, number)).accepted:
                        print(number, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
