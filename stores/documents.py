"""JSON documents in files."""

import os
from typing import Any

from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES
from delvelog.stores.files import FilePath, reading


def read_bytes(path: FilePath) -> bytes:
    """No more of a document than shows it to be past the limit."""
    with reading(path) as file:
        return file.read(MAX_DOCUMENT_BYTES + 1)


def read_document(path: FilePath) -> Any:
    return parse_json(read_bytes(path), os.fspath(path))


def document_at(source: object) -> object:
    """The document at a path; anything else is taken to be one already."""
    return read_document(source) if isinstance(source, str | os.PathLike) else source
