"""The strict replay: executing every command again, and comparing what comes of it with the record."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy

from msgspec.json import Decoder
from msgspec.structs import replace

from delvelog.domain.base.errors import InputError, LogError
from delvelog.domain.rulebook import Extending
from delvelog.replay.history import History
from delvelog.replay.pool import pool_of, processes_for
from delvelog.replay.replayer import LogSource, Progress, pages_of, rulebook_for
from delvelog.replay.verifier.auditor import Audit
from delvelog.replay.verifier.drift import first_drift
from delvelog.replay.verifier.edits import load_edited
from delvelog.replay.verifier.passes import read_through
from delvelog.replay.verifier.verdicts import LogSummary, RerunFindings, Verdict, verdict_of
from delvelog.stores.log.chain import Decode, Page, SkimmedEntry, decode_entry
from delvelog.stores.log.files import LogFile
from delvelog.stores.proofs.signed_logs import CheckpointCheck

# A log gets a process for each so many bytes, since starting one costs as much as playing most of them.
BYTES_A_PROCESS = 8 * 2**20


def verify(
    source: LogSource,
    head: str | None = None,
    *,
    progress: Progress | None = None,
    checkpoints: Iterable[str] = (),
    key: str | None = None,
    jobs: int | None = None,
    adventure: object = None,
    extensions: Iterable[Extending] = (),
) -> Verdict:
    """Check a log's chain, and that today's rules give each entry as recorded.

    `head` is a hash kept elsewhere, of any entry: the log must hold it, and have no reseed after it.
    `checkpoints` are notes signed with the public `key`: the log must begin with the entries that each covers.
    A long log is shared among at most `jobs` processes, one for each core by default.
    `adventure` is an edited document, or its path: a log that verifies must also play the same on that.
    `extensions` are those that the log was played under. A session brings its engine's.
    """
    if not isinstance(head, str | None):
        raise InputError("`head` is an entry's hash, as text")
    rulebook, edited = rulebook_for(source, extensions), None if adventure is None else load_edited(adventure, source)
    expected, signed = None if head is None else head.strip().lower(), CheckpointCheck(checkpoints, key)

    def read(play: Callable[[Audit, Page], None], decode: Decode = decode_entry) -> tuple[RerunFindings, LogSummary]:
        pages = pages_of(source if isinstance(source, History) else LogFile(source, decode), progress=progress)
        return read_through(source, pages, expected, deepcopy(signed), rulebook, play)

    workers = min(processes_for(jobs), _size_of(source) // BYTES_A_PROCESS) - 1
    found, ending = (workers > 0 and _shared(read, workers)) or read(Audit.play, Decoder(SkimmedEntry).decode)
    verdict = verdict_of(found, ending, expected)
    if edited and verdict.ok and (drift := first_drift(source, edited, rulebook)):
        return replace(
            verdict, status="edit_differs", ok=False, differences=(drift.as_difference(),), difference_count=1
        )
    return verdict


def _shared(
    read: Callable[[Callable[[Audit, Page], None]], tuple[RerunFindings, LogSummary]], workers: int
) -> tuple[RerunFindings, LogSummary] | None:
    """None leaves the log to the caller alone, so that a verdict never depends on a worker that failed."""
    from delvelog.replay.verifier.shares import Dealer  # slow to import

    with pool_of(workers) as pool:
        if not pool:
            return None
        dealer = Dealer(pool, workers)
        _, ending = read(dealer.play)
        found = None if ending.damage else dealer.findings()
        return (found, ending) if found else None


def _size_of(source: LogSource) -> int:
    """Roughly, in bytes of plain lines."""
    if isinstance(source, History):
        with suppress(LogError):
            return source.seq * 700
    elif isinstance(source, str | os.PathLike) and os.path.isfile(source):
        return os.path.getsize(source) * (10 if str(source).lower().endswith(".zst") else 1)
    return 0
