"""A copy of a log with some of its text replaced, on a new chain."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Annotated, Any, Literal, cast, get_args, get_origin

import msgspec
from msgspec.structs import fields, replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import MAX_LIST, Frozen
from delvelog.domain.entry import EngineCommand, Entry, ForkSession, StartSession
from delvelog.domain.rulebook import Extending
from delvelog.replay.history import History
from delvelog.replay.replayer import LogSource, pages_of, rulebook_for
from delvelog.replay.verifier.verdicts import Verdict
from delvelog.replay.verifier.verification import verify
from delvelog.stores.erasure import personal
from delvelog.stores.files import FilePath
from delvelog.stores.log.chain import REST, Page, link, relink, whole_batches
from delvelog.stores.log.files import write_log

MAX_TEXT = 20_000
# Text that the engine wrote for itself.
_ENGINES_OWN = {"hash", "at", "draws", "committed", "seed", "parent_head", "extensions", "forms"}
_ADVICE = "Give longer text to replace, such as a whole name, and a replacement that fits wherever it stands"


class Scrubbed(Frozen):
    # How often each old text was replaced.
    replaced: dict[str, int]
    # The copy's, which finds the same differences as the original's.
    verdict: Verdict


def scrub(
    source: LogSource,
    path: FilePath,
    replacements: Mapping[str, str],
    *,
    replace: bool = False,
    extensions: Iterable[Extending] = (),
) -> Scrubbed:
    """Write a copy of a log in which each old text is replaced, wherever a person could have written it.

    Nothing is written if the copy would play otherwise than the original. `replace` lets it take another file's place.
    `extensions` are those that the log was played under. A session brings its engine's.
    """
    copy = _Copy(_checked(replacements))
    if not isinstance(source, History) and _is_same_file(source, path):
        raise InputError("the copy can't take the place of the original: name another file")
    verdicts, given = list[Verdict](), tuple(rulebook_for(source, extensions).extensions.values())

    def check(draft: str) -> None:
        verdicts.append(verdict := verify(draft, extensions=given))
        if not verdict.ok and (parted := _faults(verdict) ^ _faults(verify(source, extensions=given))):
            raise InputError(f"with that text replaced, entry {min(parted)[0]} would play otherwise. {_ADVICE}")

    write_log(path, copy.pages(source), replace=replace, check=check)
    return Scrubbed({old: copy.counts[old] for old in replacements}, *verdicts)


def _checked(replacements: Mapping[str, str]) -> Mapping[str, str]:
    if not isinstance(replacements, Mapping) or len(replacements) > MAX_LIST:
        raise InputError(f"the replacements map old text to new, and are at most {MAX_LIST:,}")
    for old, new in replacements.items():
        if not (isinstance(old, str) and isinstance(new, str) and 0 < len(old) <= MAX_TEXT and len(new) <= MAX_TEXT):
            raise InputError(f"old and new text is at most {MAX_TEXT:,} characters, and the old is not empty")
    return replacements


def _is_same_file(source: FilePath, path: FilePath) -> bool:
    try:
        return os.path.samefile(source, path)
    except (OSError, TypeError, ValueError):
        return False  # reading or writing will say what is wrong


def _faults(verdict: Verdict) -> set[tuple[int, str]]:
    return {(each.seq, each.kind) for each in verdict.differences}


class _Copy:
    def __init__(self, replacements: Mapping[str, str]) -> None:
        self.counts: Counter[str] = Counter()
        self._replacements = replacements
        # One pass, the longest first, so that no replacement is replaced again.
        self._pattern = re.compile("|".join(map(re.escape, sorted(replacements, key=len, reverse=True))) or "(?!)")
        self._in_bytes = re.compile(self._pattern.pattern.encode(errors="surrogatepass"))
        self._requests: set[tuple[object, ...]] = set()

    def pages(self, source: LogSource) -> Iterator[Page]:
        old_head, head = "", b""
        for lines, entries in whole_batches(pages_of(source)):
            page = Page([], [])
            for line, entry in zip(lines, entries, strict=True):
                if self._is_untouched(line, entry):
                    old_head, head = entry.hash, relink(page, head, line, entry)
                    continue
                try:
                    copied, values = self._entry(line, entry)
                    if isinstance(copied.command, StartSession):
                        copied = replace(copied, command=replace(copied.command, scrubbed=True))
                    if isinstance(copied.command, ForkSession) and copied.command.parent_head == old_head:
                        copied = replace(copied, command=replace(copied.command, parent_head=head.decode()))
                    old_head, head = entry.hash, link(page, head, replace(copied, hash=""))
                except (ValueError, msgspec.MsgspecError):
                    raise InputError(f"with that text replaced, entry {entry.seq} is malformed. {_ADVICE}") from None
                page.lines[-1] = personal.with_values(page.lines[-1], values)
            yield page

    def _is_untouched(self, line: bytes, entry: Entry) -> bool:
        """Most lines are. An escape could hide an old text, so a line that has one is looked at field by field."""
        if entry.committed or entry.format or entry.request_id or isinstance(entry.command, EngineCommand):
            return False
        return b"\\" not in line and not self._in_bytes.search(line, REST.start)

    def _entry(self, line: bytes, entry: Entry) -> tuple[Entry, bytes | None]:
        """With the line of its personal values, if it has one."""
        if not entry.committed:
            return self._with_unique_request(self._value(entry)), None
        if personal.checked_values(line, entry) is None:
            erased = personal.personal_fields(entry, entry.command)
            return personal.entry_with(self._value(personal.entry_with(entry, dict.fromkeys(erased))), erased), None
        copied = self._with_unique_request(self._value(personal.revealed(line, entry)))
        commitments, values = personal.commit(entry.seq, personal.personal_fields(copied, copied.command))
        return replace(personal.entry_with(copied, commitments), committed=tuple(commitments)), values

    def _with_unique_request(self, entry: Entry) -> Entry:
        """Two actors that became one may have used the same request id, and no store would take both."""
        if entry.request_id is None:
            return entry
        request = entry.seat, entry.actor or "", entry.request_id
        if request in self._requests:
            return replace(entry, request_id=None)
        self._requests.add(request)
        return entry

    def _value(self, value: Any) -> Any:
        match value:
            case str():
                return self._pattern.sub(self._replacement, value)
            case tuple() | list():
                return type(value)(map(self._value, value))
            case dict():
                copied = {self._value(key): self._value(each) for key, each in value.items()}
                if len(copied) < len(value):
                    raise ValueError("two keys became one")
                return copied
            case msgspec.Struct():
                texts = {name: self._value(getattr(value, name)) for name in _text_fields(cast(type, type(value)))}
                changed = {name: each for name, each in texts.items() if each != getattr(value, name)}
                return replace(value, **changed) if changed else value
        return value

    def _replacement(self, found: re.Match[str]) -> str:
        self.counts[found[0]] += 1
        return self._replacements[found[0]]


@cache
def _text_fields(kind: type[msgspec.Struct]) -> list[str]:
    return [field.name for field in fields(kind) if field.name not in _ENGINES_OWN and _holds_free_text(field.type)]


def _holds_free_text(hint: Any) -> bool:
    """A word from a fixed list, such as a direction, is not free text."""
    if get_origin(hint) is Literal:
        return False
    if get_origin(hint) is Annotated:
        return _holds_free_text(get_args(hint)[0])
    if get_args(hint):
        return any(map(_holds_free_text, get_args(hint)))
    return hint not in (int, float, bool, type(None), ...)
