import re

import pytest

from delvelog.domain.content.catalog import srd
from tests.docs import mechanised
from tests.docs.generated import WRITERS
from tests.docs.markdown import PAGES, ROOT, prose


@pytest.mark.parametrize("path", WRITERS)
def test_what_is_written_from_the_code_is_up_to_date(path):
    assert (ROOT / path).read_text("utf-8") == WRITERS[path](), "run `make docs`; surface.txt may only be added to"


def test_most_spells_and_items_need_no_referee():
    assert (len(srd().spells), len(srd().magic_items)) == (106, 164)
    assert mechanised.resolved_spells() >= 70
    assert mechanised.working_items() >= 110


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in prose(PAGES[0])] == []
