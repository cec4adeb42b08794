"""Clips in the stylization service: their queue, and the way from a file through the painting library to a file."""

import math
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import ExitStack, aclosing
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from brushwork.api import messages as m
from brushwork.api import progress, spool
from brushwork.api.clip_messages import ClipJob, StylizeClipSettings, StylizedClip
from brushwork.api.clips import ClipFormat, container_of
from brushwork.api.errors import TooLarge
from brushwork.api.reading import read
from brushwork.imaging.cost import header
from brushwork.imaging.decode import decode
from brushwork.imaging.encode import thumbnail
from brushwork.imaging.palette import Pixels
from brushwork.imaging.video.clip import check_size, require_pyav
from brushwork.imaging.video.reading import Clip, Frame, open_clip
from brushwork.imaging.video.writing import ClipWriter
from brushwork.painting.canvas import Size, result_size
from brushwork.painting.film import film, timelapse
from brushwork.painting.networks import Networks
from brushwork.painting.plan import Plan, analyse
from brushwork.runtime.metrics import FRAMES, Stopwatch
from brushwork.runtime.workers import Cost, Workers
from brushwork.stylization import cost
from brushwork.stylization.masks import read_mask
from brushwork.stylization.styles import Styles

Job = ClipJob[StylizeClipSettings]

_FILM_SIDE = 1280  # pixels: of a timelapse by default, and of the first frame that a check gives
_CHECK = Cost(memory=256 * 2**20)  # the largest frame, decoded
_FRAMES_TO_JUDGE = 30  # they come in bursts, so fewer say little about the time left


@dataclass(frozen=True)
class _Wanted:
    format: ClipFormat
    size: Size
    cost: Cost


class ClipPainter:
    """Clips have workers and memory of their own, so that no photo waits for one. `quick` are the photos' workers."""

    def __init__(self, networks: Networks, styles: Styles, quick: Workers, *, max_clips: int, cores: int) -> None:
        self._networks, self._styles, self._quick = networks, styles, quick
        self._workers = Workers("clips", count=1, max_queue=max_clips, cores=cores)

    async def paint(self, job: Job) -> StylizedClip:
        """A bad file is refused before it waits for its turn."""
        if job.settings.check_only:
            return await self._quick.run(_CHECK, partial(self._quick.in_thread, _facts, job))
        wanted = await self._quick.run(_CHECK, partial(self._quick.in_thread, self._wanted, job))
        return await self._workers.run(wanted.cost, partial(self._paint, job, wanted, time.perf_counter()))

    def close(self) -> None:
        self._workers.close()

    def _wanted(self, job: Job) -> _Wanted:
        settings, format = job.settings, job.settings.clip_options.format
        with spool.borrowed(job.clip) as file:
            if settings.clip_options.timelapse:
                still = header(read(file, "photo"))
                size = result_size(still.size, settings.options.size or min(max(still.size), _FILM_SIDE))
                memory = still.decoding + film.memory(size, size)
            else:
                spool.check_clip(file)
                with open_clip(file) as clip:
                    size = result_size(clip.size, settings.options.size)
                    memory = film.memory(clip.size, size) + cost.decoding_clip(clip.size)
                format = format or _usual_format(file)
        check_size(size)
        if format in (None, "mp4", "webm"):
            require_pyav()
        return _Wanted(format or "mp4", size, Cost(memory + cost.beside_frames(settings, size), large=True))

    async def _paint(self, job: Job, wanted: _Wanted, arrived: float) -> StylizedClip:
        settings, networks, in_thread, watch = job.settings, self._networks, self._workers.in_thread, Stopwatch()
        watch.add("clip_queue", time.perf_counter() - arrived)
        with ExitStack() as opened:
            file, out = (opened.enter_context(spool.borrowed(each)) for each in (job.clip, job.out))
            mask = await in_thread(read_mask, settings.mask)
            style = await self._styles.resolve(settings.sources, settings.options)
            if settings.clip_options.timelapse:
                photo = await in_thread(lambda: decode(read(file, "photo")))
                plan = await analyse(photo, style, settings.options, networks, mask, watch)
                clip, count, notes = None, timelapse.FRAMES, plan.notes
                frames = self._timelapse(plan, wanted.size)
            else:
                clip = opened.enter_context(await in_thread(open_clip, file))
                count, notes = clip.count, (*clip.notes, *style.notes(settings.options))
                paint = partial(
                    film.paint_frames, style=style, options=settings.options, networks=networks, mask=mask, watch=watch
                )
                frames = self._painted(clip, wanted.size, paint)
            writer = _Writer(out, job.room, wanted.format, wanted.size, source=clip, quality=settings.options.quality)
            done, seconds = await self._write(frames, count, opened.enter_context(writer))
            await in_thread(writer.finish)
        progress.report(m.Progress(done, done, seconds_left=0))
        return StylizedClip(wanted.format, *wanted.size, done, seconds, notes, watch.timings)

    async def _painted(self, clip: Clip, size: Size, paint: Any) -> AsyncGenerator[Frame, None]:
        """Each frame's alpha and timing wait here while its pixels are painted."""
        waiting: deque[tuple[Pixels | None, Fraction, Fraction]] = deque()

        def pixels() -> Iterator[Pixels]:
            for frame in clip.frames():
                alpha = None if frame.alpha is None else np.asarray(Image.fromarray(frame.alpha).resize(size))
                waiting.append((alpha, frame.time, frame.duration))
                yield frame.pixels

        async with aclosing(paint(pixels(), size)) as paintings:
            async for painting in paintings:
                yield Frame(painting, *waiting.popleft())

    async def _timelapse(self, plan: Plan, size: Size) -> AsyncGenerator[Frame, None]:
        pictures, step = timelapse.timelapse(plan, size), Fraction(1, timelapse.RATE)
        for index in range(timelapse.FRAMES):
            picture = await self._workers.in_thread(next, pictures)
            alpha = None if picture.alpha is None else np.asarray(picture.alpha)
            yield Frame(np.asarray(picture.rgb), alpha, index * step, step)

    async def _write(self, frames: AsyncGenerator[Frame, None], count: int, writer: ClipWriter) -> tuple[int, float]:
        """Returns the frames written, and the seconds that they last."""
        done, end, start = 0, Fraction(0), 0.0
        progress.report(m.Progress(0, count))
        async with aclosing(frames):
            async for frame in frames:
                await self._workers.in_thread(writer.write, frame)
                FRAMES.inc()
                done, end = done + 1, frame.time + frame.duration
                start = start or time.perf_counter()  # the first frame also waits for what is done only once
                left = (time.perf_counter() - start) / max(done - 1, 1) * (count - done)
                if done < count:
                    known = done > min(_FRAMES_TO_JUDGE, math.ceil(count / 4))
                    progress.report(m.Progress(done, count, seconds_left=left if known else None))
        return done, float(end)


class _Writer(ClipWriter):
    """Stops at `room` bytes, and is never closed in the middle of another thread's call."""

    def __init__(self, out: BinaryIO, room: int | None, *arguments: Any, **keywords: Any) -> None:
        super().__init__(out, *arguments, **keywords)
        self._room, self._busy = room, threading.Lock()

    def write(self, frame: Frame) -> None:
        with self._busy:
            super().write(frame)
            if self._room and self.bytes_written > self._room:
                raise TooLarge(
                    f"the painted clip is past the limit of {self._room:,} bytes; lower the size or the quality"
                )

    def finish(self) -> None:
        with self._busy, spool.disk_failures():
            super().__exit__(None)
            self._out.flush()

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure:
            with self._busy:
                super().__exit__(failure)


def _facts(job: Job) -> StylizedClip:
    with spool.borrowed(job.clip) as file:
        spool.check_clip(file)
        with open_clip(file) as clip:
            first = thumbnail(Image.fromarray(next(clip.frames()).pixels), _FILM_SIDE, quality=93)
            (width, height), seconds = clip.size, float(clip.duration)
            return StylizedClip(_usual_format(file), width, height, clip.count, seconds, clip.notes, first_frame=first)


def _usual_format(file: BinaryIO) -> ClipFormat:
    """An animation stays what it is."""
    container = container_of(file)
    return "mp4" if container is None or container == "matroska" else container
