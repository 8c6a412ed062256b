"""Bearer tokens: each is a file named by its digest, so the folder holds no secret and deleting a file revokes one."""

import argparse
import hashlib
import os
import secrets
from pathlib import Path
from typing import Literal

import msgspec


class Grant(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    session: str
    role: Literal["referee", "player", "guest"]
    # Written in every entry, for good: use an opaque id.
    actor: str
    # The characters that a player commands, or None for all.
    members: list[str] | None = None
    # Whether a player may send what names no character, such as a move.
    leads: bool | None = None


def file_of(token: str) -> Path:
    return Path(os.environ.get("DELVELOG_GRANTS", "grants")) / f"{hashlib.sha256(token.encode()).hexdigest()}.json"


def issue(grant: Grant) -> str:
    token = secrets.token_urlsafe(32)
    file_of(token).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file_of(token).write_bytes(msgspec.json.encode(grant))
    return token


def look_up(token: str) -> Grant | None:
    try:
        return msgspec.json.decode(file_of(token).read_bytes(), type=Grant)
    except FileNotFoundError:
        return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print a new token for one session.")
    parser.add_argument("session")
    parser.add_argument("role", choices=["referee", "player", "guest"])
    parser.add_argument("actor", help="an opaque id for its bearer")
    parser.add_argument("--member", dest="members", action="append", help="a character that the player commands")
    parser.add_argument(
        "--no-leads", dest="leads", action="store_false", default=None, help="the player does not move the party"
    )
    print(issue(Grant(**vars(parser.parse_args()))))
