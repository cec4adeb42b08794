"""Write each image's requirements at the versions that are installed here: `make pins`."""

from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# Each list adds to the one before it. What no list names is the orchestrator's.
LATER = {
    "services": "charset-normalizer faiss-cpu huggingface-hub safetensors sentencepiece torch tritonclient",
    "trainer": "pydantic tensorboard",
}


def needs(name: str, extras: set[str]) -> list[Requirement]:
    listed = map(Requirement, requires(name) or ())
    return [r for r in listed if not r.marker or any(r.marker.evaluate({"extra": extra}) for extra in {"", *extras})]


def closure(roots: list[Requirement]) -> set[str]:
    return {name for r in roots for name in (canonicalize_name(r.name), *closure(needs(r.name, r.extras)))}


if __name__ == "__main__":
    image_of = {name: image for image, names in LATER.items() for name in names.split()}
    earlier: set[str] = set()
    for image in ("orchestrator", "services", "trainer"):
        own = closure([r for r in needs("brushwork", set()) if image_of.get(r.name, "orchestrator") == image]) - earlier
        earlier |= own
        lines = [f"{name}=={version(name).partition('+')[0]}\n" for name in sorted(own)]
        Path(__file__).with_name(f"{image}.txt").write_text("# Written by `make pins`.\n" + "".join(lines))
