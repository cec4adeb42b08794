from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClipFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CLIP_FORMAT_UNSPECIFIED: _ClassVar[ClipFormat]
    CLIP_FORMAT_MP4: _ClassVar[ClipFormat]
    CLIP_FORMAT_WEBM: _ClassVar[ClipFormat]
    CLIP_FORMAT_GIF: _ClassVar[ClipFormat]
    CLIP_FORMAT_WEBP: _ClassVar[ClipFormat]
CLIP_FORMAT_UNSPECIFIED: ClipFormat
CLIP_FORMAT_MP4: ClipFormat
CLIP_FORMAT_WEBM: ClipFormat
CLIP_FORMAT_GIF: ClipFormat
CLIP_FORMAT_WEBP: ClipFormat

class ClipOptions(_message.Message):
    __slots__ = ("format", "timelapse")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TIMELAPSE_FIELD_NUMBER: _ClassVar[int]
    format: ClipFormat
    timelapse: bool
    def __init__(self, format: _Optional[_Union[ClipFormat, str]] = ..., timelapse: _Optional[bool] = ...) -> None: ...
