"""Matching the names people type: any case, accents, word order, or only a surname."""

import re
import unicodedata
from collections.abc import Iterable

from brushwork.api.errors import NotFound

PARTICLES = frozenset("van von de da del della der den di du la le the of a an and at by in on to with".split())
_LONGEST_NAME = 200


def words(text: str) -> list[str]:
    apart = unicodedata.normalize("NFKD", text.casefold())[: 4 * len(text) + 100]  # one ligature can become 18 letters
    plain = apart if apart.isascii() else "".join(c for c in apart if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain)


def display(slug: str) -> str:
    """`vincent-van-gogh` as `Vincent van Gogh`. A name that has capitals is left as it is."""
    parts = re.split(r"[-_\s]+", slug.strip())
    if slug != slug.lower():
        return slug.replace("_", " ").strip()
    return " ".join(p if i and p in PARTICLES else p.capitalize() for i, p in enumerate(parts))


class Names:
    def __init__(self, names: Iterable[str], *, what: str) -> None:
        self._what = what
        self._spellings: dict[frozenset[str], list[str]] = {}
        for name in filter(None, names):
            self._spellings.setdefault(frozenset(words(name)), []).append(name)
        self._words = {first: words(first) for first, *_ in self._spellings.values()}

    def spellings(self, typed: str) -> list[str]:
        """Every way in which the name that `typed` means is written. `find` gives the first."""
        return self._spellings[frozenset(words(self.find(typed)))]

    def find(self, typed: str) -> str:
        """The one name that `typed` means. Otherwise NotFound, listing the nearest."""
        wanted = set(words(typed))
        holding = [name for name, parts in self._words.items() if wanted and wanted <= set(parts)]
        whole = [name for name in holding if wanted == set(self._words[name])]
        surname = [name for name in holding if self._words[name][-1] in wanted]
        # `Velazquez` is the painter, not `Workshop of Diego Velazquez`.
        plainest = [name for name in surname if all(set(self._words[name]) <= set(self._words[o]) for o in surname)]
        for candidates in (whole, plainest, holding):
            if len(candidates) == 1:
                return candidates[0]
        typed = typed[:_LONGEST_NAME]
        if holding:
            raise NotFound(f"{self._what} {typed!r} could be: {', '.join(sorted(holding)[:8])}")
        spelt = " ".join(words(typed))
        nearest = sorted(self._words, key=lambda name: -self._likeness(spelt, name))[:3]
        raise NotFound(f"no {self._what} {typed!r}" + (f"; nearest: {', '.join(nearest)}" if nearest else ""))

    def _likeness(self, spelt: str, name: str) -> float:
        from rapidfuzz import fuzz  # here, since the thin client has none

        parts = self._words[name]
        tails = (" ".join(parts[i:]) for i in range(len(parts)))
        return max((fuzz.ratio(spelt, each) for each in (*tails, *parts)), default=0.0)
