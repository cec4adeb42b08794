from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImageFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    IMAGE_FORMAT_UNSPECIFIED: _ClassVar[ImageFormat]
    IMAGE_FORMAT_JPEG: _ClassVar[ImageFormat]
    IMAGE_FORMAT_PNG: _ClassVar[ImageFormat]
    IMAGE_FORMAT_WEBP: _ClassVar[ImageFormat]
    IMAGE_FORMAT_TIFF: _ClassVar[ImageFormat]
IMAGE_FORMAT_UNSPECIFIED: ImageFormat
IMAGE_FORMAT_JPEG: ImageFormat
IMAGE_FORMAT_PNG: ImageFormat
IMAGE_FORMAT_WEBP: ImageFormat
IMAGE_FORMAT_TIFF: ImageFormat

class Painting(_message.Message):
    __slots__ = ("id", "title", "artist", "year", "movement", "score", "signature", "medium", "license", "credit", "url")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    ARTIST_FIELD_NUMBER: _ClassVar[int]
    YEAR_FIELD_NUMBER: _ClassVar[int]
    MOVEMENT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    MEDIUM_FIELD_NUMBER: _ClassVar[int]
    LICENSE_FIELD_NUMBER: _ClassVar[int]
    CREDIT_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    artist: str
    year: int
    movement: str
    score: float
    signature: bytes
    medium: str
    license: str
    credit: str
    url: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., artist: _Optional[str] = ..., year: _Optional[int] = ..., movement: _Optional[str] = ..., score: _Optional[float] = ..., signature: _Optional[bytes] = ..., medium: _Optional[str] = ..., license: _Optional[str] = ..., credit: _Optional[str] = ..., url: _Optional[str] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ("strength", "stroke", "keep_colors", "seed", "format", "quality", "refine", "medium", "color", "only", "invert_mask", "size", "dpi", "brightness", "contrast", "warmth", "saturation", "tint", "with_colors", "without_colors")
    STRENGTH_FIELD_NUMBER: _ClassVar[int]
    STROKE_FIELD_NUMBER: _ClassVar[int]
    KEEP_COLORS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    REFINE_FIELD_NUMBER: _ClassVar[int]
    MEDIUM_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    INVERT_MASK_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    DPI_FIELD_NUMBER: _ClassVar[int]
    BRIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    CONTRAST_FIELD_NUMBER: _ClassVar[int]
    WARMTH_FIELD_NUMBER: _ClassVar[int]
    SATURATION_FIELD_NUMBER: _ClassVar[int]
    TINT_FIELD_NUMBER: _ClassVar[int]
    WITH_COLORS_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_COLORS_FIELD_NUMBER: _ClassVar[int]
    strength: float
    stroke: float
    keep_colors: bool
    seed: int
    format: ImageFormat
    quality: int
    refine: bool
    medium: str
    color: float
    only: str
    invert_mask: bool
    size: int
    dpi: int
    brightness: float
    contrast: float
    warmth: float
    saturation: float
    tint: str
    with_colors: str
    without_colors: str
    def __init__(self, strength: _Optional[float] = ..., stroke: _Optional[float] = ..., keep_colors: _Optional[bool] = ..., seed: _Optional[int] = ..., format: _Optional[_Union[ImageFormat, str]] = ..., quality: _Optional[int] = ..., refine: _Optional[bool] = ..., medium: _Optional[str] = ..., color: _Optional[float] = ..., only: _Optional[str] = ..., invert_mask: _Optional[bool] = ..., size: _Optional[int] = ..., dpi: _Optional[int] = ..., brightness: _Optional[float] = ..., contrast: _Optional[float] = ..., warmth: _Optional[float] = ..., saturation: _Optional[float] = ..., tint: _Optional[str] = ..., with_colors: _Optional[str] = ..., without_colors: _Optional[str] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("step", "steps", "loss", "preview", "seconds_left")
    STEP_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    LOSS_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    step: int
    steps: int
    loss: float
    preview: bytes
    seconds_left: float
    def __init__(self, step: _Optional[int] = ..., steps: _Optional[int] = ..., loss: _Optional[float] = ..., preview: _Optional[bytes] = ..., seconds_left: _Optional[float] = ...) -> None: ...

class Artist(_message.Message):
    __slots__ = ("name", "paintings")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAINTINGS_FIELD_NUMBER: _ClassVar[int]
    name: str
    paintings: int
    def __init__(self, name: _Optional[str] = ..., paintings: _Optional[int] = ...) -> None: ...

class ModelInfo(_message.Message):
    __slots__ = ("fingerprint", "texture_fingerprint", "preset", "artists", "engine", "max_queue", "max_canvas_pixels", "refine_needs_picture", "device", "generator_device")
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    TEXTURE_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    ARTISTS_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    MAX_QUEUE_FIELD_NUMBER: _ClassVar[int]
    MAX_CANVAS_PIXELS_FIELD_NUMBER: _ClassVar[int]
    REFINE_NEEDS_PICTURE_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    GENERATOR_DEVICE_FIELD_NUMBER: _ClassVar[int]
    fingerprint: str
    texture_fingerprint: str
    preset: str
    artists: _containers.RepeatedScalarFieldContainer[str]
    engine: str
    max_queue: int
    max_canvas_pixels: int
    refine_needs_picture: bool
    device: str
    generator_device: str
    def __init__(self, fingerprint: _Optional[str] = ..., texture_fingerprint: _Optional[str] = ..., preset: _Optional[str] = ..., artists: _Optional[_Iterable[str]] = ..., engine: _Optional[str] = ..., max_queue: _Optional[int] = ..., max_canvas_pixels: _Optional[int] = ..., refine_needs_picture: _Optional[bool] = ..., device: _Optional[str] = ..., generator_device: _Optional[str] = ...) -> None: ...

class GalleryInfo(_message.Message):
    __slots__ = ("fingerprint", "texture_fingerprint", "encoder", "paintings", "max_queue")
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    TEXTURE_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    ENCODER_FIELD_NUMBER: _ClassVar[int]
    PAINTINGS_FIELD_NUMBER: _ClassVar[int]
    MAX_QUEUE_FIELD_NUMBER: _ClassVar[int]
    fingerprint: str
    texture_fingerprint: str
    encoder: str
    paintings: int
    max_queue: int
    def __init__(self, fingerprint: _Optional[str] = ..., texture_fingerprint: _Optional[str] = ..., encoder: _Optional[str] = ..., paintings: _Optional[int] = ..., max_queue: _Optional[int] = ...) -> None: ...
