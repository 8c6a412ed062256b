"""The base of every immutable value, and the bounded types that input is made of."""

from collections.abc import Iterator
from types import ModuleType
from typing import Annotated, Any, Literal, TypeVar, dataclass_transform

from msgspec import Meta, Struct
from msgspec.structs import astuple

S = TypeVar("S", bound=Struct)

MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_NESTING = 100
MAX_LIST = 1_000

Id = Annotated[str, Meta(min_length=1, max_length=256)]
Name = Annotated[str, Meta(max_length=256)]
Prose = Annotated[str, Meta(max_length=20_000)]
Text = Annotated[str, Meta(min_length=1, max_length=20_000)]
Ids = Annotated[tuple[Id, ...], Meta(max_length=MAX_LIST)]
SomeIds = Annotated[tuple[Id, ...], Meta(min_length=1, max_length=MAX_LIST)]
Quantity = Annotated[int, Meta(ge=1, le=10_000)]
Amount = Annotated[int, Meta(ge=0, le=10**9)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
# Bounded so that a JavaScript reader of the log holds it exactly.
Integer = Annotated[int, Meta(gt=-(2**53), lt=2**53)]
FlagValue = bool | Integer | Annotated[str, Meta(max_length=20_000)]
# A host's own JSON object, or what it reads as after an erasure.
HostData = dict[str, Any] | Literal["[erased]"]


def about(description: str) -> Meta:
    """A field's description, for the schema."""
    return Meta(description=description)


@dataclass_transform(frozen_default=True)
class Frozen(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """An immutable value whose JSON form has every key."""


class Terse(Frozen, omit_defaults=True):
    """An immutable value whose JSON form leaves out defaults. In a log, such a default never changes."""


def by_tag(base: type[S], *modules: ModuleType) -> dict[str, type[S]]:
    """The structs of a kind that these modules declare, in the order of their tags. A class with no tag is a base."""
    kinds = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    tagged = [kind for kind in kinds if issubclass(kind, base) and tag_of(kind) != kind.__name__]
    return {tag_of(kind): kind for kind in sorted(tagged, key=tag_of)}


def tag_of(kind: type) -> str:
    return str(kind.__struct_config__.tag)  # type: ignore[attr-defined]


def parts_of(whole: object) -> Iterator[Frozen]:
    """Every value within another, at any depth."""
    waiting = [whole]
    while waiting:
        if isinstance(part := waiting.pop(), Frozen):
            yield part
            waiting += reversed(astuple(part))
        elif isinstance(part, tuple):
            waiting += reversed(part)
        elif isinstance(part, dict):
            waiting += reversed(part.values())
