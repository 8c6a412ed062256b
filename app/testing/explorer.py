"""Exploring an adventure from its file or its document."""

from msgspec.structs import replace

from delvelog.domain.adventure.drawn_levels import WrittenPlaces
from delvelog.domain.base.documents import as_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.loader import parse_adventure
from delvelog.importers.documents import label_of, load_party
from delvelog.replay.explore import explorer
from delvelog.stores.documents import document_at

MOST_SECONDS = 86_400


def explore(adventure: object, party: object = None, seconds: float = 30) -> explorer.Exploration:
    """Find out whether an adventure can be won, and where players can get stuck.

    The adventure and the party are anything that `load_adventure` and `load_party` take.
    """
    if type(seconds) not in (int, float) or not 0 <= seconds <= MOST_SECONDS:
        raise InputError(f"`seconds` is a number from 0 to {MOST_SECONDS:,}")
    document = document_at(adventure)
    loaded = parse_adventure(document, label_of(adventure, "the adventure"))
    members = None if party is None else load_party(party, adventure=loaded)
    if members is not None and not any(member.current_hp for member in members):
        raise InputError("the party has no living member")
    found = explorer.explore(loaded, members, seconds)
    if not found.findings:
        return found
    written = WrittenPlaces(as_json(document, "the adventure"))
    findings = (replace(each, where=written.pointer(each.where)) for each in found.findings)
    return replace(found, findings=tuple(findings))
