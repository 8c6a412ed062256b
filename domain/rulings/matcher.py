"""Which policy applies to a query."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from jsonpointer import JsonPointer

from delvelog.domain.base.errors import InputError
from delvelog.domain.rulings.policy import Policy, PolicyContext, TableDecision

FactPath = tuple[str, ...]
Fact = tuple[FactPath, Hashable]


class AmbiguousPolicyError(InputError):
    """Several policies match at the winning scope, and only the referee may choose between them."""

    def __init__(self, policy_ids: tuple[str, ...]) -> None:
        super().__init__(policy_ids)
        self.policy_ids = policy_ids

    def __str__(self) -> str:
        return f"ambiguous table policies match at the same scope: {', '.join(self.policy_ids)}"


class Matcher:
    """Policies arranged for matching. Those of a query type are compiled when it is first asked."""

    def __init__(self, policies: Iterable[Policy]) -> None:
        self._by_type: dict[str, list[Policy]] = defaultdict(list)
        self._compiled: dict[str, _Compiled] = {}
        for policy in policies:
            if policy.in_force:
                self._by_type[policy.query.type].append(policy)

    def covers(self, query_type: str) -> bool:
        return query_type in self._by_type

    def decide(
        self, query_type: str, spellings: list[Any], context: PolicyContext, *, secret: bool = True
    ) -> TableDecision | None:
        """That of the most specific scope with a match. Without `secret`, dm-only policies don't exist.

        `spellings` are the JSON forms of the params, of which there is mostly one.
        """
        if not self.covers(query_type):
            return None
        if query_type not in self._compiled:
            self._compiled[query_type] = _Compiled(self._by_type[query_type])
        compiled = self._compiled[query_type]
        facts = {fact for params in spellings for fact in _facts(params, compiled.tree, ())}
        for scope in context.scopes().items():
            found = [
                policy
                for conditions, policy in compiled.by_scope.get(scope, ())
                if conditions <= facts and (secret or not policy.secret)
            ]
            if len(found) > 1:
                raise AmbiguousPolicyError(tuple(sorted(policy.id for policy in found)))
            if found:
                return found[0].table_decision()
        return None


class _Compiled:
    """The policies of one query type, each `match` as a set of facts that the params must include."""

    def __init__(self, policies: list[Policy]) -> None:
        self.by_scope: dict[tuple[str, str | None], list[tuple[frozenset[Fact], Policy]]] = defaultdict(list)
        # The paths that some policy points to: no other part of the params is read.
        self.tree: dict[str, Any] = {}
        for policy in policies:
            conditions = frozenset((self._plant(key), _comparable(value)) for key, value in policy.query.match.items())
            self.by_scope[policy.scope.kind, policy.scope.id].append((conditions, policy))

    def _plant(self, pointer: str) -> FactPath:
        path, branch = tuple(JsonPointer(pointer).parts), self.tree
        for part in path:
            branch = branch.setdefault(part, {})
        return path


def _facts(value: object, tree: dict[str, Any], path: FactPath) -> Iterator[Fact]:
    if isinstance(value, list):
        value = {str(index): each for index, each in enumerate(value)}
    if isinstance(value, dict):
        for key in value.keys() & tree.keys():
            yield (*path, key), _comparable(value[key])
            yield from _facts(value[key], tree[key], (*path, key))


def _comparable(value: object) -> Hashable:
    """A stand-in that is equal where JSON values are: 1 is 1.0, but true is not 1."""
    if isinstance(value, bool):
        return bool, value
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    if isinstance(value, dict):
        return frozenset((key, _comparable(each)) for key, each in value.items())
    return value
