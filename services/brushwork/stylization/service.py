"""The stylization service: queues, decoding, encoding and timings around the painting library."""

import time
from dataclasses import replace
from functools import partial
from typing import get_args

import torch
from PIL import Image

from brushwork.api import messages as m
from brushwork.api.clip_messages import ClipJob, StylizeClipSettings, StylizedClip
from brushwork.api.errors import Unavailable
from brushwork.api.media import MediumName
from brushwork.api.tls import PLAIN, Tls
from brushwork.compute import allocator, hardware
from brushwork.engines.engine import Engine, blank
from brushwork.engines.local import LocalEngine
from brushwork.imaging.decode import decode
from brushwork.imaging.encode import choose_format, encode
from brushwork.models.model import Model
from brushwork.painting.canvas import result_size
from brushwork.painting.networks import Networks
from brushwork.painting.plan import analyse
from brushwork.painting.refine.refiner import Refiner
from brushwork.painting.render import render
from brushwork.runtime.account import Account
from brushwork.runtime.metrics import Stopwatch, show_devices
from brushwork.runtime.store import fingerprint
from brushwork.runtime.workers import WORKING_MEMORY, Workers
from brushwork.stylization.clips import ClipPainter
from brushwork.stylization.cost import cost
from brushwork.stylization.masks import read_mask
from brushwork.stylization.styles import Styles
from brushwork.version import code_fingerprint

_AT_ONCE = 2, 8  # the least and the most; between them, one for each core


class Stylizer:
    def __init__(
        self,
        model: Model,
        *,
        triton: str | None = None,
        tls: Tls = PLAIN,
        refiner: Refiner | None = None,
        max_queue: int = 32,
        max_clips: int = 4,
    ) -> None:
        self._engine: Engine
        if triton:
            from brushwork.engines.triton import TritonEngine

            self._engine = TritonEngine(triton, model.fingerprint, tls)
        else:
            self._engine = LocalEngine(model)
        self._networks = Networks(model, self._engine, refiner)
        self._styles = Styles(self._networks)
        cores, memory = torch.get_num_threads(), Account(WORKING_MEMORY)
        count = min(max(cores, _AT_ONCE[0]), _AT_ONCE[1]) + bool(triton)  # one more may be waiting for Triton
        self._fast = Workers("stylization", count=count, large=count, max_queue=max_queue, cores=cores, memory=memory)
        self._slow = Workers("refine", count=1, max_queue=max(max_queue // 8, 1), cores=cores, memory=memory)
        self._clips = ClipPainter(self._networks, self._styles, self._fast, max_clips=max_clips, cores=cores)
        self._info = m.ModelInfo(
            fingerprint=fingerprint(
                f"{model.fingerprint} {self._networks.refiner.identity} {code_fingerprint()}".encode()
            ),
            texture_fingerprint=model.measurer.fingerprint,
            preset=model.config.preset,
            artists=tuple(model.names),
            engine=self._engine.name,
            max_queue=max_queue,
            max_canvas_pixels=model.geometry.max_pixels,
            refine_needs_picture=self._networks.refiner.needs_picture,
            device=hardware.best_device().type,
        )

    async def get_model(self, request: m.Empty) -> m.GetModelResponse:
        return m.GetModelResponse(replace(self._info, generator_device=self._engine.device))

    async def check(self) -> None:
        """Raises unless the generator can paint now."""
        try:
            await self._engine.check(blank(self._networks.model.config.code_size))
        finally:
            show_devices(generator=self._engine.device, others=self._info.device)

    async def stylize(self, request: m.StylizeRequest) -> m.StylizeResponse:
        self._refuse_if_faulty()
        workers, wanted = self._slow if request.options.refine else self._fast, cost(request, self._networks)
        return await workers.run(wanted, partial(self._paint, request, workers, wanted.memory, time.perf_counter()))

    async def stylize_clip(self, job: ClipJob[StylizeClipSettings]) -> StylizedClip:
        self._refuse_if_faulty()
        return await self._clips.paint(job)

    def _refuse_if_faulty(self) -> None:
        """Before any work, so that the caller soon tries another replica."""
        if self._engine.fault:
            raise Unavailable(self._engine.fault)

    async def _paint(
        self, request: m.StylizeRequest, workers: Workers, memory: int, arrived: float
    ) -> m.StylizeResponse:
        options, networks, watch = request.options, self._networks, Stopwatch()
        watch.add("queue", time.perf_counter() - arrived)
        if memory > WORKING_MEMORY // 2:  # or it would come on top of what earlier pictures have left
            await workers.in_thread(allocator.trim)
        with watch.stage("decode"):
            photo, mask = await workers.in_thread(lambda: (decode(request.photo), read_mask(request.mask)))
            size = result_size(photo.rgb.size, options.size)
            format = choose_format(options.format, size, transparent=photo.alpha is not None)
        with watch.stage("style"):
            style = await self._styles.resolve(request.sources, options)
        plan = await analyse(photo, style, options, networks, mask, watch)
        with watch.stage("render"):
            picture = await workers.in_thread(render, plan, size)
        del photo, mask, plan
        with watch.stage("encode"):
            data = await workers.in_thread(
                encode, picture.rgb, format, alpha=picture.alpha, quality=options.quality, dpi=picture.dpi
            )
        return m.StylizeResponse(data, format, picture.notes, watch.timings, self._info.fingerprint)

    async def warm_up(self) -> None:
        """Paint something, which also proves that Triton is there and has our model."""
        await self.check()
        picture = encode(Image.effect_noise((256, 256), 60).convert("RGB"))
        sources = [m.StyleSource(artist=name) for name in self._networks.model.names[:1]] or [
            m.StyleSource(image=picture)
        ]
        await self.stylize(m.StylizeRequest(picture, tuple(sources)))
        # Each kind of mark is compiled when it is first drawn. A strip has the smallest working size.
        strip = encode(Image.effect_noise((2000, 1), 60).convert("RGB"))
        for medium in get_args(MediumName):
            await self.stylize(m.StylizeRequest(strip, (), m.Options(medium=medium)))

    async def close(self) -> None:
        await self._engine.close()
        for workers in (self._fast, self._slow, self._clips):
            workers.close()
