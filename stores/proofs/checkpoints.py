"""A session's leaves and checkpoints (https://c2sp.org/tlog-checkpoint), and the checks that a player can make."""

import hmac
import re
from collections.abc import Sequence
from hashlib import sha256
from urllib.parse import quote

from delvelog.domain.base.documents import convert, parse_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.stores.log.chain import HASH, REST
from delvelog.stores.proofs import merkle
from delvelog.stores.proofs.notes import SignatureError, Signer, Verifier, from_base64, to_base64

# The origin, the size, the root, and any lines that extend the format.
_TEXT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,19})\n(.+)\n(?:.+\n)*")


class Checkpoint(Frozen):
    """What an operator signed: that the first `size` entries of the session `origin` have this Merkle root."""

    origin: str
    size: int
    root: bytes


class Disclosure(Frozen):
    """One entry, with the proof that a checkpoint covers it."""

    seq: int
    # The entry's line from its 76th byte, which is after the chain's hash. With `{` before it, it is JSON.
    line: bytes
    leaf: bytes
    proof: list[bytes]


def leaf_data(seed: str, line: bytes) -> bytes:
    """The first half takes the seed to compute, so that no player can test a guess at a hidden entry against a hash."""
    blind = hmac.digest(int(seed).to_bytes(16, "big"), b"delvelog.leaf:" + line[HASH], "sha256")
    return blind + sha256(line[REST]).digest()


def sign_checkpoint(signer: Signer, fingerprint: str, session_name: str, size: int, root: bytes) -> str:
    origin = f"{signer.name}/{fingerprint}/{quote(session_name, safe='')}"
    return signer.sign(f"{origin}\n{size}\n{to_base64(root)}\n")


def open_checkpoint(note: str, public_key: str) -> Checkpoint:
    """Raises `SignatureError` unless the note is a checkpoint that this key signed."""
    match = _TEXT.fullmatch(Verifier(public_key).open(note))
    if not match or len(root := from_base64(match[3])) != 32:
        raise SignatureError("the note is signed, but it is no checkpoint")
    return Checkpoint(match[1], int(match[2]), root)


def check_consistency(earlier: Checkpoint, later: Checkpoint, proof: Sequence[bytes]) -> bool:
    """Whether the later checkpoint is of the same session, and has only added entries."""
    _require_opened(earlier)
    _require_opened(later)
    if earlier.origin != later.origin or not _is_proof(proof):
        return False
    return merkle.check_consistency(earlier.size, earlier.root, later.size, later.root, proof)


def check_disclosure(checkpoint: Checkpoint, shown: Disclosure | str | bytes) -> bool:
    """Whether the line is entry `shown.seq` of the log that the checkpoint covers. `shown` may be its JSON."""
    _require_opened(checkpoint)
    if isinstance(shown, str | bytes):
        shown = convert(parse_json(shown, "the disclosure"), Disclosure, "the disclosure")
    try:
        seq, line, leaf, proof = shown.seq, shown.line, shown.leaf, shown.proof
    except AttributeError:
        raise InputError("a disclosure has a `seq`, a `line`, a `leaf` and a `proof`") from None
    if not (type(seq) is int and isinstance(line, bytes) and isinstance(leaf, bytes) and _is_proof(proof)):
        return False
    if not merkle.check_inclusion(merkle.leaf_hash(leaf), seq, checkpoint.size, checkpoint.root, proof):
        return False
    return leaf[32:] == sha256(line).digest() and re.match(rb'\s*"seq"\s*:\s*%d\s*,' % seq, line) is not None


def _require_opened(checkpoint: object) -> None:
    if not isinstance(checkpoint, Checkpoint):
        raise InputError("expected a `Checkpoint`, which `open_checkpoint` makes of a note")


def _is_proof(proof: object) -> bool:
    return isinstance(proof, list | tuple) and all(isinstance(each, bytes) and len(each) == 32 for each in proof)
