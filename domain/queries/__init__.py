"""Questions on the rules, about facts and rolls that the caller gives. `registry` says how one is written."""

from delvelog.domain.queries import adventuring, combat, magic

QUESTIONS = adventuring.questions | combat.questions | magic.questions
