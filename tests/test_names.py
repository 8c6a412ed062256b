"""A search for a type's name finds one meaning."""

import ast
import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ("app", "domain", "projections", "replay", "stores")
# Users see both of each pair, so neither can be renamed.
TWINS = {
    "Engine": ["app/aio/handles.py", "app/sessions/engine.py"],
    "Imported": ["app/aio/handles.py", "app/sessions/engine.py"],
    "Referee": ["app/aio/handles.py", "app/sessions/referee.py"],
    "Seat": ["app/aio/handles.py", "app/sessions/seat.py"],
    "Session": ["app/aio/handles.py", "app/sessions/session.py"],
    # A title in the events' JSON Schema, and `testing.Finding`.
    "Finding": ["domain/events/magic.py", "replay/explore/inquiry.py"],
}


def type_names(source):
    """The classes and aliases at a module's top level. An alias is a name in CamelCase that is assigned to."""
    for statement in ast.parse(source).body:
        match statement:
            case ast.ClassDef(name=name):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if re.match(r"_?[A-Z].*[a-z]", name):
                    yield name


def test_no_type_name_is_defined_twice():
    homes = defaultdict(list)
    for path in sorted(path for folder in SOURCE for path in (ROOT / folder).rglob("*.py")):
        for name in type_names(path.read_text("utf-8")):
            homes[name].append(path.relative_to(ROOT).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == TWINS


def test_classes_and_aliases_are_types_and_constants_are_not():
    source = "class Door: ...\nCell = tuple[int, int]\n_Key: TypeAlias = str\nMAX_LIST = 9\nrules = Rules()"
    assert list(type_names(source)) == ["Door", "Cell", "_Key"]
