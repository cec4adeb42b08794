"""Protobuf to plain types and back, by field name."""

import dataclasses
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from brushwork.api.errors import InvalidInput

T = TypeVar("T")
M = TypeVar("M", bound=Message)


def to_proto(value: Any, kind: type[M]) -> M:
    return kind(**_fields(value, kind.DESCRIPTOR))


def from_proto(message: Message, kind: type[T]) -> T:
    """A field that is absent, or zero without presence, takes the plain type's default."""
    nested = _nested_types(kind)  # type: ignore[arg-type]
    return kind(**{f.name: _plain(f, value, nested.get(f.name)) for f, value in message.ListFields()})


def _fields(value: Any, message: Any) -> dict[str, Any]:
    return {f.name: _wire(message.fields_by_name[f.name], getattr(value, f.name)) for f in dataclasses.fields(value)}


def _wire(field: FieldDescriptor, value: Any) -> Any:
    if isinstance(value, tuple):
        return [_wire(field, item) for item in value]
    if dataclasses.is_dataclass(value):
        return _fields(value, field.message_type)
    return _prefix(field.enum_type) + value.upper() if field.enum_type and value else value


def _prefix(enum: Any) -> str:
    """What all its values' names begin with, such as IMAGE_FORMAT_."""
    return enum.values[0].name.removesuffix("UNSPECIFIED")


def _plain(field: FieldDescriptor, value: Any, nested: type | None) -> Any:
    if field.enum_type:
        if value not in field.enum_type.values_by_number:
            raise InvalidInput(f"{value} is not a known {field.name}")
        return field.enum_type.values_by_number[value].name.removeprefix(_prefix(field.enum_type)).lower()
    if nested:
        return tuple(from_proto(item, nested) for item in value) if field.is_repeated else from_proto(value, nested)
    if field.is_repeated:
        return dict(value) if field.message_type else tuple(value)
    return value


@cache
def _nested_types(kind: type) -> dict[str, type]:
    """The dataclass inside each field typed `X`, `X | None` or `tuple[X, ...]`."""
    return {
        name: inner
        for name, hint in get_type_hints(kind).items()
        for inner in (hint, *get_args(hint))
        if isinstance(inner, type) and dataclasses.is_dataclass(inner)
    }
