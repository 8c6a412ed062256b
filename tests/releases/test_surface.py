"""A release's surface.txt is what it offered. Every call that it allowed is still allowed, and means the same."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

TODAY = (Path(__file__).parents[1] / "surface.txt").read_text("utf-8").splitlines()
# How each line begins that a later release changed on purpose.
CHANGED = (
    "$ delvelog export NAME ",  # it takes a log's file as well
    "$ delvelog mcp --leads/",  # as `Session.player`
    "$ delvelog simulate ADVENTURE",  # it takes one or two
    "$ delvelog simulate --ruleset ",  # left out, it is the start's own, or the default one as before
    "Finding(what, ",  # a part of an event, which shared its name with `testing.Finding`
    "GameMachine.start(",  # Hypothesis's own first step, which no program calls
    "Session.player(",  # a seat with no members doesn't lead by default, as the changelog says
    "aio.Session.player(",
    "Told(",  # it has gained `last_seq`, and no program builds one
)


@cache
def parts(line):
    """The name with its tag, the positional parameters in order, and each parameter's default, or None."""
    name, rest = line.split("(", 1)
    parameters, tag = rest.rsplit(")", 1)
    arguments = ast.parse(f"def f({parameters.replace('<factory>', '...')}): ...").body[0].args
    positional = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    names = positional + [each.arg for each in arguments.kwonlyargs]
    return name + tag, positional, dict(zip(names, defaults, strict=True))


def extends(new, old):
    """Whether a default, which may itself be a struct that has gained fields, still means the same."""
    if isinstance(new, ast.Call) and isinstance(old, ast.Call):
        given = {each.arg: each.value for each in new.keywords}
        return all(each.arg in given and extends(given[each.arg], each.value) for each in old.keywords)
    return old is None or (new is not None and ast.dump(new) == ast.dump(old))


def keeps(line, released):
    (name, positional, defaults), (old_name, old_positional, old_defaults) = parts(line), parts(released)
    if name != old_name or not old_defaults.keys() <= defaults.keys():
        return False
    if name.startswith("mcp "):  # a tool's arguments go by name
        return True
    return (
        positional[: len(old_positional)] == old_positional
        and all(extends(defaults[each], default) for each, default in old_defaults.items())
        and all(defaults[each] is not None for each in defaults.keys() - old_defaults.keys())
    )


def test_all_that_a_release_offered_is_still_offered(release):
    offered = (release.folder / "surface.txt").read_text("utf-8").splitlines()
    exported = {line.partition(" ")[0].rpartition(".")[2] for line in offered if line.startswith("delvelog.")}
    shapes = [parts(line)[2].keys() for line in TODAY if re.match(r"(part )?\w+\(", line)]

    def is_kept(released):
        if (struct := re.match(r"(\w+)\(", released)) and struct[1] not in exported:
            return any(parts(released)[2].keys() <= shape for shape in shapes)
        start = released.split("(")[0] + "("
        return any(keeps(line, released) for line in TODAY if line.startswith(start))

    assert [line for line in offered if not (line in TODAY or line.startswith(CHANGED) or is_kept(line))] == []


@pytest.mark.parametrize("line", ["f(a)", "f(b=1, a=1)", "f(a, b=2)", "f(a, b=1, *, c)", "f(a, *, b=1)", "f(a, b)"])
def test_a_break_is_noticed(line):
    assert keeps("f(a, b=1, c=2, *, d=3)", "f(a, b=1)")
    assert not keeps(line, "f(a, b=1)")
