"""What is likely to be wrong with an adventure that loads, and can be told without playing it."""

from delvelog.domain.adventure.lint.bypasses import bypasses
from delvelog.domain.adventure.lint.contents import content_flaws, high_prices
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.lint.maps import map_flaws
from delvelog.domain.adventure.lint.order import order_flaws
from delvelog.domain.adventure.lint.referee import referees_work
from delvelog.domain.adventure.lint.sites import no_ways_home, unreachable_sites
from delvelog.domain.adventure.lint.supplies import supply_flaws
from delvelog.domain.adventure.lint.triggers import dropped_consequences, talk_flaws, trigger_flaws
from delvelog.domain.adventure.outline import Outline

__all__ = [
    "Draft",
    "Flaw",
    "bypasses",
    "dropped_consequences",
    "high_prices",
    "lint",
    "no_ways_home",
    "unreachable_sites",
]

_CHECKS = (
    supply_flaws,
    map_flaws,
    unreachable_sites,
    no_ways_home,
    bypasses,
    trigger_flaws,
    order_flaws,
    talk_flaws,
    dropped_consequences,
    content_flaws,
    high_prices,
)


def lint(outline: Outline, *, has_referee: bool = True) -> list[Flaw]:
    draft = Draft(outline)
    return [flaw for check in (*_CHECKS, *([] if has_referee else [referees_work])) for flaw in check(draft)]
