from brushwork.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchRequest(_message.Message):
    __slots__ = ("text", "title", "k", "artist", "movement", "year_from", "year_to", "image")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    ARTIST_FIELD_NUMBER: _ClassVar[int]
    MOVEMENT_FIELD_NUMBER: _ClassVar[int]
    YEAR_FROM_FIELD_NUMBER: _ClassVar[int]
    YEAR_TO_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    text: str
    title: str
    k: int
    artist: str
    movement: str
    year_from: int
    year_to: int
    image: bytes
    def __init__(self, text: _Optional[str] = ..., title: _Optional[str] = ..., k: _Optional[int] = ..., artist: _Optional[str] = ..., movement: _Optional[str] = ..., year_from: _Optional[int] = ..., year_to: _Optional[int] = ..., image: _Optional[bytes] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("matches", "weak", "gallery_fingerprint")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    WEAK_FIELD_NUMBER: _ClassVar[int]
    GALLERY_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[_common_pb2.Painting]
    weak: bool
    gallery_fingerprint: str
    def __init__(self, matches: _Optional[_Iterable[_Union[_common_pb2.Painting, _Mapping]]] = ..., weak: _Optional[bool] = ..., gallery_fingerprint: _Optional[str] = ...) -> None: ...

class GetPaintingRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetPaintingResponse(_message.Message):
    __slots__ = ("painting", "picture", "is_swatch")
    PAINTING_FIELD_NUMBER: _ClassVar[int]
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    IS_SWATCH_FIELD_NUMBER: _ClassVar[int]
    painting: _common_pb2.Painting
    picture: bytes
    is_swatch: bool
    def __init__(self, painting: _Optional[_Union[_common_pb2.Painting, _Mapping]] = ..., picture: _Optional[bytes] = ..., is_swatch: _Optional[bool] = ...) -> None: ...

class ListArtistsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListArtistsResponse(_message.Message):
    __slots__ = ("artists",)
    ARTISTS_FIELD_NUMBER: _ClassVar[int]
    artists: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artist]
    def __init__(self, artists: _Optional[_Iterable[_Union[_common_pb2.Artist, _Mapping]]] = ...) -> None: ...

class GetGalleryRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetGalleryResponse(_message.Message):
    __slots__ = ("gallery",)
    GALLERY_FIELD_NUMBER: _ClassVar[int]
    gallery: _common_pb2.GalleryInfo
    def __init__(self, gallery: _Optional[_Union[_common_pb2.GalleryInfo, _Mapping]] = ...) -> None: ...
