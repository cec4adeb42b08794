"""Paint the README's picture and animation, docs/results.jpg and docs/timelapse.webp, from CC0 photos of GB82.

BRUSHWORK_DATA=DIR python tools/readme_picture.py
"""

import os
from pathlib import Path

import brushwork
from brushwork.imaging.sheet import captioned, sheet
from PIL import Image

DOCS, SIDE = Path(__file__).parents[1] / "docs", 360
PROMPTS = {
    "girl": ("watercolor", "pencil sketch", "like van Gogh", "Klimt"),
    "dog": ("oil painting", "like Monet", "like Rembrandt", "stained glass"),
    "city": ("a swirling starry night sky", "ink drawing", "Japanese woodblock print", "cubism"),
}


def cell(picture, caption):
    return captioned(picture.resize((SIDE, SIDE), Image.Resampling.LANCZOS), caption)


if __name__ == "__main__":
    rows, photos = [], Path(os.environ["BRUSHWORK_DATA"], "photos/cc0-gb82")
    with brushwork.Studio() as studio:
        for name, prompts in PROMPTS.items():
            photo = photos / f"{name}.jpg"
            painted = [cell(studio.paint(photo, text=text, size=2 * SIDE).image, f'"{text}"') for text in prompts]
            rows.append([cell(Image.open(photo), "the photo"), *painted])
        studio.paint_clip(
            photos / "dog.jpg", DOCS / "timelapse.webp", medium="oil", timelapse=True, size=320, quality=70
        )
    sheet(rows).save(DOCS / "results.jpg", quality=84, optimize=True)
