"""The methods that `Studio` and `Client` share, and how their keywords become requests."""

import os
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from brushwork.api import batches
from brushwork.api import messages as m
from brushwork.api.clip_messages import ClipJob, ClipOptions, ClipResult, ClipSettings
from brushwork.api.declared import Option, as_path, options_of, refuse_unknown
from brushwork.api.errors import InvalidInput
from brushwork.api.progress import Listener
from brushwork.api.reading import Source, read
from brushwork.client import clips, folders

Keywords = dict[str, Any]

OPTIONS = options_of(m.Options)
CLIP_OPTIONS = options_of(ClipOptions)
SEARCH_FIELDS = options_of(m.SearchRequest)
# Beside the photo, a style's `image` goes by the name `style`.
STYLE_FIELDS = {
    name: replace(each, name=name)
    for each in options_of(m.Style).values()
    for name in ["style" if each.name == "image" else each.name]
}
_ONE_STYLE = [name for name in STYLE_FIELDS if name != "weight"]
_TIMEOUT = Option("timeout", float, between=(0, 10**9))
_FORCE = Option("force", bool, False)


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


def _among(keywords: Keywords, names: Iterable[str]) -> Keywords:
    return {name: keywords[name] for name in names if keywords.get(name) is not None}


def paint_request(photo: Source, keywords: Keywords) -> m.PaintRequest:
    return with_photo(paint_settings(keywords), photo)


def paint_settings(keywords: Keywords) -> m.PaintRequest:
    """A request that lacks only its photo."""
    refuse_unknown(keywords, [*_ONE_STYLE, "blend", "mask", *OPTIONS])
    named = _among(keywords, _ONE_STYLE)
    if "style" in named:
        named["image"] = read(named.pop("style"), "style image")
    blend = _among(keywords, ["blend"]).get("blend", ())
    styles = (*([m.Style(**named)] if named else []), *(blend if isinstance(blend, Iterable) else [blend]))
    if not all(isinstance(style, m.Style) for style in styles):
        raise InvalidInput("blend must be a list of brushwork.Style")
    return m.PaintRequest(b"", styles, m.Options(**_among(keywords, OPTIONS)), read(keywords.get("mask"), "mask"))


def with_photo(settings: m.PaintRequest, photo: Source) -> m.PaintRequest:
    return replace(settings, photo=read(photo, "photo"))


def clip_settings(still: m.PaintRequest, clip_options: ClipOptions) -> ClipSettings:
    return ClipSettings(still.styles, still.options, still.mask, clip_options)


def clip_files(clip: Source, out: clips.Target, keywords: Keywords) -> clips.ClipFiles:
    """Checks all that can be checked before the clip is read."""
    refuse_unknown(keywords, [*_ONE_STYLE, "blend", "mask", *(OPTIONS | CLIP_OPTIONS)])
    target = clips.checked_target(out, [clip, keywords.get("style"), keywords.get("mask")])
    asked = ClipOptions(**_among(keywords, CLIP_OPTIONS))
    still = paint_settings({name: value for name, value in keywords.items() if name not in CLIP_OPTIONS})
    settings = clip_settings(still, replace(asked, format=clips.named_format(target, asked.format)))
    return clips.ClipFiles(settings, clip, target)


def sheet_request(photo: Source, text: str, k: int, keywords: Keywords) -> m.SheetRequest:
    refuse_unknown(keywords, [*SEARCH_FIELDS, *OPTIONS])
    search = search_request(text, k, _among(keywords, SEARCH_FIELDS))
    return m.SheetRequest(read(photo, "photo"), search, m.Options(**_among(keywords, OPTIONS)))


def search_request(text: str, k: int, keywords: Keywords) -> m.SearchRequest:
    rest: Keywords = {"text": text, "k": k, "image": read(keywords.get("image"), "picture")}
    return m.SearchRequest(**keywords | rest)


def several(photos: Iterable[Source]) -> Iterable[Source]:
    if isinstance(photos, str | bytes) or not isinstance(photos, Iterable):
        raise InvalidInput(f"photos must be a list of photos, not {type(photos).__name__}")
    return photos


def seconds(timeout: float | None) -> float | None:
    return None if isinstance(timeout, float) and timeout == float("inf") else _TIMEOUT.check(timeout)


def listener(progress: Listener | None) -> Listener | None:
    if not (progress is None or callable(progress)):
        raise InvalidInput(f"progress must be a function, not {type(progress).__name__}")
    return progress


def paint_files(
    calls: "Calls", plan: folders.FolderPlan, settings: m.PaintRequest, *, force: bool, timeout: float | None = None
) -> Generator[folders.Outcome, None, None]:
    """What becomes of each file of the plan, for `paint_folder` and for the command."""
    return folders.paint(
        plan,
        settings,
        calls.info(timeout=timeout),
        lambda photo: calls._call("paint", with_photo(settings, photo), timeout),
        force=force,
    )


def paint_opened(calls: "Calls", job: ClipJob[ClipSettings], progress: Listener) -> ClipResult:
    """For the command, which checks its files before it loads any model."""
    return calls._call("paint_clip", job, None, progress)


class Calls(ABC):
    """Safe to use from several threads. `timeout` is in seconds; failures are `brushwork.Error`."""

    @abstractmethod
    def _call(self, name: str, request: Any, timeout: float | None, listener: Listener | None = None) -> Any:
        """Blocks until the answer is there. It tells `batches.when_abandoned` how to cancel the work."""

    @abstractmethod
    def close(self) -> None: ...

    def paint(
        self, photo: Source, *, timeout: float | None = None, progress: Listener | None = None, **keywords: Any
    ) -> m.Result:
        """Paint `photo` after one of `text` (and `title`), `artist`, `painting`, `style` or `blend`.

        The other keywords are `mask` and the fields of `messages.Options`.
        With `refine`, `progress` is called after each step. An exception from it cancels the work.
        """
        return self._call("paint", paint_request(photo, keywords), seconds(timeout), listener(progress))

    def paint_clip(
        self,
        clip: Source,
        out: clips.Target,
        *,
        timeout: float | None = None,
        progress: Listener | None = None,
        **keywords: Any,
    ) -> ClipResult:
        """Paint a video or an animation into `out`, a path or a binary file, which a failure leaves as it was.

        The keywords are those of `paint` and the fields of `ClipOptions`. With `timelapse`, `clip` is a photo.
        `progress` is told the frames done and the time left. An exception from it cancels the work.
        """
        with clip_files(clip, out, keywords) as files:
            result = self._call("paint_clip", job := files.open(), seconds(timeout), listener(progress))
            files.deliver(job.out)
        return result

    def paint_many(
        self, photos: Iterable[Source], *, timeout: float | None = None, **keywords: Any
    ) -> Iterator[batches.Outcome]:
        """For each photo, in order, its `Result` or its `Error`. A few are painted at once; `timeout` is for each."""
        settings, limit = paint_settings(keywords), seconds(timeout)
        return batches.blocking_outcomes(
            several(photos),
            lambda photo: self._call("paint", with_photo(settings, photo), limit),
            batches.window_for(settings.options),
        )

    def paint_folder(
        self, photos: Path | str, out: Path | str, *, force: bool = False, timeout: float | None = None, **keywords: Any
    ) -> folders.FolderReport:
        """Paint each photo whose result is not in `out` yet. Returns, for each of those, its file or its error."""
        settings = paint_settings(keywords)
        plan = folders.plan([as_path(photos, "photos")], as_path(out, "out"), settings.options.format)
        others = (keywords.get("style"), keywords.get("mask"))
        folders.protect(plan.jobs, [Path(each) for each in others if isinstance(each, str | os.PathLike)])
        with closing(
            paint_files(self, plan, settings, force=_FORCE.check(force), timeout=seconds(timeout))
        ) as outcomes:
            return folders.FolderReport(outcomes)

    def sheet(
        self, photo: Source, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Any
    ) -> m.Result:
        """One picture of `photo` after each of the `k` best matches, with `search`'s keywords and `paint`'s options."""
        return self._call("sheet", sheet_request(photo, text, k, keywords), seconds(timeout)).result

    def search(self, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Any) -> Matches:
        """The `k` paintings that best fit. The keywords are the other fields of `messages.SearchRequest`."""
        return Matches(self._call("search", search_request(text, k, keywords), seconds(timeout)))

    def get_painting(self, id: str, *, timeout: float | None = None) -> m.GetPaintingResponse:
        """A painting's facts, with its thumbnail or a swatch."""
        return self._call("get_painting", m.GetPaintingRequest(id), seconds(timeout))

    def artists(self, *, timeout: float | None = None) -> list[m.Artist]:
        """The gallery's artists. Those the model has learned are in `info().model.artists`."""
        return list(self._call("list_artists", m.Empty(), seconds(timeout)).artists)

    def info(self, *, timeout: float | None = None) -> m.Info:
        """The version, the model, the gallery and every limit."""
        return self._call("info", m.Empty(), seconds(timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
