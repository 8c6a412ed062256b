"""The strict replay: executing every command again, and comparing what comes of it with the record."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.rulebook import Extending
from delvelog.replay.cores import can_start_python, check_jobs, cores, is_a_worker
from delvelog.replay.replayer import Progress, Source, pages_of, rulebook_for
from delvelog.replay.verifier.drift import first_drift
from delvelog.replay.verifier.edits import load_edited
from delvelog.replay.verifier.passes import Pass
from delvelog.replay.verifier.verdicts import Difference as Difference
from delvelog.replay.verifier.verdicts import Verdict as Verdict
from delvelog.replay.verifier.verdicts import verdict_of
from delvelog.stores.proofs.signed_logs import CheckpointCheck

# A file gets a process for each so many bytes, since starting one costs as much as playing half of them.
BYTES_A_PROCESS = 12 * 2**20


def verify(
    source: Source,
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
    A long file is shared among at most `jobs` processes, one for each core by default.
    `adventure` is an edited document, or its path: a log that verifies must also play the same on that.
    `extensions` are those that the log was played under. A session brings its engine's.
    """
    rulebook = rulebook_for(source, extensions)
    if adventure is not None:
        edited = load_edited(adventure)
        verdict = verify(
            source,
            head,
            progress=progress,
            checkpoints=checkpoints,
            key=key,
            jobs=jobs,
            extensions=rulebook.extensions.values(),
        )
        if verdict.ok and (drift := first_drift(source, edited, rulebook)):
            return replace(
                verdict, status="altered", ok=False, differences=(drift.as_difference(),), difference_count=1
            )
        return verdict
    if not isinstance(head, str | None):
        raise InputError("`head` is an entry's hash, as text")
    check_jobs(jobs)
    expected = None if head is None else head.strip().lower()
    signed = CheckpointCheck(checkpoints, key)
    own = Pass(source, pages_of(source, progress=progress), expected, signed, rulebook)
    if (
        isinstance(source, str | os.PathLike)
        and not rulebook.extensions
        and (processes := _processes_for(source, jobs)) > 1
    ):
        from delvelog.replay.verifier.shares import play_shared  # slow to import

        if ending := play_shared(own, os.path.realpath(source), expected, signed, processes):
            if progress:
                progress(ending.entries)
            return verdict_of(own.found, ending, expected)
    own.play()
    return verdict_of(own.found, own.ending(), expected)


def _processes_for(path: str | os.PathLike[str], jobs: int | None) -> int:
    if not os.path.isfile(path) or not can_start_python():
        return 1
    return min(jobs or (1 if is_a_worker() else cores()), os.path.getsize(path) // BYTES_A_PROCESS)
