"""The demo's adventures."""

from pathlib import Path
from typing import Any

import msgspec

BUNDLED = {name: Path(__file__).with_name(f"{name}.json") for name in ("demo", "sequel")}
PLACEMENTS = {
    "demo": {"town": "nether-sallow", "dungeons": {"abbey": {"at": "0103"}}},
    "sequel": {"town": "upper-sallow", "dungeons": {"waterworks": {"at": "0701"}}},
}


def demo_adventure() -> dict[str, Any]:
    """The Bell of Nether Sallow, as a document: two levels for a first-level party."""
    return _read("demo")


def demo_sequel() -> dict[str, Any]:
    """The Weir at Upper Sallow, as a document, for the party that won the first. It has a lever and homebrew."""
    return _read("sequel")


def demo_setting() -> dict[str, Any]:
    """The Sallow Vale, as a document: a small setting in which both adventures have a place in `PLACEMENTS`."""
    return _read("vale")


def _read(name: str) -> dict[str, Any]:
    return msgspec.json.decode(Path(__file__).with_name(f"{name}.json").read_bytes(), type=dict[str, Any])
