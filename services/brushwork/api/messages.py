"""The API as plain types. Each mirrors the protobuf message of its name, field for field.

Requests check themselves when made, so every interface refuses the same input in the same words.
"""

# ruff: noqa: RUF009 (`option` makes a dataclass field)

import base64
import html
import json
import os
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from brushwork.api.colours import HUES, TINTS
from brushwork.api.declared import Declared, as_path, option, options_of
from brushwork.api.errors import InvalidInput, TooLarge
from brushwork.api.files import PICTURE_SUFFIXES, write_atomic
from brushwork.api.limits import LIMITS, Limits
from brushwork.api.media import SPELLINGS, MediumName

if TYPE_CHECKING:
    from PIL.Image import Image

Format = Literal["jpeg", "png", "webp", "tiff"]
FORMATS: dict[str, Format] = {
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".jfif": "jpeg",
    ".png": "png",
    ".webp": "webp",
    ".tif": "tiff",
    ".tiff": "tiff",
}
_YEARS = (-99_999, 99_999)
_COLOURS: dict[str, Any] = {"choices": (*HUES, "none"), "several": True}


def to_json(value: Any) -> str:
    """Messages as JSON in ASCII, without their pictures and signatures."""

    def facts(message: Any) -> dict[str, Any]:
        named = {each.name: getattr(message, each.name) for each in fields(message)}
        return {name: each for name, each in named.items() if not isinstance(each, bytes)}

    return json.dumps(value, default=facts)


def _figure(picture: bytes, format: Format, caption: str) -> str:
    """HTML for a notebook. The classes keep MathJax from reading a title's dollar signs as a formula."""
    source = f"data:image/{format};base64,{base64.b64encode(picture).decode()}"
    return (
        f'<figure><img src="{source}" alt="" style="max-width: 100%">'
        f'<figcaption class="tex2jax_ignore mathjax_ignore">{html.escape(caption)}</figcaption></figure>'
    )


def _check_texts(**texts: str) -> None:
    for name, text in texts.items():
        if len(text) > LIMITS.max_text_chars:
            raise TooLarge(f"{name} has {len(text):,} characters; the limit is {LIMITS.max_text_chars:,}")
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InvalidInput(f"{name} is not valid Unicode") from None


def check_mask(mask: bytes, options: "Options") -> None:
    if options.invert_mask and not mask:
        raise InvalidInput("invert_mask needs a mask; to paint around the subject, set only to background")


def check_job(weights: list[float], images: list[bytes], options: "Options") -> None:
    if not (weights or options.medium):
        raise InvalidInput("no style: give a text, a medium, an artist, a painting or a style image")
    if len(weights) > LIMITS.max_blend_styles:
        raise TooLarge(f"{len(weights)} styles in one blend; the limit is {LIMITS.max_blend_styles}")
    if weights and not any(weights):
        raise InvalidInput("every weight is zero")
    _check_bytes(images)


def _check_bytes(images: list[bytes]) -> None:
    if (size := sum(map(len, images))) > LIMITS.max_image_bytes:
        raise TooLarge(f"{size:,} bytes of images; the limit is {LIMITS.max_image_bytes:,}")


@dataclass(frozen=True)
class Empty:
    """A request with no fields."""


@dataclass(frozen=True)
class Painting:
    id: str = ""
    title: str = ""
    artist: str = ""
    year: int | None = None
    movement: str = ""
    score: float = 0.0
    signature: bytes = field(default=b"", repr=False)
    medium: str = ""
    license: str = ""
    credit: str = ""
    url: str = ""

    def __str__(self) -> str:
        title = self.title or ("Untitled" if self.artist else self.id)
        year = f"{-self.year} BC" if self.year and self.year < 0 else self.year
        return ", ".join(str(part) for part in (title, self.artist, year) if part)


@dataclass(frozen=True)
class Artist:
    name: str = ""
    paintings: int = 0


@dataclass(frozen=True)
class Options(Declared):
    """How to paint. Each field is a flag, a form field and a Python keyword."""

    medium: MediumName | None = option(None, "see `brushwork media`", "NAME", synonyms=SPELLINGS)
    color: float | None = option(
        None,
        "how far the colours move to the painting's",
        "0..1",
        between=(0, 1),
        flags=("--color", "--colour"),
    )
    only: Literal["subject", "background"] | None = option(None, "paint this part, and leave the rest as it is")
    invert_mask: bool = option(False, "paint where the mask is black")
    size: int | None = option(
        None, "the result's long side; by default the photo's", "PIXELS", between=(1, LIMITS.max_image_side)
    )
    dpi: int | None = option(None, "the resolution to print at; by default the photo's", "N", between=(1, 10_000))
    strength: float = option(1.0, "0 is the photo", "0..1", between=(0, 1))
    stroke: float | None = option(
        None, "the size of the marks; 2 doubles them", "F", between=(LIMITS.min_stroke, LIMITS.max_stroke)
    )
    keep_colors: bool = option(False, "the same as --color 0", flags=("--keep-colors", "--keep-colours"))
    seed: int = option(0, "places the strokes differently", "N", between=(0, 2**32 - 1))
    format: Format | None = option(
        None,
        "by default that of the file's name, or else JPEG, or PNG if transparent",
        synonyms={"jpg": "jpeg", "tif": "tiff"},
    )
    quality: int = option(90, "of JPEG and WebP", "1..100", between=(1, 100))
    refine: bool = option(False, "slower, and closer to the painting")
    brightness: float | None = option(None, "darker or lighter", "-1..1", between=(-1, 1))
    contrast: float | None = option(None, "flatter or harder", "-1..1", between=(-1, 1))
    warmth: float | None = option(None, "cooler or warmer", "-1..1", between=(-1, 1))
    saturation: float | None = option(None, "muted or vivid; -1 is black and white", "-1..1", between=(-1, 1))
    tint: str | None = option(None, "paint in shades of sepia, or of one colour", "COLOUR", choices=(*TINTS, "none"))
    with_colors: str | None = option(
        None, "colours to bring in, such as pink,teal", "LIST", flags=("--with-colors", "--with-colours"), **_COLOURS
    )
    without_colors: str | None = option(
        None, "colours to leave out", "LIST", flags=("--without-colors", "--without-colours"), **_COLOURS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.keep_colors and self.color:
            raise InvalidInput(f"keep_colors means a color of 0, not {self.color:g}: give only one of them")


@dataclass(frozen=True)
class Style(Declared):
    """One style, or one part of a blend."""

    text: str = option("", "describe the style")
    title: str = option("", "the title of a work, real or imagined")
    artist: str = option("", "see `brushwork artists`")
    painting: str = option("", "see `brushwork search`", "ID")
    image: bytes = option(b"", "your own style image", "IMAGE")
    weight: float = option(1.0, "the share of the style before it", between=(0, 10**6))

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_texts(text=self.text, title=self.title, artist=self.artist, painting=self.painting)
        kinds = [(self.text + self.title).strip(), self.artist.strip(), self.painting, self.image]
        if not any(kinds):
            raise InvalidInput("the style is empty: give a text, an artist, a painting or a style image")
        if sum(map(bool, kinds)) > 1:
            raise InvalidInput("give only one of text, artist, painting and style image; use a blend to mix them")


@dataclass(frozen=True)
class PaintRequest:
    photo: bytes = field(default=b"", repr=False)
    styles: tuple[Style, ...] = ()
    options: Options = Options()
    mask: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        check_mask(self.mask, self.options)
        check_job(
            [s.weight for s in self.styles], [self.photo, self.mask, *(s.image for s in self.styles)], self.options
        )


@dataclass(frozen=True)
class ReadingPart:
    """Some words of a style's text, and what they were taken to mean."""

    kind: str = ""  # the name of the option that they set, or artist, work, search, lacking, excluded or unknown
    value: str = ""  # as that option takes it; an artist's name; for a work or a search, the painting's id
    label: str = ""  # the same for people, such as "lighter"
    text: str = ""  # as typed, and cut short if it is long
    style: int = 0  # the place of its style in the request
    start: int = 0  # in that style's text, in code points
    end: int = 0
    share: float | None = None  # of the blend, for a part that brings a painting or a learned artist
    overridden: bool = False  # an option or other words won over it

    def __str__(self) -> str:
        return self.label + (f" ({self.share:.0%})" if self.share and self.share < 1 else "")


@dataclass(frozen=True)
class Reading:
    """How the words of a request were understood. It is false when there were none."""

    parts: tuple[ReadingPart, ...] = ()
    not_understood: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()  # the artists and works that were named, and that the gallery lacks
    summary: str = ""  # all of it on one line

    def __str__(self) -> str:
        return self.summary

    def __bool__(self) -> bool:
        return bool(self.summary)


@dataclass(frozen=True)
class Result:
    """A painted photo: `PaintResponse` in the protos. Timings are in milliseconds."""

    data: bytes = field(default=b"", repr=False)
    format: Format = "jpeg"
    paintings: tuple[Painting, ...] = ()
    cached: bool = False
    timings: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    medium: str = ""  # the one that the option or the words asked for
    reading: Reading = Reading()

    @property
    def painting(self) -> Painting | None:
        """The gallery painting with the most weight; None for a medium alone, a learned artist or a style image."""
        return self.paintings[0] if self.paintings else None

    @cached_property
    def image(self) -> "Image":
        from brushwork.imaging.opening import open_result

        return open_result(self.data)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes `data` unchanged, whole or not at all. A name that promises another format is refused."""
        file = as_path(path, "path")
        suffix = file.suffix.lower()
        if suffix in PICTURE_SUFFIXES and FORMATS.get(suffix) != self.format:
            remedy = f'paint with format="{FORMATS[suffix]}"' if suffix in FORMATS else "use result.image.save"
            raise InvalidInput(f"the result is {self.format}, which does not fit the name {file}: rename, or {remedy}")
        write_atomic(file, self.data)
        return file

    def _repr_html_(self) -> str | None:
        credits = [f"after {each}" for each in self.paintings]
        caption = "; ".join([*filter(None, [self.medium]), *credits, *self.notes])
        return None if self.format == "tiff" else _figure(self.data, self.format, caption)  # browsers show no TIFF


@dataclass(frozen=True)
class Progress:
    step: int = 0
    steps: int = 0
    loss: float = 0.0
    preview: bytes = field(default=b"", repr=False)
    seconds_left: float | None = None  # of a clip


@dataclass(frozen=True)
class SearchRequest(Declared):
    text: str = option("", "a description, an artist or a work")
    title: str = option("", "the title of a work, real or imagined")
    k: int = option(5, "how many matches", "N", between=(1, LIMITS.max_matches), flags=("-k",))
    artist: str = option("", "only this artist's paintings")
    movement: str = option("", "only this movement's")
    year_from: int | None = option(None, "only from this year on", "YEAR", between=_YEARS)
    year_to: int | None = option(None, "only up to this year", "YEAR", between=_YEARS)
    image: bytes = option(b"", "find paintings like this picture", "IMAGE")

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_texts(text=self.text, title=self.title, artist=self.artist, movement=self.movement)
        _check_bytes([self.image])
        dated = (self.year_from, self.year_to) != (None, None)
        if not ((self.text + self.title + self.artist + self.movement).strip() or self.image or dated):
            raise InvalidInput("the text is empty: describe a style, or name an artist or a work")


@dataclass(frozen=True)
class SearchResponse:
    matches: tuple[Painting, ...] = ()
    weak: bool = False
    gallery_fingerprint: str = ""


@dataclass(frozen=True)
class SheetRequest:
    """`PaintSheetRequest` in the protos."""

    photo: bytes = field(default=b"", repr=False)
    search: SearchRequest | None = None
    options: Options = Options()

    def __post_init__(self) -> None:
        if self.search is None:
            raise InvalidInput("a sheet needs a search")
        if self.options.refine:
            raise InvalidInput("a sheet cannot be refined; paint the match that you like with refine")
        if self.options.size:
            raise InvalidInput("a sheet has a size of its own; paint the match that you like with size")
        check_mask(b"", self.options)
        if self.search.k > LIMITS.max_sheet_matches:
            raise InvalidInput(f"a sheet's k must be from 1 to {LIMITS.max_sheet_matches}, not {self.search.k}")
        _check_bytes([self.photo, self.search.image])


@dataclass(frozen=True)
class Sheet:
    """`PaintSheetResponse` in the protos."""

    result: Result = Result()


@dataclass(frozen=True)
class GetPaintingRequest(Declared):
    id: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_texts(id=self.id)


@dataclass(frozen=True)
class GetPaintingResponse:
    painting: Painting = Painting()
    picture: bytes = field(default=b"", repr=False)
    is_swatch: bool = False

    def _repr_html_(self) -> str:
        return _figure(self.picture, "jpeg", f"{self.painting}{' (a swatch of its colours)' * self.is_swatch}")


@dataclass(frozen=True)
class ListArtistsResponse:
    artists: tuple[Artist, ...] = ()


@dataclass(frozen=True)
class GalleryInfo:
    fingerprint: str = ""
    texture_fingerprint: str = ""
    encoder: str = ""
    paintings: int = 0
    max_queue: int = 0


@dataclass(frozen=True)
class GetGalleryResponse:
    gallery: GalleryInfo = GalleryInfo()


@dataclass(frozen=True)
class StyleSource:
    painting: Painting | None = None
    artist: str = ""
    image: bytes = field(default=b"", repr=False)
    weight: float = 1.0
    picture: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        _check_texts(artist=self.artist)
        options_of(Style)["weight"].check(self.weight)
        if sum(map(bool, (self.painting, self.artist, self.image))) != 1:
            raise InvalidInput("a style source needs exactly one of painting, artist and image")


@dataclass(frozen=True)
class StylizeRequest:
    photo: bytes = field(default=b"", repr=False)
    sources: tuple[StyleSource, ...] = ()
    options: Options = Options()
    mask: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        check_mask(self.mask, self.options)
        check_job(
            [s.weight for s in self.sources], [self.photo, self.mask, *(s.image for s in self.sources)], self.options
        )


@dataclass(frozen=True)
class StylizeResponse:
    data: bytes = field(default=b"", repr=False)
    format: Format = "jpeg"
    notes: tuple[str, ...] = ()
    timings: dict[str, float] = field(default_factory=dict)
    model_fingerprint: str = ""


@dataclass(frozen=True)
class ModelInfo:
    fingerprint: str = ""
    texture_fingerprint: str = ""
    preset: str = ""
    artists: tuple[str, ...] = ()
    engine: str = ""
    max_queue: int = 0
    max_canvas_pixels: int = 0
    refine_needs_picture: bool = False
    device: str = ""
    generator_device: str = ""


@dataclass(frozen=True)
class GetModelResponse:
    model: ModelInfo = ModelInfo()


@dataclass(frozen=True)
class Info:
    """`InfoResponse` in the protos."""

    version: str = ""
    model: ModelInfo = ModelInfo()
    gallery: GalleryInfo = GalleryInfo()
    limits: Limits = LIMITS
