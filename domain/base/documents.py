"""Turning what users wrote into checked values."""

import gc
import json
import math
import re
from bisect import bisect
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import msgspec

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES, MAX_NESTING

T = TypeVar("T")

_BINARY = (bytes, bytearray, memoryview)
# What people type that JSON lacks, by how it begins.
_NOT_JSON = {
    (b"//", b"/*", b"#"): "JSON has no comments",
    (b"```",): "take away the Markdown fence",
    (b"'", "\u201c".encode(), "\u201d".encode()): "JSON's quotes are straight and double",
    ("\u00a0".encode(),): "that is a no-break space",
    (b"NaN", b"Infinity"): "a number must be finite",
    (b"True", b"False", b"None"): "JSON has true, false and null",
}


def parse_json(text: str | bytes, what: str) -> Any:
    """Parse a JSON document within the limits. `what` names it in errors."""
    parsed = _parse(text, what)
    # msgspec lets the last of two equal keys win in silence.
    json.loads(text.encode() if isinstance(text, str) else text, object_pairs_hook=partial(_refuse_repeats, what))
    return parsed


def _parse(text: str | bytes, what: str) -> Any:
    if len(text) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{what} is larger than the limit of 64 MiB")
    try:
        data = text.encode() if isinstance(text, str) else text
        parsed = msgspec.json.decode(data.decode("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{what} is not UTF-8 text: if it is JSON, save it as UTF-8") from None
    except RecursionError:
        raise _too_deep(what) from None
    except msgspec.DecodeError as error:
        why = _explained(str(error), data.removeprefix(BOM_UTF8))
        raise InputError(f"{what} is not valid JSON: {why}") from None
    _check_nesting(parsed, what)
    return parsed


def _refuse_repeats(what: str, pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{what} has the key {key!r:.260} twice in one object")


def as_json(value: object, what: str) -> Any:
    """The JSON form of a Python value, held to the same limits as a parsed one."""
    try:
        data = msgspec.json.encode(value, enc_hook=_as_dict)
    except RecursionError:
        raise _too_deep(what) from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} has no JSON form: {error}") from None
    parsed = _parse(data, what)
    if parsed != value:
        _refuse_stand_ins(msgspec.to_builtins(value, builtin_types=_BINARY, enc_hook=_as_dict), what, "$")
    return parsed


def bounded_json(value: object, what: str, most_bytes: int) -> Any:
    """The JSON form of a host's own value, which must be small."""
    parsed = as_json(value, what)
    if len(msgspec.json.encode(parsed)) > most_bytes:
        raise InputError(f"{what} is larger than the limit of {most_bytes:,} bytes of JSON")
    return parsed


def _refuse_stand_ins(value: object, what: str, path: str) -> None:
    """msgspec would write null for a NaN or an infinity, and base64 for bytes."""
    if isinstance(value, dict):
        for key, each in value.items():
            _refuse_stand_ins(each, what, f"{path}.{key}")
    elif isinstance(value, list | tuple):
        for index, each in enumerate(value):
            _refuse_stand_ins(each, what, f"{path}[{index}]")
    elif isinstance(value, _BINARY):
        raise InputError(f"{what}: Expected text, got bytes - at `{path}`")
    elif isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{what}: Expected a finite number - at `{path}`")


def _as_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"it holds a {type(value).__name__}")
    return dict(value)


def convert(value: object, kind: type[T], what: str) -> T:
    """Check a value, parsed or built in Python, against `kind`. An error gives the path of the fault."""
    parsed = as_json(value, what)
    try:
        return msgspec.convert(parsed, kind)
    except msgspec.ValidationError:
        parsed = with_integers(parsed)
    try:
        return msgspec.convert(parsed, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{what}: {_with_key(str(error), parsed, kind)}") from None


def with_integers(parsed: Any) -> Any:
    """JSON has one kind of number, so `1200.0` is an integer."""
    if isinstance(parsed, dict):
        return {key: with_integers(each) for key, each in parsed.items()}
    if isinstance(parsed, list):
        return [with_integers(each) for each in parsed]
    return int(parsed) if isinstance(parsed, float) and parsed.is_integer() and abs(parsed) < 2**53 else parsed


def _with_key(message: str, parsed: Any, kind: type) -> str:
    """msgspec's path has `[...]` for a mapping's key. This finds the key, by spoiling `parsed`."""
    if not (path := re.search(r"- at `\$((?:\.\w+|\[\d+\])*)\[\.\.\.\]", message)):
        return message
    mapping = parsed
    for field, index in re.findall(r"\.(\w+)|\[(\d+)\]", path[1]):
        mapping = mapping[field or int(index)]
    pairs = list(mapping.items())

    def is_at_fault(last: int) -> bool:
        mapping.clear()
        mapping.update(pairs[: last + 1])
        try:
            msgspec.convert(parsed, kind)
        except msgspec.ValidationError as error:
            return str(error) == message
        return False

    key = pairs[bisect(range(len(pairs) - 1), False, key=is_at_fault)][0]
    return f"{message[: path.end(1)]}[{key!r:.260}]{message[path.end() :]}"


def _check_nesting(parsed: object, what: str) -> None:
    """The collector's own walk lists what a layer's objects and arrays hold, ten times as fast as a loop would."""
    layer = [parsed]
    for _ in range(MAX_NESTING):
        if not (layer := gc.get_referents(*layer)):
            return
    if any(isinstance(each, dict | list) for each in layer):
        raise _too_deep(what)


def _explained(message: str, data: bytes) -> str:
    """With a line, which people find more easily than a byte, and with the likely cause."""
    if not data.strip():
        return "it is empty"
    if not (found := re.search(r"\(byte (\d+)\)", message)):
        return message
    offset = int(found[1])
    if b"\n" in data.strip():
        above = data.count(b"\n", 0, offset)
        message = message.replace(found[0], f"(line {above + 1})")
    # The decoder stops on a stray character, or just after it.
    causes = (cause for signs, cause in _NOT_JSON.items() for at in (offset, offset - 1) if data.startswith(signs, at))
    return "; ".join([message, *islice(causes, 1)])


def _too_deep(what: str) -> InputError:
    return InputError(f"{what} is nested deeper than the limit of {MAX_NESTING}")
