"""The methods that `Studio` and `Client` share, and how their keywords become requests."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from brushwork import batches, folders
from brushwork import messages as m
from brushwork.errors import InvalidInput
from brushwork.progress import Listener
from brushwork.reading import Source, read

STYLE_FIELDS = ("text", "title", "artist", "painting", "style", "weight")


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


def group_styles(given: Sequence[tuple[str, Any]]) -> tuple[m.Style, ...]:
    """From flags or form fields in order. A weight belongs to the style before it, and a title to its text."""
    styles: list[dict[str, Any]] = []
    for name, value in given:
        last = styles[-1] if styles else {}
        if name == "weight" and not last:
            raise InvalidInput("a weight comes after the style that it weighs")
        if name == "weight" or ({name, *last} - {"weight"} == {"text", "title"} and name not in last):
            last[name] = value
        else:
            styles.append({"image": read(value, "style image")} if name == "style" else {name: value})
    return tuple(m.Style(**style) for style in styles)


def paint_request(photo: Source, keywords: PaintKeywords) -> m.PaintRequest:
    return with_photo(paint_settings(keywords), photo)


def paint_settings(keywords: PaintKeywords) -> m.PaintRequest:
    """A request that lacks only its photo."""
    rest: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    named: dict[str, Any] = {name: rest.pop(name) for name in ("text", "title", "artist", "painting") if name in rest}
    if "style" in rest:
        named["image"] = read(rest.pop("style"), "style image")
    styles = (*([m.Style(**named)] if named else []), *rest.pop("blend", ()))
    mask = read(rest.pop("mask", None), "mask")
    return m.PaintRequest(b"", styles, m.Options(**rest), mask)


def with_photo(settings: m.PaintRequest, photo: Source) -> m.PaintRequest:
    return replace(settings, photo=read(photo, "photo"))


def sheet_request(photo: Source, text: str, k: int, keywords: dict[str, Any]) -> m.SheetRequest:
    search: Any = {name: value for name, value in keywords.items() if name in SearchKeywords.__annotations__}
    options = {name: value for name, value in keywords.items() if name not in search and value is not None}
    return m.SheetRequest(read(photo, "photo"), search_request(text, k, search), m.Options(**options))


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

    def paint_many(
        self, photos: Iterable[Source], *, timeout: float | None = None, **keywords: Unpack[PaintKeywords]
    ) -> Iterator[batches.Outcome]:
        """For each photo, in order, its `Result` or its `Error`. A few are painted at once; `timeout` is for each."""
        settings = paint_settings(keywords)
        return batches.blocking_outcomes(
            photos, lambda photo: self._call("paint", with_photo(settings, photo), timeout)
        )

    def paint_folder(
        self, photos: Path | str, out: Path | str, *, force: bool = False, **keywords: Unpack[PaintKeywords]
    ) -> dict[Path, Path | InvalidInput]:
        """Paint each photo that has no result in `out` yet. Returns, for each of those, its file or its error."""
        jobs = folders.plan([Path(photos)], Path(out), keywords.get("format"))
        others = (keywords.get("style"), keywords.get("mask"))
        folders.protect(jobs, [Path(each) for each in others if isinstance(each, str | Path)])
        todo = [job for job in jobs if force or not job.done]
        painted = folders.write(todo, self.paint_many([job.photo for job in todo], **keywords))
        return {each.photo: outcome for each in painted if (outcome := each.out or each.error)}

    def sheet(
        self, photo: Source, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Any
    ) -> m.Result:
        """One picture of `photo` after each of the `k` best matches, with `search`'s keywords and `paint`'s options."""
        return self._call("sheet", sheet_request(photo, text, k, keywords), timeout).result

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
