"""Adventures and parties, from files or from parsed documents."""

import os

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.content.character import Character
from delvelog.domain.loader import parse_adventure, parse_party
from delvelog.stores.documents import document_at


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
