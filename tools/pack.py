"""Copy a sample of the training data that fits a size, for a GPU machine that takes only small uploads.

    BRUSHWORK_DATA=DIR python tools/pack.py [MEGABYTES]

Files are copied unchanged, so the paintings that are held out stay the same. Then, on that machine,
run `tools/train-further`.
"""

import os
import random
import shutil
import sys
from pathlib import Path

PACK = Path("pack")
# For each part: its share of the size, and its folders in the data.
PARTS = {
    "featured": (0.07, ["classics/style"]),
    "photos": (0.28, ["photos/cid22", "photos/coco", "photos/unsplash-clic"]),
    "paintings": (0.65, ["wikiart", "portfolios"]),
}
IN_COPYRIGHT = "pablo-picasso_the-muse-1935.jpg"

if __name__ == "__main__":
    data, megabytes = Path(os.environ["BRUSHWORK_DATA"]), float(sys.argv[1]) if sys.argv[1:] else 30
    for part, (share, folders) in PARTS.items():
        shutil.rmtree(PACK / part, ignore_errors=True)
        paths = sorted(path for folder in folders for path in (data / folder).rglob("*.jpg"))
        random.shuffle(paths)  # each pack is another sample, so that runs add up
        room = share * megabytes * 1e6
        for path in paths:
            if path.name != IN_COPYRIGHT and path.stat().st_size <= room:
                room -= path.stat().st_size
                target = PACK / part / ("" if part == "featured" else path.parent.name) / path.name
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        print(f"{PACK / part}: {sum(1 for _ in (PACK / part).rglob('*.jpg'))} of {len(paths)} files")
