"""Pictures that the tests make themselves, and real server processes."""

import io
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image, ImageDraw

STARRY = "vincent-van-gogh_the-starry-night-1889"
WAVE = "katsushika-hokusai_the-great-wave-off-kanagawa"
BRUSHWORK = [sys.executable, "-m", "brushwork"]


def scene(size=(160, 120), seed=0):
    """A sky, shapes and a little grain: enough like a photo to be painted."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(30, 230, (2, 2, 3), dtype=np.uint8)).resize(size, Image.Resampling.BILINEAR)
    draw = ImageDraw.Draw(image)
    for shape in (draw.ellipse, draw.rectangle) * 6:
        corner = random.random(2) * size
        shape([*corner, *(corner + random.random(2) * size / 3)], fill=tuple(random.integers(0, 256, 3).tolist()))
    return Image.fromarray((np.asarray(image) + random.normal(0, 2, (*size[::-1], 1))).clip(0, 255).astype(np.uint8))


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def pixels(image):
    return np.asarray(image.convert("RGB"), np.float64)


def psnr(first, second):
    return 10 * np.log10(255**2 / max(np.mean((pixels(first) - pixels(second)) ** 2), 1e-9))


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is required in CI")
    pytest.skip(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


@contextmanager
def running(command, port, **options):
    process = subprocess.Popen([str(part) for part in command], **options)

    def listening():
        assert process.poll() is None, f"{command} exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(listening, 300)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()


def redis_server(port):
    return running([program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""], port)


def metric(port, prefix):
    """The sum of the samples whose line starts with `prefix`."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/metrics") as page:
        return sum(float(line.split()[-1]) for line in page.read().decode().splitlines() if line.startswith(prefix))
