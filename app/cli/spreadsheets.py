"""Printing CSV in which users' text stays text."""

import csv
import io
import sys
from collections.abc import Iterable

from delvelog.cli.common import plain


def print_header(columns: Iterable[str]) -> None:
    print_rows([columns], "utf-8-sig")  # without the mark, Excel misreads accents


def print_rows(rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> None:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(cell) for cell in row] for row in rows)
    sys.stdout.buffer.write(text.getvalue().encode(encoding))


def _cell(value: object) -> object:
    """A spreadsheet takes text that begins with one of these for a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = plain(value)
    return ("'" if text.lstrip().startswith(("=", "+", "-", "@")) else "") + text
