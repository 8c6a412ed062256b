import inspect
import re

import pytest

from delvelog.domain import events as ev
from delvelog.projections.text.lines import Lines
from delvelog.projections.text.narration import Narrator


@pytest.mark.parametrize("teller", [Lines, Narrator])
def test_no_event_that_has_a_case_of_its_own_is_told_as_a_plain_one(teller):
    source = inspect.getsource(teller._line) + inspect.getsource(teller._fields)
    named = tuple(getattr(ev, name) for name in re.findall(r"\bev\.(\w+Event)\b", source))
    with_a_case = [kind for kind in ev.EVENTS.values() if issubclass(kind, named)]
    assert with_a_case and [kind for kind in with_a_case if teller._plain_line(kind)] == []
