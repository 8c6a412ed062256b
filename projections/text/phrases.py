"""Small pieces of English and of Markdown, for telling a story."""

import re
from collections.abc import Iterable

_PLURALS = (
    (r"(?i)\b((?:were)?wol|el|dwar|thie)f$", r"\1ves"),
    (r"(?<![Hh]u)(?<![Ss]ha)([Mm])an$", r"\1en"),
    (r"(?i)(fish|folk|men|sheep|[^su]s)$", r"\1"),
    (r"([^aeiou])y$", r"\1ies"),
    (r"(s|x|z|ch|sh)$", r"\1es"),
    (r"$", "s"),
)
# An address or a mention. Or what would be markup anywhere, a bare link, or the start of a list.
_MARKUP = re.compile(r"(?P<address>(?<![\w.+-])[\w.+-]*@[\w.+@-]*)|[\\`*_\[\]<>#|~&$]|:(?=//)|(?<=www)\.|^[-+=]")


def listed(words: Iterable[str]) -> str:
    """With semicolons, if any of them has a comma of its own."""
    *first, last = [in_sentence(each) if index else each for index, each in enumerate(words)]
    if len(first) > 1 and any(", " in each for each in (*first, last)):
        return f"{'; '.join(first)}; and {last}"
    return f"{', '.join(first)} and {last}" if first else last


def in_sentence(name: str) -> str:
    """ "The porch" loses its capital after other words."""
    return re.sub(r"^(The|An?) (?=\w)", lambda article: article[0].lower(), name)


def counted(count: int, name: str) -> str:
    """Such as "an Ogre" or "3 Giant Shrews"."""
    name = _as_spoken(name)
    if count == 1:
        has_article = name.lower().startswith(("the ", "a ", "an "))
        return in_sentence(name) if has_article else f"{'an' if name[:1].lower() in tuple('aeiou') else 'a'} {name}"
    return f"{count:,} {plural(name)}"


def plural(name: str) -> str:
    """What follows a comma, a bracket or "of" stays as it is."""
    noun, *rest = re.split(r"(,| \(| of | \+?\d)", _as_spoken(name), maxsplit=1)
    return next(re.sub(ending, to, noun, count=1) for ending, to in _PLURALS if re.search(ending, noun)) + "".join(rest)


def _as_spoken(name: str) -> str:
    """The catalog files a giant shrew under "Shrew, Giant"."""
    return re.sub(r"^(\w+), (Giant|White)$", r"\2 \1", name)


def sentence(text: str) -> str:
    text = text.strip()
    return text if text.rstrip("\"'”\u2019)").endswith((".", "!", "?", "…")) else f"{text}."


def quoted(text: str | None) -> str:
    """An author's or a referee's own words, set apart from ours."""
    return f"“{text.strip()}”" if text and text.strip() else ""


def escaped(text: str) -> str:
    """One line that Markdown shows as it is written."""
    line = _MARKUP.sub(_disarmed, " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", line)


def _disarmed(found: re.Match[str]) -> str:
    """GitHub links an address even if its `@` is escaped, but never in a code span."""
    return f"`{found[0]}`" if found["address"] else f"\\{found[0]}"
