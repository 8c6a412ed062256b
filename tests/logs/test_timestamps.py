from datetime import UTC, datetime, timedelta

import pytest

from delvelog.stores.log.entries import timestamp, wall_clock


@pytest.mark.parametrize("microseconds", [0, 7_999, 999_999, 1_000_000, 1_798_761_599_042_500])
def test_the_wall_clock_is_written_as_any_other_clock_is(monkeypatch, microseconds):
    monkeypatch.setattr("time.time_ns", lambda: 1_000 * microseconds)
    now = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)
    assert timestamp(wall_clock) == timestamp(lambda: now)
