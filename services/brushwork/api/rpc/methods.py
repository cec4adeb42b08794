"""The table of RPCs that servers and clients are both built from."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message

from brushwork.api import clip_messages as c
from brushwork.api import messages as m
from brushwork.api.errors import Error, InvalidInput
from brushwork.api.rpc.convert import from_proto, to_proto
from brushwork.api.rpc.status import code_of, reason_of
from brushwork.v1 import common_pb2, paint_pb2, retrieval_pb2, stylization_pb2

Request = TypeVar("Request")
Response = TypeVar("Response")


def _parsed(kind: type[Message], data: bytes) -> Any:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise InvalidInput(f"the bytes are not a valid {kind.__name__}") from None


@dataclass(frozen=True)
class Wire(Generic[Request]):
    """A plain type and its protobuf message."""

    plain: type[Request]
    proto: type[Message]

    def encode(self, value: Request) -> bytes:
        return to_proto(value, self.proto).SerializeToString()

    def decode(self, data: bytes) -> Request:
        return from_proto(_parsed(self.proto, data), self.plain)


class Method(Generic[Request, Response]):
    def __init__(self, module: Any, name: str, request: type[Request], response: type[Response]) -> None:
        (service,) = module.DESCRIPTOR.services_by_name.values()
        descriptor: MethodDescriptor = service.methods_by_name[name]
        self.name = name
        self.service: str = service.full_name
        self.path = f"/{self.service}/{name}"
        self.request = Wire(request, message_factory.GetMessageClass(descriptor.input_type))
        self.response = Wire(response, message_factory.GetMessageClass(descriptor.output_type))
        watch = service.methods_by_name.get(f"Watch{name}")
        self.watch = Watch(watch, self) if watch else None


class Watch(Generic[Request, Response]):
    """A method's streaming twin, which sends progress before the response."""

    def __init__(self, descriptor: MethodDescriptor, method: Method[Request, Response]) -> None:
        self.name: str = descriptor.name
        self.path = f"/{method.service}/{self.name}"
        self.method = method
        self._request: Any = message_factory.GetMessageClass(descriptor.input_type)
        self._event: Any = message_factory.GetMessageClass(descriptor.output_type)

    def encode_request(self, request: Request) -> bytes:
        return self._request(request=to_proto(request, self.method.request.proto)).SerializeToString()

    def decode_request(self, data: bytes) -> Request:
        return from_proto(_parsed(self._request, data).request, self.method.request.plain)

    def encode_event(self, event: m.Progress | Response) -> bytes:
        if isinstance(event, m.Progress):
            return self._event(progress=to_proto(event, common_pb2.Progress)).SerializeToString()
        return self._event(result=to_proto(event, self.method.response.proto)).SerializeToString()

    def decode_event(self, data: bytes) -> m.Progress | Response:
        event = self._event.FromString(data)
        if event.HasField("progress"):
            return from_proto(event.progress, m.Progress)
        return from_proto(event.result, self.method.response.plain)


class BatchMethod:
    """Paint, for a stream of requests."""

    name = "PaintBatch"

    def decode_request(self, data: bytes) -> m.PaintRequest:
        return from_proto(_parsed(paint_pb2.PaintBatchRequest, data).request, m.PaintRequest)

    def encode_outcome(self, outcome: m.Result | Error) -> bytes:
        if isinstance(outcome, Error):
            failure = paint_pb2.Failure(code=code_of(outcome).value[0], reason=reason_of(outcome), message=str(outcome))
            return paint_pb2.PaintBatchResponse(failure=failure).SerializeToString()
        return paint_pb2.PaintBatchResponse(result=to_proto(outcome, paint_pb2.PaintResponse)).SerializeToString()


class ClipMethod(Generic[Request, Response]):
    """Settings and then a file's chunks go up. Progress, the painted file's chunks and then its facts come back."""

    def __init__(self, module: Any, name: str, request: type[Request], response: type[Response]) -> None:
        (service,) = module.DESCRIPTOR.services_by_name.values()
        self.name, self.request, self.response = name, request, response
        self.service: str = service.full_name
        self.path = f"/{self.service}/{name}"
        self._part: Any = message_factory.GetMessageClass(service.methods_by_name[name].input_type)
        self._event: Any = message_factory.GetMessageClass(service.methods_by_name[name].output_type)

    def encode_part(self, part: Request | bytes) -> bytes:
        return _one_of(self._part, "chunk" if isinstance(part, bytes) else "settings", part)

    def decode_settings(self, data: bytes) -> Request:
        if not (part := _parsed(self._part, data)).HasField("settings"):
            raise InvalidInput("the first message must hold the settings")
        return from_proto(part.settings, self.request)

    def decode_chunk(self, data: bytes) -> bytes:
        if not (part := _parsed(self._part, data)).HasField("chunk"):
            raise InvalidInput("every message after the first must hold a chunk of the file")
        return part.chunk

    def encode_event(self, event: m.Progress | bytes | Response) -> bytes:
        return _one_of(self._event, {m.Progress: "progress", bytes: "chunk"}.get(type(event), "result"), event)

    def decode_event(self, data: bytes) -> m.Progress | bytes | Response:
        event = self._event.FromString(data)
        if event.HasField("progress"):
            return from_proto(event.progress, m.Progress)
        return event.chunk if event.HasField("chunk") else from_proto(event.result, self.response)


def _one_of(kind: Any, name: str, value: Any) -> bytes:
    if inner := kind.DESCRIPTOR.fields_by_name[name].message_type:
        value = to_proto(value, message_factory.GetMessageClass(inner))
    return kind(**{name: value}).SerializeToString()


PAINT_BATCH = BatchMethod()
PAINT = Method(paint_pb2, "Paint", m.PaintRequest, m.Result)
PAINT_SHEET = Method(paint_pb2, "PaintSheet", m.SheetRequest, m.Sheet)
INFO = Method(paint_pb2, "Info", m.Empty, m.Info)
SEARCH = Method(retrieval_pb2, "Search", m.SearchRequest, m.SearchResponse)
GET_PAINTING = Method(retrieval_pb2, "GetPainting", m.GetPaintingRequest, m.GetPaintingResponse)
LIST_ARTISTS = Method(retrieval_pb2, "ListArtists", m.Empty, m.ListArtistsResponse)
GET_GALLERY = Method(retrieval_pb2, "GetGallery", m.Empty, m.GetGalleryResponse)
STYLIZE = Method(stylization_pb2, "Stylize", m.StylizeRequest, m.StylizeResponse)
GET_MODEL = Method(stylization_pb2, "GetModel", m.Empty, m.GetModelResponse)

# Keyed by the name of the Python method that implements each.
METHODS: dict[str, Method[Any, Any]] = {
    "paint": PAINT,
    "sheet": PAINT_SHEET,
    "info": INFO,
    "search": SEARCH,
    "get_painting": GET_PAINTING,
    "list_artists": LIST_ARTISTS,
    "get_gallery": GET_GALLERY,
    "stylize": STYLIZE,
    "get_model": GET_MODEL,
}
CLIP_METHODS: dict[str, ClipMethod[Any, Any]] = {
    "paint_clip": ClipMethod(paint_pb2, "PaintClip", c.ClipSettings, c.ClipResult),
    "stylize_clip": ClipMethod(stylization_pb2, "StylizeClip", c.StylizeClipSettings, c.StylizedClip),
}
