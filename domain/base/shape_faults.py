"""Finding every fault in a document's shape, where the decoder stops at the first.

Each fault is mended as it is found, so that the whole can be decoded and its references checked as well.
"""

from collections.abc import Collection
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Struct, inspect
from msgspec.structs import FieldInfo

from delvelog.domain.base.dialects import Dialect, DocumentReader, Fields
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.paths import Steps, path_of, steps_of
from delvelog.domain.base.spelling import Speller
from delvelog.domain.base.values import tag_of

MOST_CHOICES_NAMED = 15


class Mender:
    def __init__(self, dialect: Dialect, *, allow_unknown: bool = False) -> None:
        self._dialect, self._allow_unknown = dialect, allow_unknown
        self._speller = Speller()
        self.faults: list[Fault] = []
        # The places whose values are made up, and the name in the document of each field that was renamed.
        self._made_up: set[Steps] = set()
        self._holding_made_up: set[Steps] = set()
        self._written: dict[Steps, str] = {}

    def is_doubtful(self, place: Steps) -> bool:
        """Whether a fault that is found there later may come of a made-up value."""
        return place in self._holding_made_up or any(place[:end] in self._made_up for end in range(len(place) + 1))

    def is_made_up(self, place: Steps) -> bool:
        return place in self._made_up

    def as_written(self, place: Steps) -> Steps:
        return tuple(self._written.get(place[:end], step) for end, step in enumerate(place, 1))

    def mend(self, value: Any, kind: Any, place: Steps) -> Any:
        """The value, or the nearest thing to it that is of this kind."""
        if not _problem(value, kind):
            return value
        made_up = len(self._made_up)
        value = self._mend_parts(value, kind, place)
        if not (problem := _problem(value, kind)):
            return value
        if len(self._made_up) > made_up:  # the cause has been given
            return self._make_up(value, kind, place)
        choices = [each for member in _members(kind) if get_origin(member) is Literal for each in get_args(member)]
        if isinstance(value, str) and choices:
            return self._choose(value, list(map(str, choices)), place) or self._make_up(value, kind, place)
        self._fault(problem, place)
        return self._make_up(value, kind, place)

    def _mend_parts(self, value: Any, kind: Any, place: Steps) -> Any:
        members = _members(kind)
        structs = [each for each in members if _is_struct(each)]
        if isinstance(value, dict) and structs:
            return self._mend_object(dict(value), structs, kind, place)
        for member in members:
            origin, parts = get_origin(member), get_args(member)
            if isinstance(value, dict) and origin is dict:
                keys = [self.mend(key, parts[0], (*place, key)) for key in value]
                return {
                    new: self.mend(value[key], parts[1], (*place, key)) for key, new in zip(value, keys, strict=True)
                }
            if isinstance(value, list) and origin is tuple and parts[-1] is ...:
                return [self.mend(each, parts[0], (*place, index)) for index, each in enumerate(value)]
        return value

    def _mend_object(self, fields: Fields, structs: list[type[Struct]], kind: Any, place: Steps) -> Any:
        struct, tag_field = structs[0], structs[0].__struct_config__.tag_field
        tags = {tag_of(each): each for each in structs}
        if tag_field and tag_field not in fields:
            written = self._speller.nearest(tag_field, fields, tuple(fields))
            if written:
                self._rename(fields, written, tag_field, place)
            else:
                self._fault(f"Object missing required field `{tag_field}`", place)
                return self._make_up(fields, kind, place)
        if tag_field:
            given = str(fields.pop(tag_field))
            given = self._dialect.tags.get(given, given)
            if not (tag := given if given in tags else self._choose(given, tags, (*place, tag_field))):
                return self._make_up(fields, kind, place)
            struct = tags[tag]
            if tag != given and not _fields(struct).keys() >= fields.keys():  # it was a poor guess
                return self._make_up(fields, kind, place)
        try:
            fields = DocumentReader("", self._dialect, None, path_of(place)).respell(fields, struct)
        except InputError as error:
            problem, _, path = str(error).removeprefix(": ").rpartition(" - at `")
            self._fault(problem, steps_of(path))
            return self._make_up(fields, struct, place)
        return self._mend_fields(fields, struct, place) | ({tag_field: tag_of(struct)} if tag_field else {})

    def _mend_fields(self, fields: Fields, struct: type[Struct], place: Steps) -> Fields:
        known = _fields(struct)
        for name in [name for name in fields if name not in known]:
            meant = None if self._allow_unknown else self._speller.nearest(name, known, struct)
            if meant and meant not in fields and _is_alike(fields[name], known[meant].type):
                self._rename(fields, name, meant, place)
                continue
            del fields[name]
            if not self._allow_unknown:
                self._fault(f"Object contains unknown field `{name[:256]}`", (*place, name), meant)
        mended = {name: self.mend(each, known[name].type, (*place, name)) for name, each in fields.items()}
        for name, field in known.items():
            if field.required and name not in fields:
                self._fault(f"Object missing required field `{name}`", place)
                mended[name] = self._make_up(None, field.type, (*place, name))
        return mended

    def _rename(self, fields: Fields, written: str, meant: str, place: Steps) -> None:
        self._fault(f"Object contains unknown field `{written[:256]}`", (*place, written), meant)
        fields[meant] = fields.pop(written)
        self._written[*place, meant] = written

    def _choose(self, given: str, choices: Collection[str], place: Steps) -> str | None:
        meant = self._speller.nearest(given, choices, tuple(choices))
        listed = f", which is not one of {', '.join(choices)}" if len(choices) <= MOST_CHOICES_NAMED else ""
        self._fault(f"Invalid value {given!r:.260}{listed}", place, meant)
        return meant

    def _fault(self, problem: str, place: Steps, meant: str | None = None) -> None:
        self.faults.append(Fault(problem, path_of(self.as_written(place)), meant))

    def _make_up(self, value: Any, kind: Any, place: Steps) -> Any:
        self._made_up.add(place)
        self._holding_made_up.add(place[:-1])
        try:
            return msgspec.to_builtins(msgspec.convert(value, kind, strict=False))  # such as "3" for 3
        except msgspec.ValidationError:
            return _stand_in(value, _shape(kind))


def _problem(value: object, kind: Any) -> str | None:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        return str(error).partition(" - at `$")[0]
    return None


def _is_alike(value: object, kind: Any) -> bool:
    """Whether a value could have been meant for a field of this kind."""
    return isinstance(value, dict | list | str) or not _problem(value, kind)


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)


@cache
def _shape(kind: Any) -> inspect.Type:
    return inspect.type_info(kind)


@cache
def _fields(struct: type[Struct]) -> dict[str, FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(struct)}


def _members(kind: Any) -> list[Any]:
    """The types that a union allows, without their bounds."""
    if get_origin(kind) is Annotated:
        return _members(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [member for each in get_args(kind) if each is not NoneType for member in _members(each)]
    return [kind]


def _stand_in(value: Any, shape: inspect.Type) -> Any:
    """Something of this shape. An object keeps the fields that it needs and has, so that its id is still known."""
    match shape:
        case inspect.Metadata():
            return _stand_in(value, shape.type)
        case inspect.UnionType():
            return _stand_in(value, shape.types[0])
        case inspect.StructType():
            given = value if isinstance(value, dict) else {}
            fields = {shape.tag_field: shape.tag} if shape.tag_field else {}
            for field in shape.fields:
                name = field.encode_name
                if field.required:
                    is_sound = name in given and not _problem(given[name], _fields(shape.cls)[name].type)
                    fields[name] = given[name] if is_sound else _stand_in(None, field.type)
            return fields
        case inspect.CollectionType():
            return [_stand_in(None, shape.item_type)] * (shape.min_length or 0)
        case inspect.TupleType():
            return [_stand_in(None, each) for each in shape.item_types]
        case inspect.LiteralType():
            return shape.values[0]
        case inspect.IntType():
            return shape.le or 1  # the largest, so that no cell is off a level whose width is at fault
        case inspect.DictType():
            return {}
        case inspect.BoolType():
            return False
    return "1"
