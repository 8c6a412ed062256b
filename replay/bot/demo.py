"""The demo's adventures."""

from pathlib import Path
from typing import Any

import msgspec

BUNDLED = {name: Path(__file__).with_name(f"{name}.json") for name in ("demo", "sequel")}


def demo_adventure() -> dict[str, Any]:
    """The Bell of Nether Sallow, as a document: two levels for a first-level party."""
    return _read("demo")


def demo_sequel() -> dict[str, Any]:
    """The Weir at Upper Sallow, as a document, for the party that won the first. It has a lever and homebrew."""
    return _read("sequel")


def _read(name: str) -> dict[str, Any]:
    return msgspec.json.decode(BUNDLED[name].read_bytes(), type=dict[str, Any])
