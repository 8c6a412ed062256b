"""Goldens: logs that are kept to show whether today's engine still plays their commands the same way."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import RULES_VERSION, Entry, ForkSession, StartSession
from delvelog.domain.game import Result
from delvelog.domain.rulebook import STANDARD, Extending
from delvelog.replay.replayer import LogSource, pages_of
from delvelog.replay.verifier.drift import Drift, first_drift, replayed
from delvelog.replay.verifier.edits import check_is_an_edit, load_edited
from delvelog.replay.verifier.verification import verify
from delvelog.stores.files import FilePath
from delvelog.stores.log.chain import Page, link
from delvelog.stores.log.entries import with_forms
from delvelog.stores.log.files import is_log_name, write_log
from delvelog.stores.log.upgrades import format_to_write


class Update(Frozen):
    changed: bool
    # The old `seq` of each command that is now refused, and so left out.
    dropped: tuple[int, ...] = ()


def goldens_in(folder: FilePath) -> list[Path]:
    """Every log in a folder and below it; a log's own path names just that one."""
    path = Path(folder)
    if found := [path] if path.is_file() else sorted(each for each in path.rglob("*") if is_log_name(each.name)):
        return found
    raise InputError(f"there is no .jsonl log in {path}")


def record_golden(
    source: LogSource, path: FilePath, *, replace: bool = False, extensions: Iterable[Extending] = ()
) -> None:
    """Only a log that verifies can be a golden, or it would fail at once."""
    if differences := verify(source, extensions=extensions).differences:
        raise InputError(f"the log does not verify: entry {differences[0].seq}: {differences[0].detail}")
    write_log(path, pages_of(source), replace=replace)


def check_golden(path: FilePath, *, adventure: object = None, extensions: Iterable[Extending] = ()) -> Drift | None:
    """`adventure` is an edited document, or its path, to play in place of the golden's own."""
    return first_drift(path, None if adventure is None else load_edited(adventure, path), STANDARD.extended(extensions))


def update_golden(path: FilePath, *, adventure: object = None, extensions: Iterable[Extending] = ()) -> Update:
    """Play a golden's commands under today's rules, and keep what comes of them. One that still holds is untouched."""
    edited = None if adventure is None else load_edited(adventure, path)
    rulebook = STANDARD.extended(extensions)
    if not first_drift(path, edited, rulebook):
        return Update(False)
    if edited:
        check_is_an_edit(path, edited)  # or another adventure's golden, in the same folder, would lose its commands
    dropped: list[int] = []
    write_log(path, list(_relinked(replayed(path, edited, rulebook), dropped)), replace=True)
    return Update(True, tuple(dropped))


def _relinked(batches: Iterable[tuple[list[Entry], Result]], dropped: list[int]) -> Iterator[Page]:
    seq, head = 0, b""
    for (first, *_), played in batches:
        if isinstance(first.command, StartSession) and first.command.erasable:
            raise InputError("an erasable log is tied to its commitments, and has to be recorded again")
        if played.rejections:
            dropped.append(first.seq)
            continue
        stamps = {"format": None if seq else format_to_write(erasable=False), "rules": None if seq else RULES_VERSION}
        heading = replace(first, follow_ups=len(played.steps) - 1, **stamps)
        for step in played.steps:
            command = step.command
            if isinstance(command, ForkSession):
                command = replace(command, parent_head=head.decode())
            audit = heading if step.cause is None else Entry(hash="", seq=seq, at=first.at, command=command)
            entry = replace(
                audit, hash="", seq=seq, cause=step.cause, command=command, events=step.events, draws=step.draws
            )
            entry = (
                with_forms(entry, step.extensions) if step.extensions else replace(entry, extensions=None, forms=None)
            )
            seq, head = seq + 1, link(page := Page([], []), head, entry)
            yield page
