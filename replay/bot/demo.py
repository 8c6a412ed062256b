"""The demo's adventures."""

from importlib.resources import files
from typing import Any

import msgspec


def demo_adventure() -> dict[str, Any]:
    """The Bell of Nether Sallow, as a document: two levels for a first-level party."""
    return _read("demo.json")


def demo_sequel() -> dict[str, Any]:
    """The Weir at Upper Sallow, as a document, for the party that won the first. It has a lever and homebrew."""
    return _read("sequel.json")


def _read(name: str) -> dict[str, Any]:
    return msgspec.json.decode(files(__package__).joinpath(name).read_bytes(), type=dict[str, Any])
