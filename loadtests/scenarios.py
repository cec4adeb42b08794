"""What each load test sends. Rates are multiples of the capacity that is measured just before it."""

from dataclasses import dataclass

Sizes = tuple[tuple[int, int], ...]

USUAL: Sizes = ((1024, 768),)
# Web pictures mostly, and one in ten straight from a phone.
MIXED: Sizes = (*USUAL * 3, (768, 1024), (640, 480), (637, 477), (1280, 720), (320, 240), (1920, 1080), (4032, 3024))


@dataclass(frozen=True)
class Scenario:
    stages: tuple[tuple[float, float], ...]  # seconds, and the rate
    sizes: Sizes = USUAL
    repeats: float = 0  # the share of calls that repeat a recent one
    new_texts: float = 0  # the share of the rest whose sentence is new too


SCENARIOS = {
    "steady": Scenario(((60, 0.6),)),
    "spike": Scenario(((20, 0.3), (10, 3), (30, 0.3))),
    "overload": Scenario(((60, 10),)),
    "mix": Scenario(((90, 0.6),), MIXED, repeats=0.2, new_texts=0.5),
    "soak": Scenario(((1200, 0.3),), MIXED, repeats=0.2, new_texts=0.5),
}
