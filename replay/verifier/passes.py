"""One pass of `verify` through a log. It can pause between pages, so that processes can share the log."""

from collections.abc import Callable, Iterator
from math import inf

from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.rulebook import STANDARD, Rulebook
from delvelog.replay.history import believing
from delvelog.replay.replayer import Source, timeline_of
from delvelog.replay.verifier.auditor import Audit
from delvelog.replay.verifier.verdicts import Difference, Ending, Findings
from delvelog.stores.erasure.personal import values_beside
from delvelog.stores.log.chain import Page, whole_batches
from delvelog.stores.proofs.signed_logs import CheckpointCheck


class Pass:
    """A place in the log is a count of its lines' bytes. A pass pauses at the end of the page that reaches it."""

    def __init__(
        self,
        source: Source,
        pages: Iterator[Page],
        expected: str | None,
        signed: CheckpointCheck,
        rulebook: Rulebook = STANDARD,
    ) -> None:
        self._rulebook = rulebook
        self._source, self._pages, self._expected, self._signed = source, whole_batches(pages), expected, signed
        self._place = 0
        self._audit: Audit | None = None
        self._anchor: int | None = None
        self._damage: Difference | None = None
        self.found = Findings()
        self.is_over = False

    def skip(self, until: float) -> None:
        self._read(until, Audit.skip)
        if self._audit:
            self._audit.take_over()

    def play(self, until: float = inf) -> None:
        self._read(until, Audit.play)

    def digest(self) -> bytes | None:
        return self._audit.digest() if self._audit and not self.is_over else None

    def ending(self) -> Ending:
        if not self._audit:
            return Ending(0, None, (), None, self._damage, ())
        faults = [Difference(seq, "checkpoint", why) for seq, why in self._signed.faults()]
        faults += [
            Difference(seq, "values", "its personal values are missing, and no erasure is logged")
            for seq in self._audit.losses.unexplained
        ]
        state = self._audit.recorded
        undos = tuple(each.seq for each in state.rewinds)
        return Ending(state.seq + 1, self._audit.head, undos, self._anchor, self._damage, tuple(faults))

    def _read(self, until: float, deal_with: Callable[[Audit, Page], None]) -> None:
        try:
            while self._place < until and not self.is_over:
                if page := next(self._pages, None):
                    self._take(page, deal_with)
                else:
                    self.is_over = True
        except DamagedLogError as damage:
            self._damage, self.is_over = Difference(damage.seq, "chain", str(damage)), True

    def _take(self, page: Page, deal_with: Callable[[Audit, Page], None]) -> None:
        self._signed.page(page)
        self._audit = self._audit or Audit(timeline_of(page, self._source, self._rulebook), self.found)
        self._place += sum(map(len, page.lines))
        if self._audit.recorded.erasable:
            self._place += sum(len(values_beside(line) or b"") for line in page.lines)
        with believing(page.entries[0].seq):
            deal_with(self._audit, page)
        if self._expected and self._anchor is None:
            self._anchor = next((entry.seq for entry in page.entries if entry.hash == self._expected), None)
