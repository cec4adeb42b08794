"""Write each image's requirements at the versions that are installed here: `make pins`."""

import tomllib
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
WHOLE, CLIENT = (tomllib.loads((folder / "pyproject.toml").read_text()) for folder in (ROOT, ROOT / "client"))
NAMES = CLIENT["tool"]["hatch"]["metadata"]["hooks"]["custom"]
SERVED = [*WHOLE["project"]["dependencies"], *WHOLE["project"]["optional-dependencies"]["video"]]
# Each image adds to the one before it. What is not named here goes into `services`.
IMAGE_OF = {
    **dict.fromkeys([*NAMES["dependencies"], *NAMES["extras"]["orchestrator"]], "orchestrator"),
    **dict.fromkeys(["pydantic", "tensorboard"], "trainer"),
}


def needs(name: str, extras: set[str]) -> list[Requirement]:
    listed = map(Requirement, SERVED if name == "brushwork" else requires(name) or ())
    return [r for r in listed if not r.marker or any(r.marker.evaluate({"extra": extra}) for extra in {"", *extras})]


def closure(roots: list[Requirement]) -> set[str]:
    return {name for r in roots for name in (canonicalize_name(r.name), *closure(needs(r.name, r.extras)))}


if __name__ == "__main__":
    earlier: set[str] = set()
    for image in ("orchestrator", "services", "trainer"):
        own = closure([r for r in needs("brushwork", set()) if IMAGE_OF.get(r.name, "services") == image]) - earlier
        earlier |= own
        lines = [f"{name}=={version(name).partition('+')[0]}\n" for name in sorted(own)]
        Path(__file__).with_name(f"{image}.txt").write_text("# Written by `make pins`.\n" + "".join(lines))
