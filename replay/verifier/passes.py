"""One pass of `verify` through a log: its chain and checkpoints are checked, and each page is audited."""

from collections.abc import Callable, Iterable

from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.rulebook import Rulebook
from delvelog.replay.reading import believing
from delvelog.replay.replayer import LogSource, timeline_of
from delvelog.replay.verifier.auditor import Audit
from delvelog.replay.verifier.verdicts import Difference, LogSummary, RerunFindings
from delvelog.stores.log.chain import Page, whole_batches
from delvelog.stores.proofs.signed_logs import CheckpointCheck


def read_through(
    source: LogSource,
    pages: Iterable[Page],
    expected: str | None,
    signed: CheckpointCheck,
    rulebook: Rulebook,
    play: Callable[[Audit, Page], None] = Audit.play,
) -> tuple[RerunFindings, LogSummary]:
    audit, anchor, damage = None, None, None
    try:
        for page in whole_batches(pages):
            signed.page(page)
            audit = audit or Audit(timeline_of(page, source, rulebook))
            with believing(page.entries[0].seq):
                play(audit, page)
            if expected and anchor is None:
                anchor = next((entry.seq for entry in page.entries if entry.hash == expected), None)
    except DamagedLogError as error:
        damage = Difference(error.seq, "chain", str(error))
    if not audit:
        return RerunFindings(), LogSummary(0, None, (), None, damage, ())
    faults = [Difference(seq, "checkpoint", why) for seq, why in signed.faults()]
    faults += [
        Difference(seq, "values", "its personal values are missing, and no erasure is logged")
        for seq in audit.losses.unexplained
    ]
    undos = tuple(each.seq for each in audit.recorded.rewinds)
    return audit.found, LogSummary(audit.recorded.seq + 1, audit.head, undos, anchor, damage, tuple(faults))
