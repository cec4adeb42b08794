"""What a request's styles come to: sources and options for stylization, or the matches of a search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from brushwork.api import messages as m
from brushwork.api.errors import NotFound
from brushwork.catalogue.reading.vocabulary import vocabulary
from brushwork.orchestrator.finder import Choice, Finder, Findings
from brushwork.orchestrator.reading import account, follow, quoted

_WEAK = "weak match: nothing in the gallery fits well"


@dataclass(frozen=True)
class Understood:
    sources: tuple[m.StyleSource, ...]  # heaviest first
    options: m.Options
    reading: m.Reading
    notes: tuple[str, ...]

    @property
    def paintings(self) -> tuple[m.Painting, ...]:
        """To credit, without their signatures."""
        return tuple(replace(source.painting, signature=b"") for source in self.sources if source.painting)


@dataclass(frozen=True)
class Matched:
    response: m.SearchResponse
    options: m.Options
    reading: m.Reading
    notes: tuple[str, ...]


async def understand(styles: Sequence[m.Style], finder: Finder) -> Understood:
    blend: list[tuple[m.StyleSource, m.ReadingPart | None]] = []
    parts, notes = [], []
    for place, style in sorted(enumerate(styles), key=lambda pair: -pair[1].weight):
        if not style.weight:
            continue
        if not (style.text + style.title).strip():
            blend.append((await _named_source(style, finder), None))
            continue
        within = m.SearchRequest(title=style.title) if style.title.strip() else None
        found = await finder.find(style.text, finder.artists.read(style.text), within)
        for choice in found.choices:
            source = await _source(choice, style.weight * (choice.part.share or 1), finder)
            blend.append((source, _placed(choice.part, style.text, place)))
            notes += [f"{_WEAK}; used {source.painting}"] * found.weak
        parts += [_placed(part, style.text, place) for part in found.parts]
        notes += found.notes
    options, parts = follow(parts, finder.options)
    if not (blend or options.medium):
        painting = await finder.any_painting(options, [part.value for part in parts if part.kind == "excluded"])
        part = m.ReadingPart("search", painting.id, "a painting to suit")
        blend.append((await _source(Choice(part, [painting]), 1, finder), part))
    whole = sum(source.weight for source, _ in blend)
    parts += [replace(part, share=round(source.weight / whole, 3)) for source, part in blend if part]
    sources = tuple(sorted((source for source, _ in blend), key=lambda source: -source.weight))
    return Understood(sources, options, account(parts), tuple(notes))


async def matches(request: m.SearchRequest, finder: Finder, *, by_medium: bool = False) -> Matched:
    """For a sheet, which paints them in the medium, or `by_medium` for a search, which looks for works in it."""
    sentence = finder.artists.read(request.text)
    if by_medium and not sentence.names and all(map(_kind_of_work, sentence.parts)):
        return Matched(await finder.matches(request, finder.options), finder.options, m.Reading(), ())
    plain = request.text.strip() and request == m.SearchRequest(request.text, k=request.k)
    within = None if plain else request
    if within and not sentence.text and sentence.parts:  # only orders, and the search may have nothing else
        sentence = replace(sentence, text=_wanted(sentence.parts))
    found = await finder.find(request.text, sentence, within)
    chosen = (replace(choice.part, share=None) for choice in found.choices)  # side by side, and not blended
    parts = [_placed(part, request.text) for part in (*found.parts, *chosen)]
    options, parts = follow(parts, finder.options)
    if found.choices or within:
        response = m.SearchResponse(_in_turn(found)[: request.k], found.weak or not found.choices)
    else:
        response = await finder.matches(m.SearchRequest(_wanted(parts)), options)
        response = replace(response, weak=any(part.kind == "unknown" for part in parts))
    reading = account(parts if request.text else ())
    notes = (*found.notes, *[_WEAK] * response.weak)
    return Matched(replace(response, weak=response.weak or bool(reading.lacking)), options, reading, notes)


def _kind_of_work(part: m.ReadingPart) -> bool:
    """A medium, or black and white."""
    return part.kind == "medium" or (part.kind == "saturation" and float(part.value) == -1)


def _wanted(parts: Sequence[m.ReadingPart]) -> str:
    """A text to search for, where the words hold only orders."""
    return " ".join(p.value for p in parts if p.kind in ("with_colors", "medium")) or vocabulary().usual_text


def _in_turn(found: Findings) -> tuple[m.Painting, ...]:
    """The best for each name, then the second best for each, and so on."""
    paintings = filter(None, chain(*zip_longest(*(choice.matches for choice in found.choices))))
    return tuple({painting.id: painting for painting in paintings}.values())


def _placed(part: m.ReadingPart, text: str, style: int = 0) -> m.ReadingPart:
    typed = quoted(text[part.start : part.end])
    return replace(part, text=typed, style=style, label=part.label or typed)


async def _named_source(style: m.Style, finder: Finder) -> m.StyleSource:
    if style.image:
        return m.StyleSource(image=style.image, weight=style.weight)
    if style.painting:
        return await _painting(style.painting, style.weight, finder)
    artist = finder.artists.find(style.artist)
    if artist in finder.artists.learned:
        return m.StyleSource(artist=artist, weight=style.weight)
    return await _source(Choice(m.ReadingPart(), await finder.paintings_by(artist)), style.weight, finder)


async def _source(choice: Choice, weight: float, finder: Finder) -> m.StyleSource:
    if choice.learned:
        return m.StyleSource(artist=choice.learned, weight=weight)
    if not choice.matches:
        raise NotFound("the gallery has no painting for this style")
    return replace(await _painting(choice.matches[0].id, weight, finder), painting=choice.matches[0])


async def _painting(id: str, weight: float, finder: Finder) -> m.StyleSource:
    """With its thumbnail, if the gallery holds one, from which its motifs are taken."""
    got = await finder.get_painting(m.GetPaintingRequest(id))
    return m.StyleSource(painting=got.painting, weight=weight, picture=b"" if got.is_swatch else got.picture)
