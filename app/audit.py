"""Keys for an operator, and the checks that a player makes on checkpoints and proofs. Keys need the extra `audit`."""

from delvelog.stores.proofs.checkpoints import (
    Checkpoint,
    Disclosure,
    check_consistency,
    check_disclosure,
    open_checkpoint,
)
from delvelog.stores.proofs.notes import SignatureError, generate_key

__all__ = [
    "Checkpoint",
    "Disclosure",
    "SignatureError",
    "check_consistency",
    "check_disclosure",
    "generate_key",
    "open_checkpoint",
]
