"""The verb that finds the first moment at which something is true of the game."""

from collections.abc import Iterator
from typing import Any

import click
import jmespath
import msgspec
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from msgspec import inspect

from delvelog.cli.common import (
    Role,
    history,
    json_option,
    reader,
    role_option,
    source_argument,
    store_option,
)
from delvelog.cli.output import complain, print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.spelling import did_you_mean
from delvelog.projections.views.game import PlayerView, RefereeView

LONGEST_EXPRESSION = 1_000
_KEYED = (inspect.DictType, inspect.AnyType)


@app.command()
@source_argument
@click.argument("expression", metavar="EXPR", help="JMESPath on the view: 'party[0].level > `1`'.")
@click.option("--after", type=int, help="Look only after this entry.")
@click.option("--until", type=int, help="Look only up to and with this entry.")
@role_option
@store_option
@json_option
def when(
    source: str, expression: str, after: int | None, until: int | None, role: Role, store: str, json: bool
) -> None:
    """Print the first entry after which something is true. Exits with 1 if it never is."""
    question = _Question(expression, PlayerView if role == Role.player else RefereeView)
    with history(source, store) as game:
        seq = reader(game, role).first(question.holds, after=after, until=until)
    if question.misfit and not question.was_answered:
        raise InputError(f"the expression fits no view: {question.misfit}")
    if json:
        print_json({"seq": seq})
    elif seq is None:
        complain("it is never true")
    else:
        say(str(seq))
    if seq is None:
        raise SystemExit(1)


class _Question:
    """Only the fields that it names are turned into JSON, and it is asked again only when one of them has changed."""

    def __init__(self, expression: str, view: type[PlayerView]) -> None:
        if len(expression) > LONGEST_EXPRESSION:
            raise InputError(f"the expression is longer than the limit of {LONGEST_EXPRESSION:,} characters")
        try:
            self._compiled = jmespath.compile(expression)
            nodes = list(_nodes(self._compiled.parsed))
        except (JMESPathError, RecursionError) as error:
            raise InputError(f"that is no JMESPath, in which a number is written as `2`: {error}") from None
        named = {node["value"] for node in nodes if node["type"] == "field"}
        takes_all = any(node["type"] in ("current", "value_projection") for node in nodes)
        self._fields = [name for name in view.__struct_fields__ if takes_all or name in named]
        if not self._fields:
            raise InputError(f"the expression names none of the view's fields: {', '.join(view.__struct_fields__)}")
        _check_names(nodes, view)
        self._encoded = b""
        self.was_answered = False
        self.misfit: JMESPathTypeError | None = None

    def holds(self, view: PlayerView) -> bool:
        """It does not hold where a function meets the wrong type, as `length(encounter.groups)` does at peace."""
        before, self._encoded = self._encoded, msgspec.json.encode({name: getattr(view, name) for name in self._fields})
        if before == self._encoded:
            return False
        try:
            answer = self._compiled.search(msgspec.json.decode(self._encoded))
        except JMESPathTypeError as error:
            self.misfit = error
            return False
        except (JMESPathError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"the expression can't be worked out: {error}") from None
        self.was_answered = True
        return bool(answer) or (answer == 0 and answer is not False)  # JMESPath holds 0 to be true


def _check_names(nodes: list[dict[str, Any]], view: type[PlayerView]) -> None:
    """JMESPath reads a field that isn't there as null, so a slip would give a wrong answer.

    After a field such as `flags`, whose keys are a user's, any name may be right.
    """
    fields = list(_fields_within(inspect.type_info(view), set()))
    known = {each.encode_name for each in fields}
    known.update(node["value"] for node in nodes if node["type"] == "key_val_pair")
    keyed = {each.encode_name for each in fields if any(isinstance(part, _KEYED) for part in _parts(each.type))}
    for name in (node["value"] for node in nodes if node["type"] == "field"):
        if name in keyed:
            return
        if name not in known:
            raise InputError(f"no part of the view has a field {name!r}{did_you_mean(name, known)}")


def _fields_within(kind: inspect.Type, seen: set[type]) -> Iterator[inspect.Field]:
    for part in _parts(kind):
        if isinstance(part, inspect.StructType) and part.cls not in seen:
            seen.add(part.cls)
            for field in part.fields:
                yield field
                yield from _fields_within(field.type, seen)


def _parts(kind: inspect.Type) -> Iterator[inspect.Type]:
    """A type, and what it is a union, a collection or an annotation of."""
    yield kind
    inner = [getattr(kind, name) for name in ("type", "item_type", "value_type") if hasattr(kind, name)]
    for each in (*inner, *getattr(kind, "types", ()), *getattr(kind, "item_types", ())):
        yield from _parts(each)


def _nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)
