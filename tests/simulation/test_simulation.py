"""To repeat a failure: `DELVELOG_SEED=N pytest tests/simulation -m soak`."""

import os
from collections import Counter
from contextlib import closing
from itertools import count

import pytest

from tests.simulation.run import Run
from tests.simulation.sites import PostgresSite, SQLiteSite
from tests.simulation.steps import FAULTS, steps_of

STEPS = 120


@pytest.fixture(params=["sqlite", "postgres"])
def site(request, tmp_path):
    is_file = request.param == "sqlite"
    with closing(
        SQLiteSite(tmp_path) if is_file else PostgresSite(request.getfixturevalue("postgres").binaries)
    ) as site:
        yield site


def test_a_seed_repeats_its_steps():
    assert list(steps_of(1, STEPS, FAULTS)) == list(steps_of(1, STEPS, FAULTS)) != list(steps_of(2, STEPS, FAULTS))


def test_a_short_run_loses_nothing_and_misleads_no_reader(site):
    assert Run(site, 1).go(STEPS // 2).total() > 10


@pytest.mark.soak
def test_five_thousand_faults(site):
    faults, seed = Counter(), os.environ.get("DELVELOG_SEED")
    for each in [int(seed)] if seed else count(1):
        faults += Run(site, each).go(STEPS)
        if faults.total() >= 5000:
            assert faults.keys() == set(site.faults)
            break
    print(faults.total(), dict(faults))
