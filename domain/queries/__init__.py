"""Questions on the rules, about facts and rolls that the caller gives. `registry` says how one is written."""

from delvelog.domain.queries import adventuring, combat, magic  # noqa: F401 (they fill QUESTIONS)
from delvelog.domain.queries.registry import QUESTIONS

__all__ = ["QUESTIONS"]
