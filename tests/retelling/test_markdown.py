"""Users' text stays text, on GitHub too."""

import html
import re

from cmarkgfm import github_flavored_markdown_to_html
from hypothesis import example, given
from hypothesis import strategies as st

from delvelog.projections.text.phrases import escaped

PIECES = ["ann", "@", "example.com", "www.", "http://", "mailto:", "xmpp:", "1", *" ._-+*`\\<>[]()#!&:/"]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
@example("Write to ann@example.com, or to a@b.c-@d.e.")
@example("_@_`@`www.example.com@x")
def test_github_shows_any_text_as_it_was_written(text):
    shown = re.sub(r"</?(p|code)>", "", github_flavored_markdown_to_html(escaped(text)))
    assert "<" not in shown and html.unescape(shown).split() == text.split()
