"""How a question is written.

A question is a struct of its params, and a function from that and a `QueryContext` to an `Answer`, marked
`@questions.on`. The function leaves the working to the code that the game runs, and raises `InputError` for params
that make no sense.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar, get_type_hints

from msgspec import Meta
from msgspec.structs import replace

from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rulings.receipt import Answer

T = TypeVar("T")
F = TypeVar("F", bound=Callable[[Any, "QueryContext"], Answer])

D20 = Annotated[int, Meta(ge=1, le=20)]
TwoD6 = Annotated[int, Meta(ge=2, le=12)]


class QueryContext(Frozen):
    """What a question is asked under: a session's optional rules and homebrew, or the defaults."""

    ruleset: Ruleset
    catalog: Catalog


class Question(Frozen):
    params: type[Any]
    work_out: Callable[[Any, QueryContext], Answer]
    rule_id: str
    page: str

    def ask(self, params: object, table: QueryContext) -> Answer:
        answer = self.work_out(convert(params, self.params, "params"), table)
        return replace(answer, rule_ids=(self.rule_id, *answer.rule_ids), pages=(self.page, *answer.pages))


class Questions(dict[str, Question]):
    """One subject's questions."""

    def on(self, query_type: str, *, rule_id: str, page: str) -> Callable[[F], F]:
        """`page` is the title of the SRD page that gives the rule."""

        def add(work_out: F) -> F:
            params, *_ = get_type_hints(work_out).values()
            self[query_type] = Question(params, work_out, rule_id, page)
            return work_out

        return add


def look_up(catalog: Mapping[str, T], key: str, field: str) -> T:
    if key not in catalog:
        raise InputError(f"params: The catalog has no {key!r} - at `$.{field}`")
    return catalog[key]
