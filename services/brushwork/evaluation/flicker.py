"""Warping error: how far a painted frame differs from the one before it, once that is moved as the scene moves."""

from dataclasses import dataclass

import cv2
import numpy as np

from brushwork.imaging.palette import Pixels
from brushwork.painting.film.motion import flow_of, moved, places
from brushwork.painting.marks.fields import Array, F, blur, luma


@dataclass(frozen=True)
class Motion:
    """Between two frames."""

    flow: Array  # H x W x 2: from each pixel of the second to its place in the first
    shared: Array  # true for those that the first shows too

    @classmethod
    def of_camera(cls, back: Array, shape: tuple[int, int]) -> "Motion":
        """`back` is the 3 x 3 map from the second frame to the first."""
        flow = flow_of(back, shape)
        return cls(flow, _in_frame(flow))

    @classmethod
    def estimated(cls, first: Pixels, second: Pixels) -> "Motion":
        """By optical flow both ways. Where the two disagree, something is hidden (Sundaram et al., 2010)."""
        search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        search.setFinestScale(0)
        back, ahead = (search.calc(luma(a), luma(b), None) for a, b in ((second, first), (first, second)))  # type: ignore[call-overload]
        # On a plain wall the estimate wanders, which would count against paint that rightly stays still.
        still, followed = (blur(cv2.absdiff(each, second).mean(2), 3) for each in (first, moved(first, back)))
        back, ahead = (flow * (still >= followed + 0.5)[..., None] for flow in (back, ahead))
        there = moved(ahead, back)
        agreed = np.square(back + there).sum(2) < 0.01 * (np.square(back) + np.square(there)).sum(2) + 0.5
        return cls(back, agreed & _in_frame(back))

    def error(self, first: Pixels, second: Pixels) -> float:
        """The root mean square, on a scale from 0 to 1."""
        expected = cv2.remap(first.astype(F), places(self.shared.shape) + self.flow, None, cv2.INTER_CUBIC)
        return float(np.sqrt(np.square(expected - second)[self.shared].mean())) / 255


def _in_frame(flow: Array) -> Array:
    sources = places(flow.shape[:2]) + flow
    return cv2.inRange(sources, np.array([2, 2]), np.subtract(flow.shape[1::-1], 3)) > 0
