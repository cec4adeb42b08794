from brushwork.v1 import clip_pb2 as _clip_pb2
from brushwork.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StyleSource(_message.Message):
    __slots__ = ("painting", "artist", "image", "weight", "picture")
    PAINTING_FIELD_NUMBER: _ClassVar[int]
    ARTIST_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    painting: _common_pb2.Painting
    artist: str
    image: bytes
    weight: float
    picture: bytes
    def __init__(self, painting: _Optional[_Union[_common_pb2.Painting, _Mapping]] = ..., artist: _Optional[str] = ..., image: _Optional[bytes] = ..., weight: _Optional[float] = ..., picture: _Optional[bytes] = ...) -> None: ...

class StylizeRequest(_message.Message):
    __slots__ = ("photo", "sources", "options", "mask")
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    photo: bytes
    sources: _containers.RepeatedCompositeFieldContainer[StyleSource]
    options: _common_pb2.Options
    mask: bytes
    def __init__(self, photo: _Optional[bytes] = ..., sources: _Optional[_Iterable[_Union[StyleSource, _Mapping]]] = ..., options: _Optional[_Union[_common_pb2.Options, _Mapping]] = ..., mask: _Optional[bytes] = ...) -> None: ...

class StylizeResponse(_message.Message):
    __slots__ = ("data", "format", "notes", "timings", "model_fingerprint")
    class TimingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DATA_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    TIMINGS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    format: _common_pb2.ImageFormat
    notes: _containers.RepeatedScalarFieldContainer[str]
    timings: _containers.ScalarMap[str, float]
    model_fingerprint: str
    def __init__(self, data: _Optional[bytes] = ..., format: _Optional[_Union[_common_pb2.ImageFormat, str]] = ..., notes: _Optional[_Iterable[str]] = ..., timings: _Optional[_Mapping[str, float]] = ..., model_fingerprint: _Optional[str] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: _common_pb2.ModelInfo
    def __init__(self, model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class WatchStylizeRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: StylizeRequest
    def __init__(self, request: _Optional[_Union[StylizeRequest, _Mapping]] = ...) -> None: ...

class WatchStylizeResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: StylizeResponse
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[StylizeResponse, _Mapping]] = ...) -> None: ...

class StylizeClipSettings(_message.Message):
    __slots__ = ("sources", "options", "mask", "clip_options", "check_only")
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    CLIP_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CHECK_ONLY_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedCompositeFieldContainer[StyleSource]
    options: _common_pb2.Options
    mask: bytes
    clip_options: _clip_pb2.ClipOptions
    check_only: bool
    def __init__(self, sources: _Optional[_Iterable[_Union[StyleSource, _Mapping]]] = ..., options: _Optional[_Union[_common_pb2.Options, _Mapping]] = ..., mask: _Optional[bytes] = ..., clip_options: _Optional[_Union[_clip_pb2.ClipOptions, _Mapping]] = ..., check_only: _Optional[bool] = ...) -> None: ...

class StylizedClip(_message.Message):
    __slots__ = ("format", "width", "height", "frames", "seconds", "notes", "timings", "first_frame")
    class TimingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    TIMINGS_FIELD_NUMBER: _ClassVar[int]
    FIRST_FRAME_FIELD_NUMBER: _ClassVar[int]
    format: _clip_pb2.ClipFormat
    width: int
    height: int
    frames: int
    seconds: float
    notes: _containers.RepeatedScalarFieldContainer[str]
    timings: _containers.ScalarMap[str, float]
    first_frame: bytes
    def __init__(self, format: _Optional[_Union[_clip_pb2.ClipFormat, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., frames: _Optional[int] = ..., seconds: _Optional[float] = ..., notes: _Optional[_Iterable[str]] = ..., timings: _Optional[_Mapping[str, float]] = ..., first_frame: _Optional[bytes] = ...) -> None: ...

class StylizeClipRequest(_message.Message):
    __slots__ = ("settings", "chunk")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    settings: StylizeClipSettings
    chunk: bytes
    def __init__(self, settings: _Optional[_Union[StylizeClipSettings, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class StylizeClipResponse(_message.Message):
    __slots__ = ("progress", "chunk", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    chunk: bytes
    result: StylizedClip
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., chunk: _Optional[bytes] = ..., result: _Optional[_Union[StylizedClip, _Mapping]] = ...) -> None: ...
