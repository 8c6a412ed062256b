"""The Merkle tree of RFC 6962, section 2.1.

A subtree is known by the span of leaves below it. Which subtrees a proof names depends on the sizes alone, so the
prover and the checker walk one path: the prover looks each hash up, and the checker combines those that it was given.
"""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256

# The leaves with `start <= index < stop`.
LeafSpan = tuple[int, int]
# Gives the hash of a subtree.
Hashes = Callable[[LeafSpan], bytes]

EMPTY_ROOT = sha256().digest()


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def halves(span: LeafSpan) -> tuple[LeafSpan, LeafSpan]:
    """The left one holds the largest power of two of leaves that leaves any for the right."""
    start, stop = span
    middle = start + 2 ** ((stop - start - 1).bit_length() - 1)
    return (start, middle), (middle, stop)


class Peaks:
    """A growing tree, of which only the largest full subtrees are kept: one for each bit that is set in its size."""

    def __init__(self, peaks: Mapping[LeafSpan, bytes] = {}) -> None:
        self.peaks = dict(sorted(peaks.items()))
        self.size = max((stop for _, stop in peaks), default=0)

    def add(self, leaf: bytes) -> dict[LeafSpan, bytes]:
        """Add a leaf's hash, and return the subtrees that it fills."""
        start, stop, joined = self.size, self.size + 1, leaf
        filled = {(start, stop): joined}
        while (twin := (start - (stop - start), start)) in self.peaks:
            start, joined = twin[0], node_hash(self.peaks.pop(twin), joined)
            filled[start, stop] = joined
        self.peaks[start, stop] = joined
        self.size = stop
        return filled

    def root(self) -> bytes:
        *earlier, root = self.peaks.values() or [EMPTY_ROOT]
        for peak in reversed(earlier):
            root = node_hash(peak, root)
        return root


def prove_inclusion(index: int, size: int, hashes: Hashes) -> list[bytes]:
    return [hashes(span) for span in _inclusion_path(index, size)]


def check_inclusion(leaf: bytes, index: int, size: int, root: bytes, proof: Sequence[bytes]) -> bool:
    """Whether `leaf`, a leaf's hash, stands at that index of the tree with that size and root."""
    if not 0 <= index < size:
        return False
    path = _inclusion_path(index, size)
    if len(proof) != len(path):
        return False
    joined = leaf
    for (start, _), sibling in zip(path, proof, strict=True):
        joined = node_hash(sibling, joined) if start < index else node_hash(joined, sibling)
    return joined == root


def prove_consistency(old_size: int, new_size: int, hashes: Hashes) -> list[bytes]:
    shared, path = _consistency_path(old_size, new_size)
    if shared != (0, old_size):  # otherwise it is the old root, which the checker has
        path.insert(0, shared)
    return [hashes(span) for span in path]


def check_consistency(old_size: int, old_root: bytes, new_size: int, new_root: bytes, proof: Sequence[bytes]) -> bool:
    """Whether the new tree begins with the leaves of the old."""
    if not 0 <= old_size <= new_size:
        return False
    if old_size == 0:
        return not proof and old_root == EMPTY_ROOT and (new_size > 0 or new_root == EMPTY_ROOT)
    shared, path = _consistency_path(old_size, new_size)
    given = [old_root, *proof] if shared == (0, old_size) else proof
    if len(given) != len(path) + 1:
        return False
    old = new = given[0]
    for (start, _), sibling in zip(path, given[1:], strict=True):
        if start < old_size:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
        else:
            new = node_hash(new, sibling)
    return (old, new) == (old_root, new_root)


def _inclusion_path(index: int, size: int) -> list[LeafSpan]:
    """The siblings on the way from a leaf up to the root."""
    span, siblings = (0, size), []
    while span != (index, index + 1):
        span, sibling = _toward(index, span)
        siblings.append(sibling)
    return siblings[::-1]


def _consistency_path(old_size: int, new_size: int) -> tuple[LeafSpan, list[LeafSpan]]:
    """The largest subtree that ends where the old tree does, and the siblings on the way from it up to the root."""
    span, siblings = (0, new_size), []
    while span[1] != old_size:
        span, sibling = _toward(old_size - 1, span)
        siblings.append(sibling)
    return span, siblings[::-1]


def _toward(index: int, span: LeafSpan) -> tuple[LeafSpan, LeafSpan]:
    """The half that holds a leaf, and then the other."""
    left, right = halves(span)
    return (left, right) if index < left[1] else (right, left)
