from brushwork.v1 import clip_pb2 as _clip_pb2
from brushwork.v1 import common_pb2 as _common_pb2
from brushwork.v1 import retrieval_pb2 as _retrieval_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Style(_message.Message):
    __slots__ = ("text", "title", "artist", "painting", "image", "weight")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    ARTIST_FIELD_NUMBER: _ClassVar[int]
    PAINTING_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    text: str
    title: str
    artist: str
    painting: str
    image: bytes
    weight: float
    def __init__(self, text: _Optional[str] = ..., title: _Optional[str] = ..., artist: _Optional[str] = ..., painting: _Optional[str] = ..., image: _Optional[bytes] = ..., weight: _Optional[float] = ...) -> None: ...

class PaintRequest(_message.Message):
    __slots__ = ("photo", "styles", "options", "mask")
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    STYLES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    photo: bytes
    styles: _containers.RepeatedCompositeFieldContainer[Style]
    options: _common_pb2.Options
    mask: bytes
    def __init__(self, photo: _Optional[bytes] = ..., styles: _Optional[_Iterable[_Union[Style, _Mapping]]] = ..., options: _Optional[_Union[_common_pb2.Options, _Mapping]] = ..., mask: _Optional[bytes] = ...) -> None: ...

class PaintResponse(_message.Message):
    __slots__ = ("data", "format", "paintings", "cached", "timings", "notes", "medium", "reading")
    class TimingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DATA_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    PAINTINGS_FIELD_NUMBER: _ClassVar[int]
    CACHED_FIELD_NUMBER: _ClassVar[int]
    TIMINGS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    MEDIUM_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    format: _common_pb2.ImageFormat
    paintings: _containers.RepeatedCompositeFieldContainer[_common_pb2.Painting]
    cached: bool
    timings: _containers.ScalarMap[str, float]
    notes: _containers.RepeatedScalarFieldContainer[str]
    medium: str
    reading: Reading
    def __init__(self, data: _Optional[bytes] = ..., format: _Optional[_Union[_common_pb2.ImageFormat, str]] = ..., paintings: _Optional[_Iterable[_Union[_common_pb2.Painting, _Mapping]]] = ..., cached: _Optional[bool] = ..., timings: _Optional[_Mapping[str, float]] = ..., notes: _Optional[_Iterable[str]] = ..., medium: _Optional[str] = ..., reading: _Optional[_Union[Reading, _Mapping]] = ...) -> None: ...

class ReadingPart(_message.Message):
    __slots__ = ("kind", "value", "label", "text", "style", "start", "end", "share", "overridden")
    KIND_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    STYLE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    OVERRIDDEN_FIELD_NUMBER: _ClassVar[int]
    kind: str
    value: str
    label: str
    text: str
    style: int
    start: int
    end: int
    share: float
    overridden: bool
    def __init__(self, kind: _Optional[str] = ..., value: _Optional[str] = ..., label: _Optional[str] = ..., text: _Optional[str] = ..., style: _Optional[int] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., share: _Optional[float] = ..., overridden: _Optional[bool] = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("parts", "not_understood", "lacking", "summary")
    PARTS_FIELD_NUMBER: _ClassVar[int]
    NOT_UNDERSTOOD_FIELD_NUMBER: _ClassVar[int]
    LACKING_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[ReadingPart]
    not_understood: _containers.RepeatedScalarFieldContainer[str]
    lacking: _containers.RepeatedScalarFieldContainer[str]
    summary: str
    def __init__(self, parts: _Optional[_Iterable[_Union[ReadingPart, _Mapping]]] = ..., not_understood: _Optional[_Iterable[str]] = ..., lacking: _Optional[_Iterable[str]] = ..., summary: _Optional[str] = ...) -> None: ...

class InfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Limits(_message.Message):
    __slots__ = ("max_image_bytes", "max_image_pixels", "max_image_side", "max_text_chars", "max_matches", "max_blend_styles", "min_stroke", "max_stroke", "max_refine_pixels", "max_sheet_matches", "max_clip_bytes", "max_animation_bytes", "max_clip_pixels", "max_clip_side", "max_clip_frames", "max_clip_seconds")
    MAX_IMAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_IMAGE_PIXELS_FIELD_NUMBER: _ClassVar[int]
    MAX_IMAGE_SIDE_FIELD_NUMBER: _ClassVar[int]
    MAX_TEXT_CHARS_FIELD_NUMBER: _ClassVar[int]
    MAX_MATCHES_FIELD_NUMBER: _ClassVar[int]
    MAX_BLEND_STYLES_FIELD_NUMBER: _ClassVar[int]
    MIN_STROKE_FIELD_NUMBER: _ClassVar[int]
    MAX_STROKE_FIELD_NUMBER: _ClassVar[int]
    MAX_REFINE_PIXELS_FIELD_NUMBER: _ClassVar[int]
    MAX_SHEET_MATCHES_FIELD_NUMBER: _ClassVar[int]
    MAX_CLIP_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_ANIMATION_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_CLIP_PIXELS_FIELD_NUMBER: _ClassVar[int]
    MAX_CLIP_SIDE_FIELD_NUMBER: _ClassVar[int]
    MAX_CLIP_FRAMES_FIELD_NUMBER: _ClassVar[int]
    MAX_CLIP_SECONDS_FIELD_NUMBER: _ClassVar[int]
    max_image_bytes: int
    max_image_pixels: int
    max_image_side: int
    max_text_chars: int
    max_matches: int
    max_blend_styles: int
    min_stroke: float
    max_stroke: float
    max_refine_pixels: int
    max_sheet_matches: int
    max_clip_bytes: int
    max_animation_bytes: int
    max_clip_pixels: int
    max_clip_side: int
    max_clip_frames: int
    max_clip_seconds: int
    def __init__(self, max_image_bytes: _Optional[int] = ..., max_image_pixels: _Optional[int] = ..., max_image_side: _Optional[int] = ..., max_text_chars: _Optional[int] = ..., max_matches: _Optional[int] = ..., max_blend_styles: _Optional[int] = ..., min_stroke: _Optional[float] = ..., max_stroke: _Optional[float] = ..., max_refine_pixels: _Optional[int] = ..., max_sheet_matches: _Optional[int] = ..., max_clip_bytes: _Optional[int] = ..., max_animation_bytes: _Optional[int] = ..., max_clip_pixels: _Optional[int] = ..., max_clip_side: _Optional[int] = ..., max_clip_frames: _Optional[int] = ..., max_clip_seconds: _Optional[int] = ...) -> None: ...

class InfoResponse(_message.Message):
    __slots__ = ("version", "model", "gallery", "limits")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    GALLERY_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    model: _common_pb2.ModelInfo
    gallery: _common_pb2.GalleryInfo
    limits: Limits
    def __init__(self, version: _Optional[str] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., gallery: _Optional[_Union[_common_pb2.GalleryInfo, _Mapping]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ...) -> None: ...

class WatchPaintRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: PaintRequest
    def __init__(self, request: _Optional[_Union[PaintRequest, _Mapping]] = ...) -> None: ...

class WatchPaintResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: PaintResponse
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[PaintResponse, _Mapping]] = ...) -> None: ...

class PaintBatchRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: PaintRequest
    def __init__(self, request: _Optional[_Union[PaintRequest, _Mapping]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("code", "reason", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: str
    message: str
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class PaintBatchResponse(_message.Message):
    __slots__ = ("result", "failure")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    result: PaintResponse
    failure: Failure
    def __init__(self, result: _Optional[_Union[PaintResponse, _Mapping]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ...) -> None: ...

class PaintSheetRequest(_message.Message):
    __slots__ = ("photo", "search", "options")
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    photo: bytes
    search: _retrieval_pb2.SearchRequest
    options: _common_pb2.Options
    def __init__(self, photo: _Optional[bytes] = ..., search: _Optional[_Union[_retrieval_pb2.SearchRequest, _Mapping]] = ..., options: _Optional[_Union[_common_pb2.Options, _Mapping]] = ...) -> None: ...

class PaintSheetResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: PaintResponse
    def __init__(self, result: _Optional[_Union[PaintResponse, _Mapping]] = ...) -> None: ...

class ClipSettings(_message.Message):
    __slots__ = ("styles", "options", "mask", "clip_options", "check_only")
    STYLES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    CLIP_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CHECK_ONLY_FIELD_NUMBER: _ClassVar[int]
    styles: _containers.RepeatedCompositeFieldContainer[Style]
    options: _common_pb2.Options
    mask: bytes
    clip_options: _clip_pb2.ClipOptions
    check_only: bool
    def __init__(self, styles: _Optional[_Iterable[_Union[Style, _Mapping]]] = ..., options: _Optional[_Union[_common_pb2.Options, _Mapping]] = ..., mask: _Optional[bytes] = ..., clip_options: _Optional[_Union[_clip_pb2.ClipOptions, _Mapping]] = ..., check_only: _Optional[bool] = ...) -> None: ...

class ClipResult(_message.Message):
    __slots__ = ("format", "width", "height", "frames", "seconds", "notes", "timings", "first_frame", "paintings", "medium", "reading")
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
    PAINTINGS_FIELD_NUMBER: _ClassVar[int]
    MEDIUM_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    format: _clip_pb2.ClipFormat
    width: int
    height: int
    frames: int
    seconds: float
    notes: _containers.RepeatedScalarFieldContainer[str]
    timings: _containers.ScalarMap[str, float]
    first_frame: bytes
    paintings: _containers.RepeatedCompositeFieldContainer[_common_pb2.Painting]
    medium: str
    reading: Reading
    def __init__(self, format: _Optional[_Union[_clip_pb2.ClipFormat, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., frames: _Optional[int] = ..., seconds: _Optional[float] = ..., notes: _Optional[_Iterable[str]] = ..., timings: _Optional[_Mapping[str, float]] = ..., first_frame: _Optional[bytes] = ..., paintings: _Optional[_Iterable[_Union[_common_pb2.Painting, _Mapping]]] = ..., medium: _Optional[str] = ..., reading: _Optional[_Union[Reading, _Mapping]] = ...) -> None: ...

class PaintClipRequest(_message.Message):
    __slots__ = ("settings", "chunk")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    settings: ClipSettings
    chunk: bytes
    def __init__(self, settings: _Optional[_Union[ClipSettings, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class PaintClipResponse(_message.Message):
    __slots__ = ("progress", "chunk", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    chunk: bytes
    result: ClipResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., chunk: _Optional[bytes] = ..., result: _Optional[_Union[ClipResult, _Mapping]] = ...) -> None: ...
