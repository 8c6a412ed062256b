"""What players are shown in place of a name or an id that would give a secret away.

It goes by the words alone. If it went by what the place holds, a withheld name would itself tell of a trap.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256

_OF_TRAPS = (
    "(?:booby|death|man|bear|fire)?trap(?:s|ped|door|doors)?|pit(?:s|fall|falls)?|deadfalls?|chutes?|snares?|tripwires?"
    "|poison(?:ed|ous)?|gas|gassed|fumes?|darts?|needles?|spike[sd]?|scyth(?:e|es|ing)|pendulums?|collaps(?:e|es|ing)"
    "|cave ins?|crush(?:er|ing)|falling|swinging|pressure plates?|teleport(?:s|er|ers|ing)?|rigged"
)
_OF_SECRETS = (
    "secrets?|hidden|concealed|disguised|invisible|false|fake|decoys?|illus(?:ion|ions|ory|ionary)|ambush(?:es|ers)?"
    "|mimics?|cursed|doppelgangers?|traitors?|impost[eo]rs?"
)
_TRAP, _SECRET = (re.compile(rf"\b(?:{words})\b") for words in (_OF_TRAPS, _OF_SECRETS))
# What may be kept of such a name, since anyone can see it.
_PLAIN = re.compile(
    r"\b(hallway|hall|corridor|passage|tunnel|stairs|bridge|room|chamber|cavern|cave|cell|crypt|tomb|shrine|vault"
    r"|chest|coffer|box|urn|sack|lever|statue|altar|fountain|pool|shelf|table|throne)\b(?! in\b)"
)
_JOINTS = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")
_DIGITS = 6


def _words(text: str) -> str:
    return _JOINTS.sub(" ", text).lower()


def _plain_word(text: str) -> str | None:
    """None if the text spoils nothing, and empty if none of its words can be kept."""
    words = _words(text)
    return ["", *_PLAIN.findall(words)][-1] if _TRAP.search(words) or _SECRET.search(words) else None


@lru_cache(1024)
def public_name(area_name: str, *, trap_known: bool = False) -> str:
    """ "Trapped Hallway" is "A hallway" until the party knows of its trap."""
    word = _plain_word(area_name)
    if word is None or (trap_known and not _SECRET.search(_words(area_name))):
        return area_name
    return {"": "A room", "stairs": "Stairs"}.get(word) or f"{'An' if word[0] in 'au' else 'A'} {word}"


@lru_cache(4096)
def public_id(an_id: str) -> str:
    """Of an area or a feature: `poison_needle_chest` is `chest-` and some digits."""
    word = _plain_word(an_id)
    return an_id if word is None else f"{word or 'spot'}{_suffix(an_id)}"


def public_ref(ref: str) -> str:
    """Of a trap, as in `area:ID`, or of a cache's account, as in `cache:DUNGEON:LEVEL:ID`."""
    if not ref.startswith(("area:", "cache:")):
        return ref
    *where, last = ref.split(":", 3 if re.match(r"cache:[^:]*:\d+:", ref) else 1)
    return ":".join([*where, public_id(last)])


def authored_id(given: str, ids: Iterable[str]) -> str:
    """The one of these ids that a public id stands for. Logs hold public ids, so this must never go by the words."""
    if given[-_DIGITS - 1 : -_DIGITS] != "-":
        return given
    ids = list(ids)
    return given if given in ids else next((each for each in ids if given.endswith(_suffix(each))), given)


def _suffix(an_id: str) -> str:
    return "-" + str(int.from_bytes(sha256(an_id.encode()).digest()[:8], "big"))[-_DIGITS:]
