"""Whether results look like the medium or the artist that was asked for, and keep their subject and its skin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from tqdm import tqdm

from brushwork.api.messages import Result
from brushwork.client.calls import Calls
from brushwork.evaluation import asks
from brushwork.evaluation.art import Art
from brushwork.evaluation.asks import Ask
from brushwork.evaluation.figures import Figure, Part, mean
from brushwork.evaluation.pictures import view
from brushwork.evaluation.skin import Box, in_pixels, mean_colour, skin_kept
from brushwork.imaging.encode import encode
from brushwork.imaging.sheet import captioned, sheet
from brushwork.retrieval.encoder import Encoder

_PIXELS = 1024 * 768
_SHOWN = 320
_GALLERY_COLUMNS = 5
_REFINE_EVERY = 4  # refine is slow, so each artist gets every fourth photo


@dataclass(frozen=True)
class Verdict:
    """What the judges make of one result."""

    photo: int
    ask: Ask
    label: str  # the best of those offered
    subject: bool
    skin: list[bool]  # for each face
    art: float | None
    cell: Image.Image  # of the contact sheet


class Panel:
    def __init__(
        self,
        studio: Calls,
        encoder: Encoder,
        photos: Sequence[Image.Image],
        faces: Sequence[Sequence[Box]],
        art: Art | None,
    ) -> None:
        """`faces` has a list for each photo."""
        self._studio, self._encoder, self._faces, self._art = studio, encoder, faces, art
        self._photos = photos
        self._files = [encode(photo, quality=95) for photo in self._photos]
        self._vectors = encoder.encode_images([view(photo) for photo in self._photos])

    def paint(self, photo: int, **style: Any) -> Result:
        return self._studio.paint(self._files[photo], **style)

    def media(self, wordings: str) -> Part:
        media = asks.media(wordings)
        verdicts = self._judge("media", media, [*(ask.label for ask in media), *asks.PHOTO_LABELS])
        figures = [
            *_named("medium named", "media", verdicts, 0.8, each=0.5),
            *mean("taken for a photo", "media", (v.label in asks.PHOTO_LABELS for v in verdicts), at_most=0.05),
            *self._kept("media", verdicts),
        ]
        return Part(figures, {"media": self._sheet(verdicts)})

    def artists(self, wordings: str, *, refine: bool = False) -> Part:
        artists, of = asks.artists(wordings), "refined artists" if refine else "artists"
        verdicts = self._judge(of, artists, [ask.label for ask in artists], art=self._art, refine=refine)
        figures = [*_named("artist named", of, verdicts, 0.6 if refine else 0.45), *self._kept(of, verdicts)]
        return Part(figures, {of.replace(" ", "-"): self._sheet(verdicts)})

    def gallery(self) -> Part:
        """Every result is after a painting of its own."""
        ids = asks.random_paintings(self._studio, _GALLERY_COLUMNS * len(self._photos))
        columns = [Ask("", "painting", ids[column::_GALLERY_COLUMNS]) for column in range(_GALLERY_COLUMNS)]
        verdicts = self._judge("gallery", columns, [], art=self._art)
        return Part(self._kept("gallery", verdicts), {"gallery": self._sheet(verdicts)})

    def _judge(
        self, title: str, columns: Sequence[Ask], labels: Sequence[str], *, art: Art | None = None, refine: bool = False
    ) -> list[Verdict]:
        texts = np.array([self._encoder.encode_query(label, "") for label in labels])
        stride = min(_REFINE_EVERY, len(self._photos)) if refine else 1
        verdicts = []
        for index, photo in enumerate(tqdm(self._photos, title, disable=None, leave=False)):
            row = columns[index % stride :: stride]
            asked = [ask.values[index // stride % len(ask.values)] for ask in row]
            results = [
                self.paint(index, refine=refine, **{ask.keyword: value}) for ask, value in zip(row, asked, strict=True)
            ]
            views = [view(result.image) for result in results]
            vectors = self._encoder.encode_images(views)
            scores: Sequence[float | None] = art.scores(views) if art else [None] * len(row)
            for ask, value, result, vector, score in zip(row, asked, results, vectors, scores, strict=True):
                label = labels[int(np.argmax(texts @ vector))] if labels else ""
                subject = bool(np.argmax(self._vectors @ vector) == index)
                faces = self._faces[index] if ask.colour else []
                skin = [skin_kept(mean_colour(photo, face), mean_colour(result.image, face)) for face in faces]
                remarks = [
                    "" if score is None else f"art {score:.2f}",
                    "" if subject else "subject lost",
                    "" if all(skin) else "skin lost",
                ]
                lines = [f'"{value}"', f"{'yes' if label == ask.label else 'no'}: {label}"]
                cell = _cell(result.image, *(lines if labels else [str(result.painting), value]), _listed(remarks))
                verdicts.append(Verdict(index, ask, label, subject, skin, score, cell))
        return verdicts

    def _kept(self, of: str, verdicts: Sequence[Verdict]) -> list[Figure]:
        several = len(self._photos) > 1  # a lone photo is always the nearest
        return [
            *mean("art", of, (v.art for v in verdicts if v.art is not None), at_least=0.7),
            *mean("subject kept", of, (v.subject for v in verdicts if several), at_least=0.9),
            *mean("skin kept", of, (kept for v in verdicts for kept in v.skin), at_least=0.9),
        ]

    def _sheet(self, verdicts: Sequence[Verdict]) -> Image.Image:
        """A row for each photo, which comes first, with a box where skin is measured."""
        rows = []
        for index, photo in enumerate(self._photos):
            marked = photo.copy()
            for face in self._faces[index]:
                ImageDraw.Draw(marked).rectangle(in_pixels(face, marked), outline="lime", width=4)
            rows.append([_cell(marked, "the photo", "", ""), *(v.cell for v in verdicts if v.photo == index)])
        return sheet(rows)


def _named(
    measure: str, of: str, verdicts: Sequence[Verdict], target: float, each: float | None = None
) -> list[Figure]:
    """Over all the verdicts, and then for each thing asked."""
    hits: dict[str, list[bool]] = {}
    for verdict in verdicts:
        hits.setdefault(verdict.ask.name, []).append(verdict.label == verdict.ask.label)
    overall = mean(measure, of, (hit for named in hits.values() for hit in named), at_least=target)
    return overall + [f for name, named in hits.items() for f in mean(measure, f"{of}: {name}", named, at_least=each)]


def at_working_size(photo: Image.Image) -> Image.Image:
    scale = math.sqrt(_PIXELS / (photo.width * photo.height))
    return photo.resize(
        (max(round(photo.width * scale), 1), max(round(photo.height * scale), 1)), Image.Resampling.LANCZOS
    )


def _listed(remarks: Sequence[str]) -> str:
    return ", ".join(filter(None, remarks))


def _cell(image: Image.Image, *lines: str) -> Image.Image:
    height = max(min(round(_SHOWN * image.height / image.width), _SHOWN * 3 // 2), 1)
    cell = ImageOps.pad(image, (_SHOWN, height), Image.Resampling.LANCZOS, "white")
    for line in lines:
        cell = captioned(cell, line)
    return cell
