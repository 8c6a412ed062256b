"""Printing CSV in which users' text stays text."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import lru_cache
from typing import BinaryIO

from delvelog.cli.output import plain

# Where a cell could begin with the sign of a formula, narrow or full-width. Where a list's separator is `;`, as in most
# of Europe, a spreadsheet splits our text there.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_ROWS_A_WRITE = 500


class Spreadsheet:
    """Rows gather, and are written some hundreds at a time. Call `flush` after the last."""

    def __init__(self, file: BinaryIO, columns: Iterable[str]) -> None:
        self._file = file
        self._rows: list[Iterable[object]] = [columns]
        file.write(BOM_UTF8)  # without it, Excel misreads accents

    def add(self, row: Iterable[object]) -> None:
        self._rows.append([_as_text(cell) if type(cell) is str else cell for cell in row])
        if len(self._rows) >= _ROWS_A_WRITE:
            self.flush()

    def flush(self) -> None:
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(self._rows)
        self._rows = []
        self._file.write(text.getvalue().encode())


@lru_cache(1024)
def _as_text(cell: str) -> str:
    """After an apostrophe, a formula is text."""
    return _BEFORE_A_FORMULA.sub("'", plain(cell))
