"""A session's checkpoints and proofs.

The Merkle tree is derived from the entries, and its upper part is kept in the store from the first time that anyone
asks. For each whole block of 32 entries, a record holds the subtrees that the block fills and the peaks of the tree so
far. So a root takes one record and the entries after it, and a proof at most one more record for each level.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import cast

import msgspec

from delvelog.domain.base.errors import ConflictError, DamagedLogError, InputError, StoreError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry, ForkSession, StartSession
from delvelog.stores.layout import TREE
from delvelog.stores.log.chain import HASH, REST
from delvelog.stores.pages import hashed_pages
from delvelog.stores.proofs import merkle
from delvelog.stores.proofs.checkpoints import Disclosure, leaf_data, sign_checkpoint
from delvelog.stores.proofs.merkle import LeafSpan
from delvelog.stores.proofs.notes import Signer
from delvelog.stores.stream import SideRecord, Stream

BLOCK = 32


class _Block(Frozen):
    # The hash of its last entry, which ties it and all the blocks before it to one log.
    head: bytes
    peaks: dict[LeafSpan, bytes]
    filled: dict[LeafSpan, bytes]


class _SeededStart(Frozen):
    fingerprint: str
    seed: str


class Prover:
    def __init__(self, stream: Stream) -> None:
        self._stream, self._pages = stream, partial(hashed_pages, stream)
        self._start = _SeededStart("", "")
        # Blocks stay here once the store has refused any, or has shown some that are not this log's. The dict is
        # replaced and never changed, so threads need no lock.
        self._unsaved: dict[int, _Block] = {}

    def checkpoint(self, private_key: str, size: int | None) -> str:
        signer, size = Signer(private_key), self._size(size)
        root = self._hashes(size)((0, size))
        return sign_checkpoint(signer, self._start.fingerprint, self._stream.name, size, root)

    def consistency(self, old_size: int, new_size: int | None) -> list[bytes]:
        new_size = self._size(new_size)
        if type(old_size) is not int or not 1 <= old_size <= new_size:
            raise InputError(f"the earlier size is a number of entries from 1 to the later size, {new_size}")
        return merkle.prove_consistency(old_size, new_size, self._hashes(new_size))

    def disclosure(self, seq: int, size: int | None) -> Disclosure:
        size = self._size(size)
        if type(seq) is not int or not 0 <= seq < size:
            raise InputError(f"there is no entry like that: a checkpoint of that size runs from 0 to {size - 1}")
        line, entry = self._entry(seq)
        if isinstance(entry.command, StartSession | ForkSession) and entry.command.seed is not None:
            raise InputError(f"entry {seq} holds a seed, which would give away every roll: it can't be disclosed")
        proof = merkle.prove_inclusion(seq, size, self._hashes(size))
        return Disclosure(seq, line[REST], leaf_data(self._start.seed, line), proof)

    def _size(self, size: int | None) -> int:
        """Every call begins here. The store may have gone back, and have another session of this name."""
        self._stream.check_exists()
        if self._stream.hash_at(0) != self._start.fingerprint.encode():
            _, first = self._entry(0)
            self._start, self._unsaved = _SeededStart(first.hash, cast(StartSession, first.command).seed), {}
        length = self._stream.length()
        if size is not None and (type(size) is not int or not 1 <= size <= length):
            raise InputError(f"a size is a number of entries, and session {self._stream.name!r} has from 1 to {length}")
        return size or length

    def _hashes(self, size: int) -> merkle.Hashes:
        """Of the subtrees over the first `size` entries."""
        known = dict(self._peaks_after(size // BLOCK))

        def hash_of(span: LeafSpan) -> bytes:
            start, stop = span
            if span in known:
                return known[span]
            if stop - start == 1:
                first = start - start % BLOCK
                for seq, line in enumerate(self._lines(first, min(first + BLOCK, size)), first):
                    known[seq, seq + 1] = self._leaf(line)
            elif _is_stored(span) and (block := self._block(stop // BLOCK - 1)):
                known.update(block.peaks | block.filled)
            return known.get(span) or merkle.node_hash(*map(hash_of, merkle.halves(span)))

        return hash_of

    def _peaks_after(self, blocks: int) -> dict[LeafSpan, bytes]:
        """Makes whichever of that many blocks are missing."""
        if not blocks:
            return {}
        unsaved = self._unsaved
        stored = None if unsaved else self._stream.latest_beside(TREE)
        latest = _unpacked(stored[1]) if stored else next(reversed(unsaved.values()), None)
        tree = merkle.Peaks(latest.peaks if latest else {})
        is_savable = not unsaved
        if (stored or unsaved) and not (latest and self._ends_with(latest.head, tree.size)):
            tree, unsaved, is_savable = merkle.Peaks(), {}, False
        if tree.size > blocks * BLOCK:
            earlier = self._block(blocks - 1)
            return earlier.peaks if earlier else {}
        made = dict(self._grown(tree, blocks * BLOCK))
        if made and not (is_savable and self._save(made)):
            self._unsaved = unsaved | made
        return tree.peaks

    def _save(self, blocks: dict[int, _Block]) -> bool:
        """Whether the store now has them all."""
        sides = [SideRecord(TREE, number, _packed(block)) for number, block in blocks.items()]
        while sides:
            try:
                self._stream.add_beside(sides)
                return True
            except ConflictError:  # another worker saved some of them
                latest = self._stream.latest_beside(TREE)
                if not latest or latest[0] < sides[0].version:
                    return False
                sides = [side for side in sides if side.version > latest[0]]
            except StoreError:  # it may be read-only
                return False
        return True

    def _grown(self, tree: merkle.Peaks, size: int) -> Iterator[tuple[int, _Block]]:
        for line in self._lines(tree.size, size):
            filled = tree.add(self._leaf(line))
            if tree.size % BLOCK == 0:
                large = {span: found for span, found in filled.items() if _is_stored(span)}
                yield tree.size // BLOCK - 1, _Block(line[HASH], dict(tree.peaks), large)

    def _ends_with(self, head: bytes, size: int) -> bool:
        return [line[HASH] for page in self._pages(size - 1, size) for line in page.lines] == [head]

    def _block(self, number: int) -> _Block | None:
        if block := self._unsaved.get(number):
            return block
        return next((_unpacked(data) for _, data in self._stream.read_beside(TREE, number, number + 1)), None)

    def _leaf(self, line: bytes) -> bytes:
        return merkle.leaf_hash(leaf_data(self._start.seed, line))

    def _lines(self, start: int, stop: int) -> Iterator[bytes]:
        for lines, _ in self._pages(start, stop) if start < stop else ():
            yield from lines
            start += len(lines)
        if start < stop:
            raise self._missing(start)

    def _entry(self, seq: int) -> tuple[bytes, Entry]:
        for lines, entries in self._pages(seq, seq + 1):
            return lines[0], entries[0]
        raise self._missing(seq)

    def _missing(self, seq: int) -> DamagedLogError:
        return DamagedLogError(f"entry {seq} of session {self._stream.name!r} is missing", seq)


def _is_stored(span: LeafSpan) -> bool:
    """Whether it is a full subtree of one block or more."""
    leaves = span[1] - span[0]
    return leaves >= BLOCK and leaves.bit_count() == 1


def _packed(block: _Block) -> bytes:
    data = msgspec.msgpack.encode(block)
    return sha256(data).digest() + data


def _unpacked(record: bytes) -> _Block | None:
    """None for a damaged one: to sign a wrong root would look like a rewrite."""
    checksum, data = record[:32], record[32:]
    if sha256(data).digest() == checksum:
        with suppress(msgspec.MsgspecError):
            return msgspec.msgpack.decode(data, type=_Block)
    return None
