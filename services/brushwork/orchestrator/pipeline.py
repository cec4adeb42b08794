"""A request's whole path: cache, then retrieval, then stylization."""

import asyncio
import time
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from brushwork.api import batches
from brushwork.api import clip_messages as c
from brushwork.api import messages as m
from brushwork.api.errors import Error, NotFound
from brushwork.api.rpc.methods import PAINT, SEARCH
from brushwork.api.services import Retrieval, Stylization
from brushwork.imaging.decode import open_header
from brushwork.orchestrator import sheet, showcase, styles
from brushwork.orchestrator.artists import Artists, artists_of
from brushwork.orchestrator.cache import Cache
from brushwork.orchestrator.cached import CachedCall, Polled
from brushwork.orchestrator.finder import Finder
from brushwork.orchestrator.limiter import ConcurrencyLimiter
from brushwork.runtime.account import Account
from brushwork.runtime.metrics import Stopwatch
from brushwork.runtime.workers import Cost, Workers
from brushwork.version import __version__

_MOST_SHEETS = 4
_NO_MODEL = m.ModelInfo()  # search goes on while stylization is down, and knows no learned artist


def copy_request(photo: bytes, side: int, *, quality: int = m.Options.quality) -> m.PaintRequest:
    """At strength 0 the result is the photo itself: checked, upright, in sRGB, and here no larger than `side`."""
    size = min(max(open_header(photo).size), side)
    return m.PaintRequest(photo, (), m.Options(medium="ink", strength=0, size=size, quality=quality))


class Pipeline:
    def __init__(self, retrieval: Retrieval, stylization: Stylization, cache: Cache) -> None:
        self._retrieval = retrieval
        self._stylization = stylization
        self._results = CachedCall("result", cache, PAINT.response)
        self._searches = CachedCall("search", cache, SEARCH.response)
        self._model = Polled(lambda: stylization.get_model(m.Empty()))
        self._gallery = Polled(lambda: retrieval.get_gallery(m.Empty()))
        self._gallery_artists = Polled(lambda: retrieval.list_artists(m.Empty()))
        self._limiters = {refine: ConcurrencyLimiter() for refine in (False, True)}  # each kind has its own queue
        self._sheets = Account(_MOST_SHEETS, f"the server is busy with {_MOST_SHEETS} sheets")
        self._composer = Workers("sheet", count=1, max_queue=_MOST_SHEETS)
        self.get_painting = retrieval.get_painting
        self.get_gallery = retrieval.get_gallery

    async def paint(self, request: m.PaintRequest) -> m.Result:
        start = time.perf_counter()
        open_header(request.photo)  # bad input is refused before it costs a hop or a place in a queue
        model = (await self._model.get()).model
        # A style image or a medium needs no gallery, so it is painted even while retrieval is down.
        gallery = "" if all(s.image for s in request.styles) else (await self._gallery.get()).gallery.fingerprint

        async def compute() -> tuple[m.Result, bool]:
            with self._limiters[request.options.refine].permit():
                return await self._compute(request, model, gallery)

        result, cached = await self._results.get((request, model.fingerprint, gallery), compute)
        total = {"total": round((time.perf_counter() - start) * 1000, 3)}
        return replace(result, cached=cached, timings=total if cached else result.timings | total)

    async def paint_clip(self, job: c.ClipJob[c.ClipSettings]) -> c.ClipResult:
        """Without the cache."""
        start, watch, given = time.perf_counter(), Stopwatch(), job.settings
        if given.check_only:
            checked = await self._stylization.stylize_clip(job.with_settings(c.StylizeClipSettings(check_only=True)))
            return c.ClipResult(**vars(checked))
        with watch.stage("retrieve"):
            asked, _ = await self._understand(given, (await self._model.get()).model)
        settings = c.StylizeClipSettings(asked.sources, asked.options, given.mask, given.clip_options)
        painted = await self._stylization.stylize_clip(job.with_settings(settings))
        timings = watch.timings | painted.timings | {"total": round((time.perf_counter() - start) * 1000, 3)}
        facts = vars(replace(painted, notes=(*asked.notes, *painted.notes), timings=timings))
        return c.ClipResult(
            **facts, paintings=asked.paintings, medium=asked.options.medium or "", reading=asked.reading
        )

    async def search(self, request: m.SearchRequest) -> m.SearchResponse:
        if not request.text.strip():
            return await self._search(request)
        finder = await self._finder(m.Options(), k=request.k)
        found = (await styles.matches(request, finder, by_medium=True)).response
        polled = (await self._gallery.get()).gallery.fingerprint
        return replace(found, gallery_fingerprint=min(finder.galleries, default=polled))

    async def read(self, style: m.Style) -> styles.Understood:
        """What painting would make of the words."""
        finder = await self._finder(m.Options(), (await self._model.get()).model)
        return await styles.understand((style,), finder)

    async def _search(self, request: m.SearchRequest) -> m.SearchResponse:
        gallery = (await self._gallery.get()).gallery.fingerprint

        async def compute() -> tuple[m.SearchResponse, bool]:
            found = await self._retrieval.search(request)
            return found, found.gallery_fingerprint == gallery

        return (await self._searches.get((request, gallery), compute))[0]

    async def sheet(self, request: m.SheetRequest) -> m.Sheet:
        assert request.search
        open_header(request.photo)
        found = await styles.matches(request.search, await self._finder(request.options, k=request.search.k))
        if not (matches := found.response.matches):
            raise NotFound("no painting passes those filters")
        with self._sheets.claim().take():
            small = (await self._paint_all([copy_request(request.photo, sheet.SIDE, quality=98)]))[0].data
            cells = [m.PaintRequest(small, (m.Style(painting=each.id),), found.options) for each in matches]
            results = await self._paint_all(cells)
            compose = partial(self._composer.in_thread, sheet.compose, small, results, request.options)
            data = await self._composer.run(Cost(), compose)
        paintings, medium = tuple(each.paintings[0] for each in results), found.options.medium or ""
        format = request.options.format or "jpeg"
        return m.Sheet(m.Result(data, format, paintings, notes=found.notes, medium=medium, reading=found.reading))

    async def showcase(self) -> tuple[tuple[m.Painting, ...], tuple[m.Painting, ...]]:
        """A painting for each well-known artist, and the well-known works."""
        finder, gallery = await self._finder(m.Options()), (await self._gallery.get()).gallery.fingerprint

        async def works() -> tuple[m.SearchResponse, bool]:
            return m.SearchResponse(tuple(await showcase.works(finder))), True

        return tuple(await showcase.artists(finder)), (await self._searches.get(("works", gallery), works))[0].matches

    async def info(self, request: m.Empty) -> m.Info:
        model, gallery = await asyncio.gather(
            self._stylization.get_model(request), self._retrieval.get_gallery(request)
        )
        return m.Info(__version__, model.model, gallery.gallery)

    async def list_artists(self, request: m.Empty) -> m.ListArtistsResponse:
        return m.ListArtistsResponse((await self._artists((await self._model.get()).model)).listed)

    async def _paint_all(self, requests: list[m.PaintRequest]) -> list[m.Result]:
        """A few at a time, waiting out a full queue."""
        results = []
        async with aclosing(batches.outcomes(batches.each(requests), self.paint)) as outcomes:
            async for outcome in outcomes:
                if isinstance(outcome, Error):
                    raise outcome
                results.append(outcome)
        return results

    async def _artists(self, model: m.ModelInfo) -> Artists:
        return artists_of(model.artists, (await self._gallery_artists.get()).artists)

    async def _finder(self, options: m.Options, model: m.ModelInfo = _NO_MODEL, k: int = 1) -> Finder:
        return Finder(self._search, self.get_painting, await self._artists(model), options, k)

    async def _understand(
        self, request: m.PaintRequest | c.ClipSettings, model: m.ModelInfo
    ) -> tuple[styles.Understood, Finder]:
        named = any(style.text or style.title or style.artist for style in request.styles)
        artists = await self._artists(model) if named else artists_of((), ())
        finder = Finder(self._search, self.get_painting, artists, request.options)
        return await styles.understand(request.styles, finder), finder

    async def _compute(self, request: m.PaintRequest, model: m.ModelInfo, gallery: str) -> tuple[m.Result, bool]:
        """The result, and whether the model and gallery of its cache key really made it."""
        watch = Stopwatch()
        with watch.stage("retrieve"):
            asked, finder = await self._understand(request, model)
        with watch.stage("stylize"):
            painted = await self._stylization.stylize(
                m.StylizeRequest(request.photo, asked.sources, asked.options, request.mask)
            )
        result = m.Result(
            data=painted.data,
            format=painted.format,
            paintings=asked.paintings,
            timings=watch.timings | painted.timings,
            notes=(*asked.notes, *painted.notes),
            medium=asked.options.medium or "",
            reading=asked.reading,
        )
        return result, finder.galleries <= {gallery} and painted.model_fingerprint == model.fingerprint
