"""Adventures and parties, from files or from parsed documents."""

import os
from typing import Any

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES
from delvelog.domain.content.character import Character
from delvelog.domain.loader import parse_adventure, parse_party
from delvelog.stores.files import FilePath, reading


def read_bytes(path: FilePath) -> bytes:
    """No more of a document than shows it to be past the limit."""
    with reading(path) as file:
        return file.read(MAX_DOCUMENT_BYTES + 1)


def read_document(path: FilePath) -> Any:
    return parse_json(read_bytes(path), os.fspath(path))


def document_at(source: object) -> object:
    """The document at a path; anything else is taken to be one already."""
    return read_document(source) if isinstance(source, str | os.PathLike) else source


def load_adventure(source: object) -> Adventure:
    """Read and validate an adventure: a path, or the parsed document."""
    return parse_adventure(document_at(source), label_of(source, "the adventure"))


def load_party(source: object, *, adventure: object = None) -> tuple[Character, ...]:
    """Read and validate a party: a path, the parsed document, or a list of characters. It may use the
    homebrew of `adventure`.
    """
    catalog = None if adventure is None else World(load_adventure(adventure)).catalog
    return parse_party(document_at(source), label_of(source, "the party"), catalog)


def label_of(source: object, otherwise: str) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else otherwise
