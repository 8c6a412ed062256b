"""Naming a file that is not of the kind wanted."""

from delvelog.domain.base.errors import InputError

SQLITE = b"SQLite format 3\0"
_SIGNATURES = {
    (b"PK\3\4", b"PK\5\6"): "a zip archive, or an office document",
    (b"\x1f\x8b",): "a gzip archive",
    (b"7z\xbc\xaf",): "a 7z archive",
    (b"Rar!\x1a",): "a RAR archive",
    (b"%PDF-",): "a PDF document",
    (b"\x89PNG",): "a PNG image",
    (b"\xff\xd8\xff",): "a JPEG image",
    (b"GIF87a", b"GIF89a"): "a GIF image",
    (b"<svg",): "an SVG image",
    (b"<?xml",): "an XML document, such as an SVG image",
    (b"<!DOCTYPE", b"<!doctype", b"<html"): "a web page",
    (b"{\\rtf",): "a rich text (RTF) document",
    (SQLITE,): "a SQLite database, such as a store",
}


def refuse_other_files(opening: bytes, what: str, wanted: str) -> None:
    """By a file's first bytes."""
    for signatures, kind in _SIGNATURES.items():
        if opening.startswith(signatures):
            raise InputError(f"{what} is {kind}, not {wanted}")


def is_map(document: object) -> bool:
    return isinstance(document, dict) and "rects" in document and "dungeons" not in document


def refuse_map(document: object, what: str) -> None:
    if is_map(document):
        raise InputError(f"{what} is a One Page Dungeon map: `delvelog convert` makes an adventure of it")
