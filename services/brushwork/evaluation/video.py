"""Whether painted video flickers less than frames painted one by one, and looks as much like a painting."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import Any, get_args

import numpy as np
from PIL import Image
from tqdm import tqdm

from brushwork.api.media import MediumName
from brushwork.api.messages import Result
from brushwork.client.calls import Calls
from brushwork.evaluation.art import Art
from brushwork.evaluation.figures import Figure, Part
from brushwork.evaluation.flicker import Motion
from brushwork.evaluation.footage import LENGTH, Footage, frames_of
from brushwork.evaluation.panel import Panel
from brushwork.evaluation.skin import Box
from brushwork.imaging.encode import encode
from brushwork.imaging.palette import Pixels
from brushwork.retrieval.encoder import Encoder

_FIRSTS = range(6, LENGTH - 1, 9)  # of the pairs of frames that are compared
_LATE = LENGTH - 5  # the last frame is always a keyframe, and so would flatter
_MOST_ERROR, _MOST_RATIO, _MOST_LOSS = 0.03, 0.333, 0.05


def flicker(studio: Calls, clips: Sequence[Footage], media: Sequence[str] = get_args(MediumName)) -> Part:
    errors: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for clip in tqdm(clips, "flicker", disable=None, leave=False):
        frames = list(frames_of(clip.file))
        motions = {first: _motion(clip, frames, first) for first in _FIRSTS}
        for medium in media:
            film = list(frames_of(_painted(studio, clip, medium=medium)))
            for first, motion in motions.items():
                alone = [
                    np.asarray(studio.paint(frame, medium=medium, format="png").image)
                    for frame in frames[first : first + 2]
                ]
                errors.setdefault(("pans and zooms" if clip.camera else "clips", medium), []).append(
                    (motion.error(*film[first : first + 2]), motion.error(*alone))
                )
    figures = []
    for (group, medium), pairs in errors.items():
        of, (ours, theirs) = f"{group}: {medium}", map(fmean, zip(*pairs, strict=True))
        figures += [
            Figure("warping error", of, ours, len(pairs), at_most=_MOST_ERROR),
            Figure("over frame by frame's", of, ours / max(theirs, 1e-6), len(pairs), at_most=_MOST_RATIO),
        ]
    return Part(sorted(figures, key=lambda figure: figure.measure, reverse=True), {})


def _motion(clip: Footage, frames: Sequence[Pixels], first: int) -> Motion:
    if not clip.camera:
        return Motion.estimated(*frames[first : first + 2])
    height, width = frames[0].shape[:2]
    before, after = (clip.camera(number, (width, height)) for number in (first, first + 1))
    return Motion.of_camera(before @ np.linalg.inv(after), (height, width))


def _painted(studio: Calls, clip: Footage, **style: Any) -> bytes:
    studio.paint_clip(clip.file, out := io.BytesIO(), **style)
    return out.getvalue()


def late_frame(file: bytes) -> Image.Image:
    return Image.fromarray(next(islice(frames_of(file), _LATE, None)))


def late_frames(
    studio: Calls,
    encoder: Encoder,
    clips: Sequence[Footage],
    faces: Sequence[Sequence[Box]],
    art: Art | None,
    wordings: str,
) -> Part:
    """The panel on a late frame of each painted clip, less the panel on that frame painted alone."""

    class InFilm(Panel):
        def paint(self, photo: int, **style: Any) -> Result:
            return Result(encode(late_frame(_painted(studio, clips[photo], **style)), "png"), "png")

    frames = [late_frame(clip.file) for clip in clips]
    alone, in_film = (kind(studio, encoder, frames, faces, art) for kind in (Panel, InFilm))
    figures: list[Figure] = []
    sheets: dict[str, Image.Image] = {}
    for judge in (Panel.media, Panel.artists):
        usual, part = judge(alone, wordings), judge(in_film, wordings)
        sheets |= {f"video-{name}": sheet for name, sheet in part.sheets.items()}
        figures += [
            _less(figure, other)
            for figure, other in zip(part.figures, usual.figures, strict=True)
            if ":" not in figure.of  # one medium or artist has too few frames
        ]
    return Part(figures, sheets)


def _less(figure: Figure, alone: Figure) -> Figure:
    return replace(
        figure,
        of=f"late frames less alone: {figure.of}",
        value=figure.value - alone.value,
        at_least=None if figure.at_least is None else -_MOST_LOSS,
        at_most=None if figure.at_most is None else _MOST_LOSS,
    )
