"""The files that are written from the code. Run this to write them again."""

from tests.docs import mechanised, reference, surface
from tests.docs.markdown import ROOT

WRITERS = {
    "docs/mechanised.md": mechanised.page,
    "docs/reference.md": reference.page,
    "tests/surface.txt": surface.page,
}

if __name__ == "__main__":
    for path, write in WRITERS.items():
        (ROOT / path).write_text(write(), "utf-8")
