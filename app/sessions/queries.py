"""Asking the rules, with the table's decision beside their answer. A query draws no die and writes nothing."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, fields, replace

from delvelog.domain import commands as cmd
from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen, Id
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.game import Game
from delvelog.domain.queries import QUESTIONS
from delvelog.domain.queries.registry import QueryContext
from delvelog.domain.rights import FULL_RIGHTS, Rights
from delvelog.domain.rulebook import STANDARD, rulebook_of
from delvelog.domain.rules.table.rulings import context_of
from delvelog.domain.rulings.manifest import ContextSource, ManifestSource, matcher_of, read_context
from delvelog.domain.rulings.matcher import AmbiguousPolicyError
from delvelog.domain.rulings.policy import PolicyContext, TableDecision
from delvelog.domain.rulings.receipt import Answer, QueryReceipt, cannot_adjudicate, receipt_for
from delvelog.domain.state import State
from delvelog.projections.seats.filter import tries_the_unknown
from delvelog.projections.seats.guesses import refusal_of_guesses
from delvelog.projections.text.lines import describe
from delvelog.stores.log.entries import Sender

QueryParams = Mapping[str, Any] | None
DecisionSource = TableDecision | Mapping[str, Any] | None


def query(
    type: str,
    params: QueryParams = None,
    *,
    table_policy: ManifestSource | None = None,
    policy_context: ContextSource = None,
    table_decision: DecisionSource = None,
) -> QueryReceipt:
    """Ask a question on the rules. Bad input is answered `cannot-adjudicate`, and raises nothing."""
    return Query(type, params, table_policy, policy_context, table_decision).ask(None)


class Query(Frozen):
    """A question as it was put, with nothing checked yet."""

    type: str
    params: QueryParams = None
    table_policy: ManifestSource | None = None
    policy_context: ContextSource = None
    table_decision: DecisionSource = None
    request_id: str | None = None
    seat: bool = False
    rights: Rights = FULL_RIGHTS

    def ask(self, state: State | None) -> QueryReceipt:
        query_type, params = "", None
        try:
            query_type = convert(self.type, Id, "the query type")
            params = convert({} if self.params is None else self.params, dict[str, Any], "params")
            return receipt_for(query_type, params, *self._answer(state, params))
        except AmbiguousPolicyError as error:
            answer = cannot_adjudicate("invalid-input", str(error), conflicting_policies=error.policy_ids)
        except InputError as error:
            answer = cannot_adjudicate("invalid-input", str(error))
        return receipt_for(query_type, params, answer)

    def _answer(self, state: State | None, params: dict[str, Any]) -> tuple[Answer, TableDecision | None]:
        if self.type in QUESTIONS:
            answer = QUESTIONS[self.type].ask(params, self._table(state))
            return answer, self._decision(state, [params])
        if state and (kind := rulebook_of(state).commands.get(self.type)):
            command = convert(params, kind, "params")
            if self.seat and (barred := self.rights.check(state, command)):
                return _dry_run(command, barred), None
            if self.seat and tries_the_unknown(state, command):
                answer = cannot_adjudicate("gm-discretion", "Only trying an unidentified item will tell.")
            else:
                guessed = refusal_of_guesses(state, command) if self.seat else ()
                answer = _dry_run(command, guessed or Game(state).check(command))
            return answer, self._decision(state, _spellings(command))
        known = f"There are {', '.join(sorted(QUESTIONS))}, and in a session every command type."
        return cannot_adjudicate("unmodeled-rule", f"There is no query {self.type!r} here. {known}"), None

    def _table(self, state: State | None) -> QueryContext:
        if not state:
            return QueryContext(Ruleset(), srd())
        # An adventure's own rows are the referee's secret.
        return QueryContext(state.ruleset, state.catalog.core if self.seat else state.catalog)

    def _decision(self, state: State | None, spellings: list[Any]) -> TableDecision | None:
        context = self._context(state)
        if self.table_decision is not None:
            if self.table_policy is not None:
                raise InputError("give a `table_decision` or a `table_policy`, not both")
            return convert(self.table_decision, TableDecision, "the table decision")
        if self.table_policy is not None:
            matcher = matcher_of(self.table_policy)
        elif state and state.rulings:
            matcher = state.rulings.matcher
        else:
            return None
        return matcher.decide(self.type, spellings, context, secret=not self.seat)

    def _context(self, state: State | None) -> PolicyContext:
        given = read_context(self.policy_context)
        if not state:
            return given
        if self.request_id is not None:
            given = read_context(replace(given, request_id=self.request_id))
        known = context_of(state, given.request_id)
        for name, value in asdict(given).items():
            if value not in (None, getattr(known, name)):
                raise InputError(f"the session supplies `{name}`, and it is not {value!r}")
        return known


class Ruled(Frozen):
    """What a session's rulings say to a command."""

    decision: TableDecision | None = None
    conflict: tuple[str, ...] = ()

    @property
    def policy_id(self) -> str | None:
        return str(self.decision.policy_id) if self.decision else None

    def beside(self, command: cmd.Command, rejections: tuple[Rejection, ...]) -> TableDecision | None:
        return self.decision and self.decision.beside(command.command_type, _rule_ids(command, rejections))


def ruling_on(command: cmd.Command, sender: Sender, rights: Rights, state: State) -> Ruled | None:
    """`state` is the one that the command meets."""
    if not state.rulings or not state.rulings.matcher.covers(command.command_type):
        return None
    if sender.seat and rights.check(state, command):
        return None
    context = context_of(state, sender.request_id)
    try:
        return Ruled(
            state.rulings.matcher.decide(command.command_type, _spellings(command), context, secret=not sender.seat)
        )
    except AmbiguousPolicyError as error:
        return Ruled(conflict=error.policy_ids)


def _dry_run(command: cmd.Command, rejections: tuple[Rejection, ...]) -> Answer:
    rule = STANDARD.rules.get(type(command))
    page = rule.page if rule and isinstance(command, cmd.PlayerCommand) else "The Referee's Role"
    why = " ".join(map(describe, rejections)) or "The game would accept this command."
    data = {"rejections": rejections}
    return Answer("illegal" if rejections else "legal", why, _rule_ids(command, rejections), (page,), data)


def _rule_ids(command: cmd.Command, rejections: tuple[Rejection, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([f"command.{command.command_type}", *(each.code for each in rejections)]))


def _spellings(command: cmd.Command) -> list[Any]:
    """A command's fields without their defaults and with them, so that a policy may be written either way."""
    return [_json_form(command, defaults=False), _json_form(command, defaults=True)]


def _json_form(value: object, *, defaults: bool) -> object:
    if isinstance(value, Struct):
        named = ((field, getattr(value, field.name)) for field in _fields(type(value)))
        value = {field.encode_name: each for field, each in named if defaults or each != field.default}
    if isinstance(value, dict):
        return {key: _json_form(each, defaults=defaults) for key, each in value.items()}
    return [_json_form(each, defaults=defaults) for each in value] if isinstance(value, tuple | list) else value


_fields = cache(fields)
