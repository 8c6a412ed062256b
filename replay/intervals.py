"""What a sample of games says about all games: shares, means and differences, each with its 95% interval."""

from collections.abc import Iterable
from math import hypot, sqrt
from statistics import fmean, median, stdev

from delvelog.domain.base.values import Frozen

Z = 1.96


class Odds(Frozen):
    games: int
    share: float
    # Wilson's interval.
    low: float
    high: float


class Spread(Frozen):
    mean: float
    median: float
    least: int
    most: int
    # The mean's interval, by Student's t. A single game gives none.
    low: float | None = None
    high: float | None = None


class Gap(Frozen):
    a: float
    b: float
    # `b` less `a`.
    difference: float
    low: float | None
    high: float | None
    # Whether the interval leaves out zero, so that chance is an unlikely cause.
    clear: bool


def odds(hits: int, games: int) -> Odds:
    if not games:
        return Odds(0, 0.0, 0.0, 1.0)
    middle, margin = hits + Z**2 / 2, Z * sqrt(hits * (games - hits) / games + Z**2 / 4)
    low, high = ((middle + sign * margin) / (games + Z**2) for sign in (-1, 1))
    return Odds(hits, hits / games, max(0.0, round(low, 4)), round(high, 4))


def spread(figures: Iterable[int]) -> Spread:
    """The figures are counts, so the interval stops at zero."""
    values = sorted(figures) or [0]
    mean, margin = fmean(values), _margin(values)
    low, high = (None, None) if margin is None else (round(max(0, mean - margin), 2), round(mean + margin, 2))
    return Spread(round(mean, 2), float(median(values)), values[0], values[-1], low, high)


def gap_of_odds(a: Odds, b: Odds) -> Gap:
    """By Newcombe's method, which joins the two Wilson intervals."""
    return _gap(a.share, b.share, hypot(b.share - b.low, a.high - a.share), hypot(b.high - b.share, a.share - a.low))


def gap_of_means(a: list[int], b: list[int]) -> Gap:
    one, other = _margin(a), _margin(b)
    margin = None if one is None or other is None else hypot(one, other)
    return _gap(fmean(a), fmean(b), margin, margin)


def _gap(a: float, b: float, below: float | None, above: float | None) -> Gap:
    figures = round(a, 4), round(b, 4), round(b - a, 4)
    if below is None or above is None:
        return Gap(*figures, None, None, False)
    low, high = round(b - a - below, 4), round(b - a + above, 4)
    return Gap(*figures, low, high, low > 0 or high < 0)


def _margin(values: list[int]) -> float | None:
    return _student(len(values) - 1) * stdev(values) / sqrt(len(values)) if len(values) > 1 else None


def _student(freedom: int) -> float:
    """The 97.5th percentile of t. From 4 degrees of freedom on, this series is within 1% of it."""
    return (12.706, 4.303, 3.182)[freedom - 1] if freedom < 4 else Z + 2.372 / freedom + 3.226 / freedom**2
