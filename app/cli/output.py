"""Printing that keeps users' text as text."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import msgspec

# Control characters could drive the terminal, and those that turn text around could disguise it.
# Surrogates stand for the bytes of a file's name that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    line = str(text)
    return line if line.isprintable() else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line)


def say(line: str) -> None:
    print(plain(line))


def say_all(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def complain(message: str) -> None:
    for line in message.split("\n"):
        print(f"delvelog: {plain(line)}", file=sys.stderr)


def print_json(result: object) -> None:
    sys.stdout.buffer.write(json_line(result))
    sys.stdout.flush()


def json_line(result: object) -> bytes:
    try:
        text = msgspec.json.encode(result).decode()
    except UnicodeEncodeError:  # msgspec writes no surrogate
        text = json.dumps(msgspec.to_builtins(result), separators=(",", ":"))
    text = _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return text.encode() + b"\n"


@contextmanager
def progress(doing: str, unit: str = "entries") -> Iterator[Callable[[int], object]]:
    """Counts on a terminal, and is silent elsewhere."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console  # slow to import

    with Console(stderr=True).status(doing) as status:
        yield lambda done: status.update(f"{doing}: {done:,} {unit}")
