"""What the endpoints' answers share: facts in a header, and streams of JSON lines."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from aiohttp import web

from brushwork.api import messages as m
from brushwork.api.clip_messages import ClipResult
from brushwork.api.errors import Error
from brushwork.server.http_server import failure, read_in_time

STREAM = "application/x-ndjson"
_LONGEST_HEADER = 3600  # bytes; nginx takes 4 KB of headers by default


def facts(result: m.Result | ClipResult) -> dict[str, str]:
    text = m.to_json(result)  # JSON escapes all that is not printable ASCII, so a title cannot end the header
    if len(text) > _LONGEST_HEADER:
        text = m.to_json(replace(result, reading=m.Reading(summary=result.reading.summary[:200])))
    return {"Brushwork-Facts": text}


@asynccontextmanager
async def lines(request: web.Request) -> AsyncIterator[web.StreamResponse]:
    """A failure before the first line is an ordinary error response, and a later one is the last line."""
    response = web.StreamResponse(headers={"Content-Type": STREAM, "X-Accel-Buffering": "no"})
    try:
        yield response
    except Error as error:
        if response.prepared:
            with read_in_time(request, 0):
                await response.write_eof(error_line(error))
        raise


def error_line(error: Error) -> bytes:
    return f"{json.dumps(failure(error))}\n".encode()
