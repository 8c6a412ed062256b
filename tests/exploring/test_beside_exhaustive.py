"""The explorer agrees with a search of every state of the real game."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest

from delvelog.testing import explore
from tests.exploring.dungeons import Tangle
from tests.exploring.exhaustive import Exhaustive, party


def compare(seed, most_states=1_000):
    """What both searches say, or None for an adventure that is too big to exhaust."""
    document = Tangle(seed).document()
    picks_locks = seed % 3 > 0
    truth = Exhaustive(document, picks_locks).verdict(most_states)
    if truth:
        found = explore(document, party(picks_locks))
        assert not found.unsettled, seed
        assert (found.verdict == "winnable", "dead_end" in [each.kind for each in found.findings]) == truth, seed
    return truth


def test_they_agree_on_a_few():
    answers = Counter(compare(seed, 150) for seed in range(60))
    assert all(answers[each] for each in [(False, False), (True, False), (True, True)])


@pytest.mark.soak
def test_they_agree_on_two_thousand():
    with ProcessPoolExecutor() as pool:
        answers = Counter(pool.map(compare, range(2_250), chunksize=10))
    print(f"(winnable, has a dead end): {dict(answers)}")
    assert answers.total() - answers[None] >= 2_000
