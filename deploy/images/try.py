"""Runs inside a new image, and has its program do real work on loopback."""

import io
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import brushwork
from brushwork.bench import stack
from PIL import Image

target, photo = sys.argv[1], Image.effect_mandelbrot((300, 260), (-2, -1, 1, 1), 50)
assert os.getuid() != 0
if target == "orchestrator":
    assert not find_spec("torch")
    with stack.brushwork("serve", "orchestrator") as server:
        assert b"Brushwork" in build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.http}/").read()
elif target == "services":
    with stack.brushwork("serve", "stylization"), brushwork.Studio() as studio:
        assert studio.paint(photo, artist="hokusai").image.size == photo.size
        studio.paint_clip(photo, film := io.BytesIO(), medium="ink", timelapse=True, size=64)
        assert studio.paint_clip(film, io.BytesIO(), medium="ink", format="webm").frames > 1
elif target == "retrieval":
    with brushwork.Studio() as studio:
        assert "Hokusai" in studio.search(text="the great wave")[0].artist
elif target == "triton":
    with stack.brushwork("triton") as server, brushwork.Studio(triton=server.address) as studio:
        assert studio.paint(photo, artist="monet").image.size == photo.size
else:
    with tempfile.TemporaryDirectory() as folder:
        photo.save(Path(folder, "one.png"))
        flags = [
            "--photos",
            folder,
            "--paintings",
            folder,
            "--featured",
            folder,
            "--steps",
            "2",
            "-o",
            f"{folder}/model",
        ]
        subprocess.run(
            ["torchrun", "--standalone", "--local-addr=127.0.0.1", "-m", "brushwork", "train", *flags], check=True
        )
print(f"{target} works")
