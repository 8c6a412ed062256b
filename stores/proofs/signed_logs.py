"""Holding a whole log to the checkpoints that were signed for it."""

from collections.abc import Iterable, Iterator
from typing import cast

from delvelog.domain.base.errors import InputError
from delvelog.domain.entry import StartSession
from delvelog.stores.log.chain import Page
from delvelog.stores.proofs.checkpoints import Checkpoint, leaf_data, open_checkpoint
from delvelog.stores.proofs.merkle import EMPTY_ROOT, Peaks, leaf_hash
from delvelog.stores.proofs.notes import SignatureError, Verifier


class CheckpointCheck:
    """Give it each page of a log in turn, and then ask for its `faults`."""

    def __init__(self, notes: Iterable[str], key: str | None) -> None:
        if isinstance(notes, str | bytes) or not isinstance(notes, Iterable):
            raise InputError("`checkpoints` is a list of signed notes")
        if key is not None:
            Verifier(key)  # a bad key is the caller's slip, and says nothing of the log
        self._checkpoints: list[Checkpoint] = []
        self._unopened: list[str] = []
        for number, note in enumerate(notes, 1):
            if key is None:
                raise InputError("checkpoints need `key`, the public key that signed them")
            try:
                self._checkpoints.append(open_checkpoint(note, key))
            except SignatureError as error:
                self._unopened.append(f"checkpoint {number} can't be trusted: {error}")
        self._sizes = {each.size for each in self._checkpoints}
        self._largest = max(self._sizes, default=0)
        self._roots = {0: EMPTY_ROOT}
        self._tree = Peaks()

    def page(self, page: Page) -> None:
        tree = self._tree
        if page.entries[0].seq == 0:
            self._seed = cast(StartSession, page.entries[0].command).seed
        for line in page.lines[: self._largest - tree.size]:
            tree.add(leaf_hash(leaf_data(self._seed, line)))
            if tree.size in self._sizes:
                self._roots[tree.size] = tree.root()

    def faults(self) -> Iterator[tuple[int, str]]:
        """Each with the `seq` at which it shows."""
        for why in self._unopened:
            yield 0, why
        for each in self._checkpoints:
            if each.size not in self._roots:
                yield self._tree.size, f"the log ends here, and a checkpoint was signed for {each.size} entries"
            elif each.root != self._roots[each.size]:
                yield max(each.size - 1, 0), "the entries up to here are not those that a checkpoint was signed for"
