"""Adventures and parties, from files or from parsed documents."""

import os

from delvelog.domain.adventure.document import Adventure, Placement, Setting
from delvelog.domain.adventure.world import World
from delvelog.domain.content.character import Character
from delvelog.domain.loader import parse_adventure, parse_party, parse_placement, parse_setting
from delvelog.stores.documents import document_at


def load_adventure(source: object, *, setting: object = None, placement: object = None) -> Adventure:
    """Read and validate an adventure: a path, or the parsed document. A `setting` or a `placement`, given in the same
    way, stands in for its own.
    """
    return load_edition(source, setting, placement, None)


def load_edition(source: object, setting: object, placement: object, in_play: Adventure | None) -> Adventure:
    """As `load_adventure`. A setting or a placement that is given nowhere is kept from `in_play`."""
    return parse_adventure(
        document_at(source),
        label_of(source, "the adventure"),
        setting=None if setting is None else load_setting(setting),
        placement=None if placement is None else load_placement(placement),
        in_play=in_play,
    )


def load_setting(source: object) -> Setting:
    """Read and validate a setting, which is a map of the wilderness with its towns: a path, or the parsed document."""
    return parse_setting(document_at(source), label_of(source, "the setting"))


def load_placement(source: object) -> Placement:
    return parse_placement(document_at(source), label_of(source, "the placement"))


def load_party(source: object, *, adventure: object = None) -> tuple[Character, ...]:
    """Read and validate a party: a path, the parsed document, or a list of characters. It may use the
    homebrew of `adventure`.
    """
    catalog = None if adventure is None else World(load_adventure(adventure)).catalog
    return parse_party(document_at(source), label_of(source, "the party"), catalog)


def label_of(source: object, otherwise: str) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else otherwise
