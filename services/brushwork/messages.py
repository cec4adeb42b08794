"""The API as plain types. Each mirrors the protobuf message of its name, field for field.

Requests check themselves when made, so every interface refuses the same input in the same words.
"""

import io
import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from brushwork.errors import InvalidInput, TooLarge
from brushwork.limits import LIMITS, Limits

if TYPE_CHECKING:
    from PIL.Image import Image

Format = Literal["jpeg", "png", "webp"]


def to_json(value: Any) -> str:
    """Messages as JSON in ASCII, without their pictures and signatures."""

    def facts(message: Any) -> dict[str, Any]:
        named = {each.name: getattr(message, each.name) for each in fields(message)}
        return {name: each for name, each in named.items() if not isinstance(each, bytes)}

    return json.dumps(value, default=facts)


def _check_range(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:  # NaN fails too
        raise InvalidInput(f"{name} must be from {low:,} to {high:,}, not {value}")


def _check_texts(**texts: str) -> None:
    for name, text in texts.items():
        if len(text) > LIMITS.max_text_chars:
            raise TooLarge(f"{name} has {len(text):,} characters; the limit is {LIMITS.max_text_chars:,}")
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InvalidInput(f"{name} is not valid Unicode") from None


def _check_job(weights: list[float], images: list[bytes]) -> None:
    if not weights:
        raise InvalidInput("no style: give a text, an artist, a painting or a style image")
    if len(weights) > LIMITS.max_blend_styles:
        raise TooLarge(f"{len(weights)} styles in one blend; the limit is {LIMITS.max_blend_styles}")
    for weight in weights:
        _check_range("a weight", weight, 0, 10**6)
    if not any(weights):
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

    def __str__(self) -> str:
        title = self.title or ("Untitled" if self.artist else self.id)
        return ", ".join(str(part) for part in (title, self.artist, self.year) if part)


@dataclass(frozen=True)
class Artist:
    name: str = ""
    paintings: int = 0


@dataclass(frozen=True)
class Options:
    strength: float = 1.0
    stroke: float | None = None
    keep_colors: bool = False
    seed: int = 0
    format: Format | None = None
    quality: int = 90
    refine: bool = False

    def __post_init__(self) -> None:
        _check_range("strength", self.strength, 0, 1)
        _check_range("stroke", self.stroke, LIMITS.min_stroke, LIMITS.max_stroke)
        _check_range("seed", self.seed, 0, 2**32 - 1)
        _check_range("quality", self.quality, 1, 100)
        if self.format not in (None, *get_args(Format)):
            raise InvalidInput(f"format must be one of {', '.join(get_args(Format))}, not {self.format!r}")


@dataclass(frozen=True)
class Style:
    """One style, or one part of a blend."""

    text: str = ""
    title: str = ""
    artist: str = ""
    painting: str = ""
    image: bytes = field(default=b"", repr=False)
    weight: float = 1.0

    def __post_init__(self) -> None:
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
        _check_job([s.weight for s in self.styles], [self.photo, self.mask, *(s.image for s in self.styles)])


@dataclass(frozen=True)
class Result:
    """A painted photo: `PaintResponse` in the protos. Timings are in milliseconds."""

    data: bytes = field(default=b"", repr=False)
    format: Format = "jpeg"
    paintings: tuple[Painting, ...] = ()
    cached: bool = False
    timings: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def painting(self) -> Painting | None:
        """The gallery painting with the most weight; None for a learned artist or a style image."""
        return self.paintings[0] if self.paintings else None

    @cached_property
    def image(self) -> "Image":
        from brushwork.imaging.decode import Image  # with Pillow's pixel limit raised to ours

        return Image.open(io.BytesIO(self.data))


@dataclass(frozen=True)
class Progress:
    step: int = 0
    steps: int = 0
    loss: float = 0.0
    preview: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class SearchRequest:
    text: str = ""
    title: str = ""
    k: int = 5
    artist: str = ""
    movement: str = ""
    year_from: int | None = None
    year_to: int | None = None
    image: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        _check_texts(text=self.text, title=self.title, artist=self.artist, movement=self.movement)
        _check_range("k", self.k, 1, LIMITS.max_matches)
        _check_range("a year", self.year_from, -99_999, 99_999)
        _check_range("a year", self.year_to, -99_999, 99_999)
        _check_bytes([self.image])
        if not ((self.text + self.title + self.artist).strip() or self.image):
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
        _check_range("a sheet's k", self.search.k, 1, LIMITS.max_sheet_matches)
        _check_bytes([self.photo, self.search.image])


@dataclass(frozen=True)
class Sheet:
    """`PaintSheetResponse` in the protos."""

    result: Result = Result()


@dataclass(frozen=True)
class GetPaintingRequest:
    id: str = ""

    def __post_init__(self) -> None:
        _check_texts(id=self.id)


@dataclass(frozen=True)
class GetPaintingResponse:
    painting: Painting = Painting()
    picture: bytes = field(default=b"", repr=False)
    is_swatch: bool = False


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
        if sum(map(bool, (self.painting, self.artist, self.image))) != 1:
            raise InvalidInput("a style source needs exactly one of painting, artist and image")


@dataclass(frozen=True)
class StylizeRequest:
    photo: bytes = field(default=b"", repr=False)
    sources: tuple[StyleSource, ...] = ()
    options: Options = Options()
    mask: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        _check_job([s.weight for s in self.sources], [self.photo, self.mask, *(s.image for s in self.sources)])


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
