"""The `brushwork-client` distribution. `.ci/check-install` installs it and paints with it."""

import email
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import brushwork
import pytest
from made_clips import greys, movie, read
from packaging.requirements import Requirement
from PIL import Image
from support import scene, service

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT / "client", check=True
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


def python(unpacked, *arguments):
    environment = os.environ | {"PYTHONPATH": str(unpacked)}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=unpacked, capture_output=True, text=True, timeout=60
    )


def test_it_has_the_whole_packages_source_version_and_bounds_but_no_assets(unpacked):
    def sources(package):
        return {path.relative_to(package): path.read_bytes() for path in package.rglob("*.py")}

    assert sources(unpacked / "brushwork") == sources(ROOT / "services/brushwork")
    assert not (unpacked / "brushwork/assets").exists()
    metadata = email.message_from_string(next(unpacked.glob("*.dist-info/METADATA")).read_text())
    whole = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (metadata["Version"], metadata["Requires-Python"]) == (brushwork.__version__, whole["requires-python"])
    lines = [line for group in (whole["dependencies"], *whole["optional-dependencies"].values()) for line in group]
    bounds = {each.name: each.specifier for each in map(Requirement, metadata.get_all("Requires-Dist"))}
    assert bounds.items() <= {(each.name, each.specifier) for each in map(Requirement, lines)}
    assert "grpcio" in bounds and not bounds.keys() & {"torch", "faiss-cpu"}


@pytest.mark.parametrize("command", ["artists", "train -o model", "index build . -o gallery", "export"])
def test_a_command_that_needs_the_whole_package_says_what_to_install(unpacked, command):
    done = python(unpacked, "-m", "brushwork", *command.split())
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and "`pip install .`" in done.stderr


def test_the_orchestrator_reads_words_without_assets_or_picture_libraries(unpacked):
    script = """import sys; sys.modules |= dict.fromkeys(["torch", "numba", "cv2"])
import brushwork.orchestrator.pipeline; from brushwork.catalogue.text import read_text
print(read_text("van gohg").names[0].artist)"""
    done = python(unpacked, "-c", script)
    assert done.stdout == "Vincent van Gogh\n", done.stderr


def test_it_lists_the_media_and_has_a_server_paint_in_one(unpacked, tmp_path):
    absent = ["torch", "numba", "cv2", "numpy", "av"]
    script = f"import sys; sys.modules |= dict.fromkeys({absent}); from brushwork.cli.main import run; run()"
    assert "\nwatercolour " in python(unpacked, "-c", script, "media").stdout
    scene().save(photo := tmp_path / "photo.png")
    with service("all") as server:
        flags = ["--medium", "ink", "--server", server.address, "-o", tmp_path / "out.tif"]
        done = python(unpacked, "-c", script, "paint", photo, *flags)
        (clip := tmp_path / "clip.mp4").write_bytes(movie(greys(2)))
        filmed = python(unpacked, "-c", script, "paint", clip, *flags[:-1], tmp_path / "out.mp4")
    assert done.returncode == filmed.returncode == 0, done.stderr + filmed.stderr
    assert read((tmp_path / "out.mp4").read_bytes())[0].count == 2
    assert Image.open(tmp_path / "out.tif").size == (160, 120)


def test_the_orchestrator_names_its_extra(unpacked):
    script = "import sys; sys.modules['aiohttp'] = None; from brushwork.cli.main import run; run()"
    done = python(unpacked, "-c", script, "serve", "orchestrator", "--port", "0", "--http-port", "0")
    assert done.stderr.count("\n") == 1 and "client[orchestrator]" in done.stderr


def test_studio_can_be_imported_and_says_what_to_install(unpacked):
    done = python(unpacked, "-c", "from brushwork import *\ntry: Studio()\nexcept Error as error: print(error)")
    assert "`pip install .`" in done.stdout
