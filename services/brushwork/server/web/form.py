"""From an HTTP request's fields to the API's requests. The fields are named like the Python keywords."""

from collections.abc import Collection, Mapping
from typing import Any

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from brushwork.api import messages as m
from brushwork.api import spool
from brushwork.api.clip_messages import ClipOptions, ClipSettings
from brushwork.api.declared import Option, refuse_unknown
from brushwork.api.errors import InvalidInput, TooLarge
from brushwork.api.limits import LIMITS
from brushwork.client.calls import CLIP_OPTIONS, OPTIONS, SEARCH_FIELDS, STYLE_FIELDS, clip_settings, group_styles
from brushwork.server.clips import Passage
from brushwork.server.ledger import MAX_MESSAGE, Bill, arrival

Fields = list[tuple[str, Any]]

MAX_FIELDS = 64
_CHUNK = 2**18
_KNOWN = {name: Option(name, bytes) for name in ("photo", "mask")} | STYLE_FIELDS | SEARCH_FIELDS | OPTIONS


async def fields(request: web.Request, bill: Bill, passage: Passage | None = None) -> Fields:
    """Those of the query and then of a multipart body, in order, without the empty ones. `passage` takes the clip."""
    raw: list[tuple[str, bytes]] = [(name, text.encode(errors="replace")) for name, text in request.query.items()]
    if request.body_exists:
        if request.content_type != "multipart/form-data":
            raise InvalidInput("send the fields as multipart/form-data, as `curl -F` does")
        if passage:
            spool.check_clip_bytes((request.content_length or 0) - MAX_MESSAGE)
        else:
            _check_size(request.content_length or 0)
        try:
            parts = _parts(request, bill, passage)
            raw += await (passage.arrival(parts) if passage else arrival(parts))
        except (ValueError, AssertionError, RuntimeError, HttpProcessingError):
            raise InvalidInput("the multipart body is damaged") from None
    known = _KNOWN | CLIP_OPTIONS if passage else _KNOWN
    return [(name, value_of(name, data, known)) for name, data in raw if data]


def _check_size(size: int) -> None:
    if size > MAX_MESSAGE:
        raise TooLarge(f"the request has {size:,} bytes; the limit is {LIMITS.max_image_bytes:,} bytes of images")


async def _parts(request: web.Request, bill: Bill, passage: Passage | None) -> list[tuple[str, bytes]]:
    parts: list[tuple[str, bytes]] = []
    size = 0
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or len(parts) == MAX_FIELDS:
            raise InvalidInput(f"a form has at most {MAX_FIELDS} fields, and none that is itself multipart")
        if part.name == "clip" and passage:
            if any(name == "clip" for name, _ in parts):
                raise InvalidInput("give only one clip")
            parts.append(("clip", b""))
            while not part.at_eof():
                await passage.receive(await part.read_chunk(_CHUNK))
            continue
        chunks = []
        while not part.at_eof():
            chunks.append(await part.read_chunk(_CHUNK))
            bill.received(len(chunks[-1]))
            await bill.paced()
            _check_size(size := size + len(chunks[-1]))
        if part.filename and not any(chunks):
            raise InvalidInput(f"the {part.name} is empty (0 bytes)")
        parts.append((part.name or "", b"".join(chunks)))
    return parts


def value_of(name: str, data: bytes, options: Mapping[str, Option] = _KNOWN) -> Any:
    known = options.get(name, Option(name, str))
    try:
        return data if known.kind is bytes else known.parse(data.decode())
    except UnicodeDecodeError:
        raise InvalidInput(f"{name[:40]} is not UTF-8 text") from None


def _only(given: Fields, known: Collection[str]) -> dict[str, Any]:
    refuse_unknown((name for name, _ in given), known, "field")
    return dict(given)


def _options(named: dict[str, Any]) -> m.Options:
    return m.Options(**{name: value for name, value in named.items() if name in OPTIONS})


def paint(given: Fields) -> m.PaintRequest:
    named = _only(given, ("photo", "mask", *STYLE_FIELDS, *OPTIONS))
    styles = group_styles([(name, value) for name, value in given if name in STYLE_FIELDS])
    return m.PaintRequest(named.get("photo", b""), styles, _options(named), named.get("mask", b""))


def clip(given: Fields) -> ClipSettings:
    named = _only(given, ("clip", "mask", *STYLE_FIELDS, *(OPTIONS | CLIP_OPTIONS)))
    still = paint([(name, value) for name, value in given if name not in CLIP_OPTIONS])
    return clip_settings(still, ClipOptions(**{name: value for name, value in named.items() if name in CLIP_OPTIONS}))


def clip_to_check(given: Fields) -> ClipSettings:
    _only(given, ("clip",))
    return ClipSettings(check_only=True)


def search(given: Fields) -> m.SearchRequest:
    return m.SearchRequest(**_only(given, SEARCH_FIELDS))


def words(given: Fields) -> m.Style:
    return m.Style(**_only(given, ("text", "title")))


def sheet(given: Fields) -> m.SheetRequest:
    named = _only(given, ("photo", *SEARCH_FIELDS, *OPTIONS))
    wanted = search([(name, value) for name, value in given if name in SEARCH_FIELDS])
    return m.SheetRequest(named.get("photo", b""), wanted, _options(named))


def painting(given: Fields) -> m.GetPaintingRequest:
    return m.GetPaintingRequest(**_only(given, ("id",)))


def photo(given: Fields) -> bytes:
    return _only(given, ("photo",)).get("photo", b"")
