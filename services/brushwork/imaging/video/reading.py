"""Opening a video or an animation, by its content."""

from typing import BinaryIO

from brushwork.api.clips import container_of
from brushwork.api.errors import InvalidInput, TooLarge
from brushwork.api.limits import LIMITS
from brushwork.imaging.video.animation import Animation
from brushwork.imaging.video.clip import Clip, Frame, require_pyav
from brushwork.imaging.video.shared_file import SharedFile

__all__ = ["Clip", "Frame", "open_clip"]


def open_clip(file: BinaryIO) -> Clip:
    """Checks the file's structure and the limits. `file` must stay open until the clip's writers have closed too."""
    shared = SharedFile(file)
    if not (size := shared.size()):
        raise InvalidInput("the clip is empty (0 bytes)")
    if (container := container_of(file)) is None:
        raise InvalidInput("the clip is not a video, or its header is damaged (known: MP4, MOV, MKV, WebM, GIF, WebP)")
    limit = LIMITS.max_animation_bytes if container in ("gif", "webp") else LIMITS.max_clip_bytes
    if size > limit:
        raise TooLarge(f"the clip has {size:,} bytes; the limit is {limit:,}")
    if container in ("gif", "webp"):
        return Animation(shared, container)
    require_pyav()
    from brushwork.imaging.video.movie import Movie

    return Movie(shared, container)
