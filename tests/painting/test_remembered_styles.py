"""A style is resolved once for many photos, and never taken for another."""

import brushwork
import numpy as np
from brushwork.imaging.decode import Picture
from brushwork.models.measure import Measurer
from PIL import Image
from skimage import data
from support import scene


def test_a_style_image_is_measured_once_for_each_way_of_using_it(monkeypatch):
    measured, signature = [], Measurer.signature
    monkeypatch.setattr(Measurer, "signature", lambda *given, **how: measured.append(1) or signature(*given, **how))
    first, second = scene((160, 160), 1), scene((160, 160), 2)
    with brushwork.Studio(cache_bytes=0) as studio:
        asked = {"style": first}, {"style": second}, {"style": first, "medium": "oil"}, {"style": first}
        pictures = [studio.paint(scene((96, 64)), **each).data for each in asked]
    assert len(measured) == len(set(pictures)) == 3
    assert pictures[0] == pictures[3]


def test_a_quick_signature_is_far_nearer_its_own_picture_than_another(model):
    cat, coffee = (Picture(Image.fromarray(each)) for each in (data.chelsea(), data.coffee()))
    quick = model.measurer.signature(cat, quick=True).descriptor()
    own, other = (np.linalg.norm(model.measurer.signature(each).descriptor() - quick) for each in (cat, coffee))
    assert 0 < own < other / 4
