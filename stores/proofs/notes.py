"""Signed notes with Ed25519 keys, as https://c2sp.org/signed-note defines them.

No message here quotes a key, since a private one may have been given in place of a public one.
"""

import os
import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import TYPE_CHECKING

from delvelog.domain.base.errors import DelvelogError, InputError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

MAX_NOTE = 100_000
MAX_SIGNATURES = 100

_ED25519 = b"\x01"
PRIVATE_PREFIX = "PRIVATE+KEY+"
_NAME = r"[^\s+\x00-\x1f\ud800-\udfff]+"
_KEY = re.compile(rf"({_NAME})\+([0-9a-fA-F]{{8}})\+(A[A-Za-z0-9+/]{{43}})")
_SIGNATURE = re.compile(rf"— ({_NAME}) (\S+)")
_FORBIDDEN = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]")


class SignatureError(InputError):
    """A checkpoint is malformed, or the key did not sign it."""


def generate_key(name: str) -> tuple[str, str]:
    """A new private key and its public key. The name, such as the service's domain, is part of both."""
    if not isinstance(name, str) or len(name) > 256 or not re.fullmatch(_NAME, name):
        raise InputError("a key's name is 1 to 256 characters, with no space or plus sign")
    secret = os.urandom(32)
    public = _key_types()[0].from_private_bytes(secret).public_key().public_bytes_raw()
    label = f"{name}+{_key_id(name, public).hex()}"
    return f"{PRIVATE_PREFIX}{label}+{to_base64(_ED25519 + secret)}", f"{label}+{to_base64(_ED25519 + public)}"


class Signer:
    def __init__(self, private_key: str) -> None:
        if not is_private(private_key):
            raise InputError(f"signing takes a private key, which is text that begins with {PRIVATE_PREFIX}")
        self.name, self._id, secret = _parts(private_key.strip().removeprefix(PRIVATE_PREFIX), "private")
        self._key = _key_types()[0].from_private_bytes(secret)
        if self._id != _key_id(self.name, self._key.public_key().public_bytes_raw()):
            raise _damaged("private")

    def sign(self, text: str) -> str:
        """The note for a text that ends in a newline."""
        return f"{text}\n— {self.name} {to_base64(self._id + self._key.sign(text.encode()))}\n"


class Verifier:
    def __init__(self, public_key: str) -> None:
        if is_private(public_key):
            raise InputError("that is a private key: keep it secret, and give the public one")
        self.name, self._id, public = _parts(public_key, "public")
        if self._id != _key_id(self.name, public):
            raise _damaged("public")
        self._key = _key_types()[1].from_public_bytes(public)

    def open(self, note: str) -> str:
        """The text of a note that this key signed. Signatures by other keys are ignored."""
        from cryptography.exceptions import InvalidSignature

        text, signatures = _split(note)
        ours = [signature[4:] for name, signature in signatures if (name, signature[:4]) == (self.name, self._id)]
        if not ours:
            raise SignatureError("the checkpoint has no signature by that key")
        try:
            for signature in ours:
                self._key.verify(signature, text.encode())
        except InvalidSignature:
            raise SignatureError("the checkpoint's signature does not fit its text") from None
        return text


def to_base64(data: bytes) -> str:
    return b64encode(data).decode()


def from_base64(text: str) -> bytes:
    """Empty unless the text is the one right spelling, so that no bit of a note can change unseen."""
    try:
        data = b64decode(text)
    except ValueError:
        return b""
    return data if to_base64(data) == text else b""


def _split(note: str) -> tuple[str, list[tuple[str, bytes]]]:
    """A note's text, and each signature with its key's name."""
    if not isinstance(note, str):
        raise InputError(f"a checkpoint is text, and this is a {type(note).__name__}")
    if len(note) > MAX_NOTE:
        raise SignatureError(f"a checkpoint is at most {MAX_NOTE:,} characters")
    if _FORBIDDEN.search(note):
        raise SignatureError("the checkpoint holds a control character; its lines must end in LF alone")
    text, blank_line, signed = note.rpartition("\n\n")
    if not blank_line or not signed.endswith("\n"):
        raise SignatureError("a checkpoint is its text, a blank line, and signatures that each end in a newline")
    lines = signed.split("\n")[:-1]
    if len(lines) > MAX_SIGNATURES:
        raise SignatureError(f"a checkpoint has at most {MAX_SIGNATURES} signatures")
    return text + "\n", [_signature(line) for line in lines]


def _signature(line: str) -> tuple[str, bytes]:
    match = _SIGNATURE.fullmatch(line)
    if not match or len(signature := from_base64(match[2])) <= 4:
        raise SignatureError("a line after the checkpoint's text is no signature")
    return match[1], signature


def is_private(key: object) -> bool:
    return isinstance(key, str) and key.lstrip().startswith(PRIVATE_PREFIX)


def _parts(key: str, kind: str) -> tuple[str, bytes, bytes]:
    """A key's name, its id and its 32 bytes."""
    match = _KEY.fullmatch(key.strip()) if isinstance(key, str) else None
    if not match or not (data := from_base64(match[3])).startswith(_ED25519):
        raise _damaged(kind)
    return match[1], bytes.fromhex(match[2]), data[1:]


def _damaged(kind: str) -> InputError:
    return InputError(f"the {kind} key is damaged, or is no Ed25519 key such as `delvelog keygen` makes")


def _key_id(name: str, public: bytes) -> bytes:
    return sha256(name.encode() + b"\n" + _ED25519 + public).digest()[:4]


def _key_types() -> "tuple[type[Ed25519PrivateKey], type[Ed25519PublicKey]]":
    try:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
    except ImportError:
        raise DelvelogError("signatures need the extra `audit`: pip install 'delvelog[audit]'") from None
    return Ed25519PrivateKey, Ed25519PublicKey
