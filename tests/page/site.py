"""The real pipeline and HTTP server in a thread, with a painter that is quick, and as slow as a test wants."""

import asyncio
import uuid
from dataclasses import replace

from brushwork import assemble
from brushwork.api import messages as m
from brushwork.api import progress, spool
from brushwork.api.clip_messages import StylizedClip
from brushwork.api.tls import PLAIN
from brushwork.imaging.decode import decode
from brushwork.imaging.encode import encode
from brushwork.orchestrator.pipeline import Pipeline
from brushwork.runtime.settings import Settings
from brushwork.server.guard import Guard
from brushwork.server.http_server import HttpServer
from brushwork.server.ledger import Ledger
from brushwork.server.web.api import add_page
from made_clips import greys, read, written
from PIL import Image

MARKUP = "<img src=x onerror=alert(1)> & <script>alert(2)</script>"
ODD = "gustav-klimt_the-kiss"
FILM = written(greys(4, 320, 240), "mp4")
_BITS = 12


class Gallery:
    """The starter gallery, in which one painting has a thumbnail, markup for a title and a script for a link."""

    def __init__(self, real):
        self._real = real
        self.search, self.list_artists, self.get_gallery = real.search, real.list_artists, real.get_gallery

    async def get_painting(self, request):
        found = await self._real.get_painting(request)
        if request.id != ODD:
            return found
        odd = replace(found.painting, title=MARKUP, url="javascript:alert(3)")
        return replace(found, painting=odd, is_swatch=False)


class Painter:
    """Writes each request's number along the top of a blank picture, so a picture tells what was asked for."""

    def __init__(self):
        self.holds = lambda request: False  # which requests wait, for as long as this says so
        self.failure = None
        self.running, self.requests, self.clips, self._numbered = [], [], [], []
        self._info = m.ModelInfo(fingerprint=uuid.uuid4().hex)  # so no test finds another's pictures in the cache

    async def get_model(self, request):
        return m.GetModelResponse(self._info)

    async def stylize(self, request):
        self.requests.append(request)
        self.running.append(request)
        try:
            if request.options.refine:
                progress.report(m.Progress(1, 4))
            while self.holds(request):
                await asyncio.sleep(0.01)
            if self.failure:
                raise self.failure
            notes = decode(request.photo).notes
            return m.StylizeResponse(self._picture(request), notes=notes, model_fingerprint=self._info.fingerprint)
        finally:
            self.running.remove(request)

    async def stylize_clip(self, job):
        if job.settings.check_only:
            clip, frames = read(b"".join(spool.chunks(job.clip)))
            first = encode(Image.fromarray(frames[0].pixels))
            return StylizedClip("mp4", *clip.size, clip.count, float(clip.duration), first_frame=first)
        self.clips.append(job.settings)
        self.running.append(job.settings)
        try:
            progress.report(m.Progress(1, 4, seconds_left=12))
            while self.holds(job.settings):
                await asyncio.sleep(0.01)
        finally:
            self.running.remove(job.settings)
        spool.append(job.out, FILM)
        return StylizedClip("mp4", 320, 240, 4, 0.16)

    def _picture(self, request):
        photo = decode(request.photo).rgb
        size = [max(round(side * request.options.size / max(photo.size)), 1) for side in photo.size]
        if not request.options.strength:
            return encode(photo.resize(size))
        asked = replace(request, options=replace(request.options, size=None, dpi=None))
        if asked not in self._numbered:
            self._numbered.append(asked)
        number = self._numbered.index(asked)
        picture = Image.new("L", (_BITS, 8), 128 if request.options.only else 200)
        picture.putdata([255 * (number >> bit & 1) for bit in range(_BITS)])
        return encode(picture.resize(size, Image.Resampling.NEAREST), dpi=request.options.dpi)

    def asked_for(self, picture):
        """The request behind a picture, but for its size."""
        cells = picture.convert("L").resize((_BITS, 8), Image.Resampling.NEAREST)
        return self._numbered[sum((cells.getpixel((bit, 0)) > 128) << bit for bit in range(_BITS))]


class Site:
    """On a port of its own, so a browser has stored nothing for it."""

    def __init__(self, loop, gallery, cache):
        self.painter, self.port = Painter(), 0
        self._loop, self._gallery, self._cache = loop, gallery, cache
        self._pipeline = Pipeline(gallery, self.painter, cache)
        self.start()
        self.home = f"http://127.0.0.1:{self.port}/"

    def paint_for_real(self):
        self.stop()
        self._pipeline = Pipeline(self._gallery, assemble.stylizer(Settings()), self._cache)
        self.start()

    def start(self):
        self._server = HttpServer(Guard(), Ledger(2**28), local_names_only=True)
        add_page(self._server, self._pipeline)
        self.port = self._run(self._server.start("127.0.0.1", self.port, PLAIN, grace=0.01))

    def stop(self):
        self._run(self._server.stop())

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)
