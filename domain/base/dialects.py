"""Reading a document that another program wrote in its own spelling, or with fields of its future."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar, get_origin

import msgspec
from msgspec import inspect

from delvelog.domain.base.documents import as_json, convert, with_integers
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen

T = TypeVar("T")

Fields = dict[str, Any]
Respelling = Callable[[Fields, "DocumentReader"], Fields]


class Dialect(Frozen):
    # By struct: what turns an object's fields into ours. It gets a copy, and passes on what it can't read.
    respellings: Mapping[type, Respelling]
    # The tags that go by other names here.
    tags: Mapping[str, str] = {}


def read(value: object, kind: type[T], what: str, dialect: Dialect, unknown: list[str] | None = None) -> T:
    """As `convert`. Given `unknown`, fields that are not known are left out, and their paths are added to it."""
    return read_parsed(as_json(value, what), kind, what, dialect, unknown)


def read_parsed(parsed: object, kind: type[T], what: str, dialect: Dialect, unknown: list[str] | None = None) -> T:
    """For what `as_json` or `parse_json` gave. The result may share parts with it."""
    if unknown is None:
        try:
            return msgspec.convert(parsed, kind)
        except msgspec.ValidationError:
            pass  # only then is the document worth walking
    return DocumentReader(what, dialect, unknown, "$").read(with_integers(parsed), kind)


class DocumentReader(Frozen):
    """It stands at one place in a document."""

    what: str
    dialect: Dialect
    unknown: list[str] | None
    path: str

    def at(self, step: str) -> "DocumentReader":
        return DocumentReader(self.what, self.dialect, self.unknown, self.path + step)

    def fault(self, problem: str) -> InputError:
        return InputError(f"{self.what}: {problem} - at `{self.path}`")

    def read(self, value: object, kind: type[T]) -> T:
        respelt = self._walk(value, _shape(kind))
        try:
            return convert(respelt, kind, self.what)
        except InputError as error:
            if self.path == "$":
                raise
            problem, placed, rest = str(error).rpartition(" - at `$")
            raise InputError(f"{problem if placed else rest} - at `{self.path}{rest if placed else '`'}") from None

    def _walk(self, value: Any, shape: inspect.Type) -> Any:
        if not isinstance(value, dict | list):
            return value
        match shape:
            case inspect.Metadata():
                return self._walk(value, shape.type)
            case inspect.UnionType():
                return next((self._walk(value, each) for each in shape.types if self._fits(value, each)), value)
            case inspect.CollectionType() if isinstance(value, list):
                return [self.at(f"[{index}]")._walk(each, shape.item_type) for index, each in enumerate(value)]  # noqa: SLF001
            case inspect.DictType() if isinstance(value, dict):
                return {key: self.at(f"[{key!r}]")._walk(each, shape.value_type) for key, each in value.items()}  # noqa: SLF001
            case inspect.StructType() if isinstance(value, dict):
                return self._struct(dict(value), shape)
        return value

    def _fits(self, value: Any, shape: inspect.Type) -> bool:
        if isinstance(shape, inspect.Metadata):
            return self._fits(value, shape.type)
        if isinstance(value, list):
            return isinstance(shape, inspect.CollectionType)
        if isinstance(shape, inspect.StructType):
            return not shape.tag_field or self._tag(value.get(shape.tag_field)) == shape.tag
        return isinstance(shape, inspect.DictType)

    def _tag(self, given: object) -> object:
        return self.dialect.tags.get(given, given) if isinstance(given, str) else given

    def respell(self, fields: Fields, struct: type) -> Fields:
        for kind in (get_origin(struct) or struct).__mro__:
            if respell := self.dialect.respellings.get(kind):
                fields = respell(fields, self)
        return fields

    def _struct(self, fields: Fields, shape: inspect.StructType) -> Fields:
        fields = self.respell(fields, shape.cls)
        shapes = {field.encode_name: field.type for field in shape.fields}
        kept = {}
        for name, each in fields.items():
            if name == shape.tag_field:
                kept[name] = self._tag(each)
            elif name in shapes:
                kept[name] = self.at(f".{name}")._walk(each, shapes[name])  # noqa: SLF001
            elif self.unknown is None:
                kept[name] = each
            else:
                self.unknown.append(f"{self.path}.{name}")
        return kept


_shape: Callable[[type], inspect.Type] = cache(inspect.type_info)
