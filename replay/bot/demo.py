"""The demo's adventure."""

from importlib.resources import files
from typing import Any

import msgspec


def demo_adventure() -> dict[str, Any]:
    """The Bell of Nether Sallow, as a document: two levels for a first-level party."""
    return msgspec.json.decode(files(__package__).joinpath("demo.json").read_bytes(), type=dict[str, Any])
