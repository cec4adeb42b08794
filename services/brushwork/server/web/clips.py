"""The endpoints for clips."""

import base64
from contextlib import aclosing

from aiohttp import web

from brushwork.api import messages as m
from brushwork.api.clip_messages import ClipResult
from brushwork.api.clips import CLIP_MEDIA_TYPES
from brushwork.orchestrator.pipeline import Pipeline
from brushwork.server import clips
from brushwork.server.http_server import HttpServer, read_in_time
from brushwork.server.ledger import Bill
from brushwork.server.web import answers, form


def add_clips(server: HttpServer, pipeline: Pipeline) -> None:
    async def paint(request: web.Request, bill: Bill) -> web.StreamResponse:
        with clips.admitted(server.ledger, bill) as passage:
            await bill.expect(settings := form.clip(await form.fields(request, bill, passage)))
            if answers.STREAM not in request.headers.get("Accept", ""):
                return await _file(request, passage, await pipeline.paint_clip(passage.job(settings)))
            async with (
                answers.lines(request) as response,
                aclosing(passage.events(pipeline.paint_clip, settings)) as events,
            ):
                async for event in events:
                    await _tell(request, response, passage, event)
            return response

    async def first_frame(request: web.Request, bill: Bill) -> web.Response:
        with clips.admitted(server.ledger, bill) as passage:
            settings = form.clip_to_check(await form.fields(request, bill, passage))
            checked = await pipeline.paint_clip(passage.job(settings))
        return web.Response(body=checked.first_frame, content_type="image/jpeg", headers=answers.facts(checked))

    server.add_call(("POST",), "/api/clip", "PaintClip", paint)
    server.add_call(("POST",), "/api/frame", "CopyFrame", first_frame)


async def _file(request: web.Request, passage: clips.Passage, result: ClipResult) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": CLIP_MEDIA_TYPES[result.format], **answers.facts(result)})
    response.content_length = passage.painted_bytes
    with read_in_time(request, passage.painted_bytes):
        await response.prepare(request)
        async for chunk in passage.painted():
            await response.write(chunk)
    return response


async def _tell(
    request: web.Request, response: web.StreamResponse, passage: clips.Passage, event: m.Progress | ClipResult
) -> None:
    done = isinstance(event, ClipResult)
    with read_in_time(request, done * passage.painted_bytes * 4 // 3):
        await response.prepare(request)
        if done:
            async for chunk in passage.painted():
                await response.write(b'{"chunk": "%b"}\n' % base64.b64encode(chunk))
        await response.write(f"{m.to_json({'result' if done else 'progress': event})}\n".encode())
