"""A player's client, which prints the game's events and holds the service to each checkpoint that it has signed."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import httpx
import msgspec

from delvelog import DelvelogError, audit


class Signed(msgspec.Struct):
    note: str
    proof: list[bytes]


class Dishonest(Exception):
    pass


class Witness:
    """Keeps the latest checkpoint in a file, so that a rewrite between two visits shows too."""

    def __init__(self, public_key: str, file: Path) -> None:
        self._key, self._file = public_key, file
        self._last = audit.open_checkpoint(file.read_text("utf-8-sig"), public_key) if file.exists() else None

    @property
    def size(self) -> int:
        return self._last.size if self._last else 0

    def check(self, signed: Signed) -> None:
        seen = audit.open_checkpoint(signed.note, self._key)
        offered = Path(f"{self._file}.offered")
        offered.write_bytes(signed.note.encode())
        if self._last and not audit.check_consistency(self._last, seen, signed.proof):
            raise Dishonest(f"The checkpoint in {offered} does not follow from the one in {self._file}. Keep both.")
        offered.replace(self._file)
        self._last = seen


def checked_events(client: httpx.Client, witness: Witness) -> Iterator[str]:
    """The JSON of each event, once a checkpoint covers it."""
    with client.stream("GET", "/events", headers={"Checkpoint-Size": str(witness.size)}) as response:
        for fields in server_sent(response.raise_for_status()):
            if fields.get("event") == "checkpoint":
                witness.check(msgspec.json.decode(fields["data"], type=Signed))
            elif int(fields["id"]) < witness.size:
                yield fields["data"]
            else:
                raise Dishonest(f"The service signed no checkpoint for entry {int(fields['id'])}.")


def server_sent(response: httpx.Response) -> Iterator[dict[str, str]]:
    # Not `iter_lines`, which also ends a line at Unicode's separators, and a player's text may hold those.
    rest = ""
    for text in response.iter_text():
        *events, rest = (rest + text).split("\n\n")
        for event in events:
            fields = dict(line.partition(": ")[::2] for line in event.split("\n"))
            if "data" in fields:
                yield fields


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Follow a game, as the bearer of $DELVELOG_TOKEN.")
    parser.add_argument("url", help="the session's, which ends in /sessions/NAME")
    parser.add_argument("--key", type=Path, required=True, help="the file of the service's public key")
    parser.add_argument("--keep", type=Path, required=True, help="the file for this session's latest checkpoint")
    parser.add_argument("--count", type=int, help="stop after so many events")
    given = parser.parse_args()
    if not (token := os.environ.get("DELVELOG_TOKEN")):
        parser.error("put your token in $DELVELOG_TOKEN")
    try:
        witness = Witness(given.key.read_text("utf-8-sig"), given.keep)
        with httpx.Client(base_url=given.url, headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
            for event in islice(checked_events(client, witness), given.count):
                print(json.dumps(json.loads(event)), flush=True)  # in ASCII, so that no text drives the terminal
    except Dishonest as error:
        sys.exit(str(error))
    except (DelvelogError, httpx.HTTPError, OSError, ValueError) as error:
        parser.exit(2, f"{error}\n")
