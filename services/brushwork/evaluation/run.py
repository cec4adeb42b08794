"""Running the chosen parts of the panel on folders of pictures."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from PIL import Image

from brushwork.api.errors import InvalidInput, Unavailable
from brushwork.catalogue.listing import list_pictures
from brushwork.catalogue.sources import read_source
from brushwork.client.calls import Calls
from brushwork.evaluation import asks, footage, video
from brushwork.evaluation.art import EXAMPLES, Art, Dino
from brushwork.evaluation.figures import Part
from brushwork.evaluation.measures import Judge
from brushwork.evaluation.panel import Panel, at_working_size
from brushwork.evaluation.peers import Peer
from brushwork.evaluation.pictures import readable, shuffled
from brushwork.evaluation.prints import prints
from brushwork.evaluation.skin import Box, find_faces
from brushwork.evaluation.styles import styles
from brushwork.retrieval.encoder import Encoder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """The flags of `brushwork evaluate` that concern the panel."""

    measures: Collection[str]
    photos: Sequence[Path]
    clips: Sequence[Path]
    count: int
    paintings: Sequence[Path]
    styles: Sequence[Path]
    fit_photos: Sequence[Path]
    wordings: str
    refine: bool
    vgg: Path | None
    peer: Path | None

    def parts(self, studio: Calls, encoder: Encoder) -> Iterator[Part]:
        """Each as it is finished. Every input is opened first, so that a mistake shows at once."""
        paths = _pictures(self.photos)
        photos = [image for _, image in islice(readable(paths), self.count)]
        if not photos:
            raise InvalidInput("--photos has no picture that can be read")
        if len(photos) == self.count < len(paths):
            log.warning("painting the first %d of %d photos; --count sets how many", self.count, len(paths))
        wanted = set(self.measures)
        needs_art, needs_styles = bool(wanted & {"artists", "gallery", "video"}), "styles" in wanted
        paintings = shuffled(_works(self.paintings)) if needs_art or needs_styles else {}
        given, judge = [], None
        if needs_styles:
            given = list(
                readable(_works(self.styles)) if self.styles else islice(readable(paintings.values()), len(photos))
            )
            if not given:
                raise InvalidInput("no style images: give --paintings or --styles, or leave styles out of --measures")
            if self.vgg:
                judge = Judge(self.vgg, encoder)
            else:
                log.warning("the Gram distance is not measured: it needs --vgg")
        clips = self._footage(photos) if wanted & {"flicker", "video"} else []
        with Peer(self.peer) if self.peer and needs_styles else nullcontext() as peer:
            art = self._art(paintings, paths) if needs_art else None
            if wanted & {"media", "artists", "gallery"}:
                panel = Panel(studio, encoder, [*map(at_working_size, photos)], _faces(photos), art)
                if "media" in wanted:
                    yield panel.media(self.wordings)
                if "artists" in wanted:
                    yield panel.artists(self.wordings)
                    if self.refine:
                        yield panel.artists(self.wordings, refine=True)
                if "gallery" in wanted:
                    yield panel.gallery()
            if "print" in wanted:
                yield prints(studio, photos, asks.PRINTS)
            if needs_styles:
                yield styles(studio, encoder, photos, given, judge=judge, peer=peer, refine=self.refine)
            if "flicker" in wanted:
                yield video.flicker(studio, clips)
            if "video" in wanted:
                faces = _faces([video.late_frame(clip.file) for clip in clips])
                yield video.late_frames(studio, encoder, clips, faces, art, self.wordings)

    def _footage(self, photos: Sequence[Image.Image]) -> list[footage.Footage]:
        """The photos are panned over and zoomed into, by turns."""
        real = [footage.busiest_stretch(path) for path in self.clips]
        return [*real, *map(footage.filmed, photos, cycle((footage.pan, footage.zoom)))]

    def _art(self, paintings: dict[str, Path], test_photos: Sequence[Path]) -> Art | None:
        photos = shuffled(test_photos)
        if self.fit_photos:
            photos = {key: path for key, path in shuffled(_pictures(self.fit_photos)).items() if key not in photos}
        try:
            art = Art(Dino(), paintings, photos)
        except Unavailable as error:
            log.warning("art is not measured: %s", error)
            return None
        if min(len(paintings), len(photos)) < EXAMPLES:
            message = "art is fitted on %d paintings and %d photos; its target is for %d of each (see --fit-photos)"
            log.warning(message, min(len(paintings), EXAMPLES), min(len(photos), EXAMPLES), EXAMPLES)
        return art


def _pictures(sources: Sequence[Path]) -> list[Path]:
    return [path for source in sources for path in list_pictures(source).pictures]


def _works(sources: Sequence[Path]) -> list[Path]:
    return [work.path for source in sources for work in read_source(source)]


def _faces(photos: Sequence[Image.Image]) -> list[list[Box]]:
    try:
        faces = [find_faces(photo) for photo in photos]
    except Unavailable as error:
        log.warning("skin is not measured: %s", error)
        return [[] for _ in photos]
    if not any(faces):
        log.warning("skin is not measured: no face was found in the photos")
    return faces
