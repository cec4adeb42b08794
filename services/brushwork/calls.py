"""The methods that `Studio` and `Client` share, and how their keywords become requests."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self, TypedDict, Unpack

from brushwork import messages as m
from brushwork.progress import Listener
from brushwork.reading import Source, read


class PaintKeywords(TypedDict, total=False):
    text: str
    title: str
    artist: str
    painting: str
    style: "Source | None"
    blend: Sequence[m.Style]
    mask: "Source | None"
    strength: float
    stroke: float | None
    keep_colors: bool
    refine: bool
    seed: int
    format: m.Format | None
    quality: int


class SearchKeywords(TypedDict, total=False):
    title: str
    artist: str
    movement: str
    year_from: int | None
    year_to: int | None
    image: "Source | None"


class Matches(list[m.Painting]):
    """Paintings, best first. `weak` is true when even the best fits poorly."""

    def __init__(self, response: m.SearchResponse) -> None:
        super().__init__(response.matches)
        self.weak = response.weak


def paint_request(photo: Source, keywords: PaintKeywords) -> m.PaintRequest:
    rest: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    named: dict[str, Any] = {name: rest.pop(name) for name in ("text", "title", "artist", "painting") if name in rest}
    if "style" in rest:
        named["image"] = read(rest.pop("style"), "style image")
    styles = (*([m.Style(**named)] if named else []), *rest.pop("blend", ()))
    mask = read(rest.pop("mask", None), "mask")
    return m.PaintRequest(read(photo, "photo"), styles, m.Options(**rest), mask)


def search_request(text: str, k: int, keywords: SearchKeywords) -> m.SearchRequest:
    rest: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    image = read(rest.pop("image", None), "picture")
    return m.SearchRequest(text, k=k, image=image, **rest)


class Calls(ABC):
    """Safe to use from several threads. `timeout` is in seconds; failures are `brushwork.Error`."""

    @abstractmethod
    def _call(self, name: str, request: Any, timeout: float | None, listener: Listener | None = None) -> Any: ...

    @abstractmethod
    def close(self) -> None: ...

    def paint(
        self,
        photo: Source,
        *,
        timeout: float | None = None,
        progress: Listener | None = None,
        **keywords: Unpack[PaintKeywords],
    ) -> m.Result:
        """Paint `photo` after one of `text` (and `title`), `artist`, `painting`, `style` or `blend`.

        With `refine`, `progress` is called after each step. An exception from it cancels the work.
        """
        return self._call("paint", paint_request(photo, keywords), timeout, progress)

    def search(
        self, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Unpack[SearchKeywords]
    ) -> Matches:
        """The `k` paintings that best fit."""
        return Matches(self._call("search", search_request(text, k, keywords), timeout))

    def get_painting(self, id: str, *, timeout: float | None = None) -> m.GetPaintingResponse:
        """A painting's facts, with its thumbnail or a swatch."""
        return self._call("get_painting", m.GetPaintingRequest(id), timeout)

    def artists(self, *, timeout: float | None = None) -> list[m.Artist]:
        """The gallery's artists. Those the model has learned are in `info().model.artists`."""
        return list(self._call("list_artists", m.Empty(), timeout).artists)

    def info(self, *, timeout: float | None = None) -> m.Info:
        """The version, the model, the gallery and every limit."""
        return self._call("info", m.Empty(), timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
