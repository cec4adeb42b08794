"""The page's files and its endpoints, each a thin wrapper on the pipeline."""

import base64
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from aiohttp import web

from brushwork.api import messages as m
from brushwork.api import progress
from brushwork.api.colours import HUES, TINTS
from brushwork.api.errors import Error
from brushwork.api.media import MediumName
from brushwork.catalogue.text import read_text
from brushwork.imaging.decode import decode
from brushwork.imaging.encode import encode
from brushwork.orchestrator.pipeline import Pipeline, copy_request
from brushwork.server.http_server import Handler, HttpServer, read_in_time
from brushwork.server.ledger import Bill
from brushwork.server.web import answers, form, tiles
from brushwork.server.web.clips import add_clips
from brushwork.server.web.samples import SAMPLES

Event = m.Progress | m.Result | Error

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
}
_PIECE = 3 * 2**16  # bytes; base64 takes three at a time
_COPY_SIDE = 2560  # pixels: enough for a print, and about a megabyte to send


def add_page(server: HttpServer, pipeline: Pipeline) -> None:
    async def paint(request: web.Request, bill: Bill) -> web.StreamResponse:
        await bill.expect(wanted := form.paint(await form.fields(request, bill)))
        if answers.STREAM in request.headers.get("Accept", ""):
            return await _stream(request, bill, progress.events(lambda: pipeline.paint(wanted)))
        return _picture(await pipeline.paint(wanted))

    async def paint_tiles(request: web.Request, bill: Bill) -> web.StreamResponse:
        await bill.expect(*(wanted := tiles.requests(await form.fields(request, bill))))
        return await _stream(request, bill, tiles.painted(pipeline, wanted))

    async def copy_photo(request: web.Request, bill: Bill) -> web.Response:
        await bill.expect(wanted := copy_request(form.photo(await form.fields(request, bill)), _COPY_SIDE))
        return _picture(replace(await pipeline.paint(wanted), medium=""))

    async def sheet(request: web.Request, bill: Bill) -> web.Response:
        await bill.expect(wanted := form.sheet(await form.fields(request, bill)))
        return _picture((await pipeline.sheet(wanted)).result)

    async def search(request: web.Request, bill: Bill) -> web.Response:
        await bill.expect(wanted := form.search(await form.fields(request, bill)))
        return _json(await pipeline.search(wanted))

    async def words(request: web.Request, bill: Bill) -> web.Response:
        await bill.expect(style := form.words(await form.fields(request, bill)))
        asked = await pipeline.read(style)
        # What to search for. Search reads orders too, but would take a medium for the kind of work to find.
        rest = read_text(style.text).text
        text = rest if asked.options.medium or not rest else style.text
        meant = {"options": asked.options, "sources": asked.sources, "reading": asked.reading}
        return _json({"medium": asked.options.medium, "text": text, **meant})

    async def showcase(request: web.Request, bill: Bill) -> web.Response:
        artists, works = await pipeline.showcase()
        listed = (await pipeline.list_artists(m.Empty())).artists
        learned = [artist.name for artist in listed if not artist.paintings]
        choices = {"media": get_args(MediumName), "colours": list(HUES), "tints": TINTS, "samples": SAMPLES}
        return _json({"artists": artists, "learned": learned, "works": works, **choices})

    async def media(request: web.Request) -> web.Response:
        return _json({"media": get_args(MediumName)})

    async def painting(request: web.Request, bill: Bill) -> web.Response:
        found = await pipeline.get_painting(form.painting(await form.fields(request, bill)))
        headers = {"Brushwork-Facts": m.to_json(found)}
        return web.Response(body=found.picture, content_type="image/jpeg", headers=headers)

    async def artists(request: web.Request, bill: Bill) -> web.Response:
        return _json(await pipeline.list_artists(m.Empty()))

    async def info(request: web.Request, bill: Bill) -> web.Response:
        return _json(await pipeline.info(m.Empty()))

    server.add_call(("POST",), "/api/paint", "Paint", paint)
    server.add_call(("POST",), "/api/tiles", "PaintTiles", paint_tiles)
    server.add_call(("POST",), "/api/photo", "CopyPhoto", copy_photo)
    server.add_call(("POST",), "/api/sheet", "PaintSheet", sheet)
    server.add_call(("GET", "POST"), "/api/search", "Search", search)
    server.add_call(("GET", "POST"), "/api/words", "ReadWords", words)
    server.add_call(("GET",), "/api/showcase", "Showcase", showcase)
    server.add_call(("GET",), "/api/painting", "GetPainting", painting)
    server.add_call(("GET",), "/api/artists", "ListArtists", artists)
    server.add_call(("GET",), "/api/info", "Info", info)
    add_clips(server, pipeline)
    server.add_plain("/api/media", media)
    for file in _STATIC.iterdir():
        if file.suffix in _TYPES:
            server.add_plain(f"/{file.name}".removesuffix("index.html"), _file(file.name, file.read_bytes()))
    for sample in SAMPLES:
        name = f"{sample.name}.jpg"  # a fifth of the bytes of the PNG
        server.add_plain(f"/samples/{name}", _file(name, encode(decode(sample.read()).rgb, quality=93)))


def _file(name: str, body: bytes) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return web.Response(body=body, headers={"Content-Type": _TYPES[Path(name).suffix]})

    return handle


def _json(value: Any) -> web.Response:
    return web.json_response(text=m.to_json(value))


def _picture(result: m.Result) -> web.Response:
    return web.Response(body=result.data, content_type=f"image/{result.format}", headers=answers.facts(result))


async def _stream(request: web.Request, bill: Bill, events: AsyncGenerator[Event, None]) -> web.StreamResponse:
    """A line of JSON for each event."""
    async with answers.lines(request) as response, aclosing(events):
        async for event in events:
            picture = event.preview if isinstance(event, m.Progress) else getattr(event, "data", b"")
            bill.answering(len(picture))
            with read_in_time(request, len(picture) * 4 // 3):
                await response.prepare(request)
                for piece in _line(event, picture):
                    await response.write(piece)
    return response


def _line(event: Event, picture: bytes) -> Iterator[bytes]:
    """In pieces, so that a large picture is not copied whole."""
    if isinstance(event, Error):
        yield answers.error_line(event)
        return
    kind = "progress" if isinstance(event, m.Progress) else "result"
    yield f'{{"{kind}": {m.to_json(event)}, "picture": "'.encode()
    for start in range(0, len(picture), _PIECE):
        yield base64.b64encode(picture[start : start + _PIECE])
    yield b'"}\n'
