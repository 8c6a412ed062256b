"""Reading the catalog's files, one JSON row a line."""

from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


def read_rows(name: str, kind: type[T]) -> list[T]:
    return msgspec.json.Decoder(kind).decode_lines((Path(__file__).parent / "data" / f"{name}.jsonl").read_bytes())
