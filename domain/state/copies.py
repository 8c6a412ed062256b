"""Copying a state. What is immutable is shared, so a copy costs a small part of what a snapshot does."""

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.state.model import State

Copier = Callable[[Any], Any]


def clone(state: State) -> State:
    copy: State = _struct_copier(State)(state)
    return copy


def _copier(kind: Any) -> Copier | None:
    """None for a type whose values no fold changes. It goes by annotations, so that no new field is forgotten."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is dict:
        copy_value = _copier(parts[1])
        return (lambda values: {key: copy_value(each) for key, each in values.items()}) if copy_value else dict.copy
    if origin is list:
        copy_item = _copier(parts[0])
        return (lambda items: list(map(copy_item, items))) if copy_item else list.copy
    if origin in (Union, UnionType):
        by_class = {get_origin(part) or part: copier for part in parts if (copier := _copier(part))}
        return (lambda each: by_class[type(each)](each) if type(each) in by_class else each) if by_class else None
    if isinstance(kind, type) and issubclass(kind, Struct) and not kind.__struct_config__.frozen:
        return _struct_copier(kind)
    return None


@cache
def _struct_copier(kind: type[Struct]) -> Copier:
    mutable = [(name, copier) for name, hint in get_type_hints(kind).items() if (copier := _copier(hint))]

    def copy(original: Struct) -> Struct:
        twin = replace(original)
        for name, copier in mutable:
            setattr(twin, name, copier(getattr(original, name)))
        return twin

    return copy
