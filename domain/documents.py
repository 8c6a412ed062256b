"""Turning what users wrote into checked values."""

import re
from codecs import BOM_UTF8
from typing import Any, TypeVar

import msgspec

from delvelog.domain.errors import InputError
from delvelog.domain.values import MAX_DOCUMENT_BYTES, MAX_NESTING

T = TypeVar("T")


def parse_json(text: str | bytes, what: str) -> Any:
    """Parse a JSON document within the limits. `what` names it in errors."""
    if len(text) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{what} is larger than the limit of 64 MiB")
    try:
        data = text.encode() if isinstance(text, str) else text
        parsed = msgspec.json.decode(data.decode("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{what} is not UTF-8 text: save it as UTF-8") from None
    except RecursionError:
        raise _too_deep(what) from None
    except msgspec.DecodeError as error:
        raise InputError(f"{what} is not valid JSON: {_by_line(str(error), data)}") from None
    _check_nesting(parsed, what)
    return parsed


def as_json(value: object, what: str) -> Any:
    """The JSON form of a Python value, held to the same limits as a parsed one."""
    try:
        return parse_json(msgspec.json.encode(value), what)
    except RecursionError:
        raise _too_deep(what) from None
    except (TypeError, UnicodeError, OverflowError) as error:
        raise InputError(f"{what} has no JSON form: {error}") from None


def convert(value: object, kind: type[T], what: str) -> T:
    """Check a value, parsed or built in Python, against `kind`. An error gives the path of the fault."""
    try:
        return msgspec.convert(as_json(value, what), kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{what}: {error}") from None


def _check_nesting(parsed: object, what: str) -> None:
    layer = [parsed]
    for _ in range(MAX_NESTING + 1):
        nested = [each.values() if isinstance(each, dict) else each for each in layer if isinstance(each, dict | list)]
        if not nested:
            return
        layer = [child for children in nested for child in children]
    raise _too_deep(what)


def _by_line(message: str, data: bytes) -> str:
    """People find a line more easily than a byte."""

    def line(offset: re.Match[str]) -> str:
        above = data.removeprefix(BOM_UTF8).count(b"\n", 0, int(offset[1]))
        return f"(line {above + 1})"

    return re.sub(r"\(byte (\d+)\)", line, message) if b"\n" in data.strip() else message


def _too_deep(what: str) -> InputError:
    return InputError(f"{what} is nested deeper than the limit of {MAX_NESTING}")
