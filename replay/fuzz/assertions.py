"""Saying why an author's property failed, in the author's own terms."""

import ast
import linecache
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from traceback import walk_tb
from types import FrameType


def explained(error: BaseException) -> str:
    """An `assert` with no message is quoted, with the values of its operands. They are worked out again for that."""
    if isinstance(error, AssertionError) and not error.args and error.__traceback__:
        *_, (frame, line) = walk_tb(error.__traceback__)
        if test := _test_at("".join(linecache.getlines(frame.f_code.co_filename)), line):
            values = " and ".join(dict.fromkeys(_values(test, frame)))
            return f"`{ast.unparse(test)}` is false" + (f", since {values}" if values else "")
    return f"{type(error).__name__}: {error}".removesuffix(": ")


@lru_cache(maxsize=8)
def _test_at(source: str, line: int) -> ast.expr | None:
    with suppress(SyntaxError):  # the file may have been edited since it was run
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or node.lineno):
                return node.test
    return None


def _values(node: ast.expr, frame: FrameType) -> Iterator[str]:
    match node:
        case ast.Compare(left, _, others):
            for each in (left, *others):
                yield from _values(each, frame)
        case ast.BoolOp(_, operands):
            for each in operands:
                yield from _values(each, frame)
        case ast.UnaryOp(_, operand):
            yield from _values(operand, frame)
        case ast.Constant():
            pass
        case _:
            with suppress(Exception):  # an `and` or an `or` may have kept the `assert` from this operand
                value = eval(ast.unparse(node), frame.f_globals | dict(frame.f_locals))
                yield f"`{ast.unparse(node)}` is {reprlib.repr(value)}"
