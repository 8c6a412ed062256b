"""Printing CSV in which users' text stays text."""

import csv
import io
import re
import sys
from collections.abc import Iterable

from delvelog.cli.output import plain

# Where a cell could begin with the sign of a formula, narrow or full-width. Where a list's separator is `;`, as in most
# of Europe, a spreadsheet splits our text there.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def print_header(columns: Iterable[str]) -> None:
    print_rows([columns], "utf-8-sig")  # without the mark, Excel misreads accents


def print_rows(rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> None:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(cell) for cell in row] for row in rows)
    sys.stdout.buffer.write(text.getvalue().encode(encoding))


def _cell(value: object) -> object:
    """After an apostrophe, a formula is text."""
    return _BEFORE_A_FORMULA.sub("'", plain(value)) if isinstance(value, str) else value
