"""Verbs for signed checkpoints, and the reading of their files. No message here quotes what a key's file holds."""

import os
import re
import sys
from pathlib import Path

import click

from delvelog import audit
from delvelog.cli.common import PATH, existing, json_option, session_argument, store_option
from delvelog.cli.output import complain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.stores.files import reading, writing
from delvelog.stores.proofs.notes import Verifier, is_private

KEY_VARIABLE = "DELVELOG_PRIVATE_KEY"
MAX_FILE_BYTES = 16 * 2**20

# The lines of a note's text, and then those of its signatures.
_NOTE = re.compile(r"((?:[^—\n].*\n){3,})((?:— .*\n)+)")

size_option = click.option("--size", type=int, help="For the first so many entries; for all if left out.")


@app.command()
@click.argument("name", help="Who signs, such as your service's domain.")
@click.option("--output", "-o", type=PATH, required=True, help="A new file for the private key.")
@json_option
def keygen(name: str, output: Path, json: bool) -> None:
    """Make a key to sign checkpoints. The public key is printed, and written beside the private one as FILE.pub."""
    private, public = audit.generate_key(name)
    public_file = Path(f"{output}.pub")
    for path in (output, public_file):
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and a key never replaces a file")
    _create(output, private, 0o600)
    _create(public_file, public, 0o644)
    if json:
        print_json({"public_key": public, "private_file": str(output), "public_file": str(public_file)})
    else:
        say(public)
        complain(f"keep {output} secret, and give players {public_file}")


@app.command()
@session_argument
@click.option("--key-file", type=PATH, help=f"The private key's file. Left out, the key is ${KEY_VARIABLE}.")
@size_option
@store_option
@json_option
def checkpoint(name: str, key_file: Path | None, size: int | None, store: str, json: bool) -> None:
    """Print a signed checkpoint of a session. It is safe to give to players."""
    private = _text_in(key_file) if key_file else os.environ.get(KEY_VARIABLE)
    if private is None:
        raise InputError(f"give --key-file, or put the private key in ${KEY_VARIABLE}")
    with existing(store) as engine:
        note = engine.session(name).checkpoint(private, size)
    if json:
        print_json({"note": note})
    else:
        sys.stdout.buffer.write(note.encode())  # the signature is over these very bytes


@app.command()
@session_argument
@click.argument("seq", type=int, help="The entry to show.")
@size_option
@store_option
@click.option("--json", is_flag=True, hidden=True)
def disclose(name: str, seq: int, size: int | None, store: str, json: bool) -> None:
    """Print one whole entry as JSON, secrets and all, with the proof that the checkpoint of that size covers it."""
    with existing(store) as engine:
        print_json(engine.session(name).disclose(seq, size))


def public_key(given: str) -> str:
    """`given` is the key, or the name of its file."""
    is_file = os.path.exists(given) or not re.search(r"\+[0-9a-fA-F]{8}\+", given)
    key = _text_in(Path(given)) if is_file else given
    Verifier(key)  # so that a bad key is told once, and not for each log
    return key


def checkpoints_in(path: Path) -> list[str]:
    """The notes in a file, as they were signed, whatever an editor has done to the ends of its lines."""
    text = "".join(f"{line.strip()}\n" for line in _text_in(path).splitlines() if line.strip())
    if is_private(text):
        raise InputError(f"{path} holds a private key, and no checkpoint")
    notes, at = [], 0
    while found := _NOTE.match(text, at):
        notes.append(f"{found[1]}\n{found[2]}")
        at = found.end()
    if not notes or at < len(text):
        raise InputError(
            f"checkpoint {len(notes) + 1} of {path} is not whole: a checkpoint is an origin, a size and a root, "
            "each on a line, and then a signature's line, which begins with an em dash (—)"
        )
    return notes


def _text_in(path: Path) -> str:
    with reading(path) as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of 16 MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def _create(path: Path, line: str, mode: int) -> None:
    with writing(path, mode=mode) as file:
        file.write(f"{line}\n".encode())
