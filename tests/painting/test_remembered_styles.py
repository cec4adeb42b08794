"""A style is resolved once for many photos, and never taken for another."""

from collections import Counter

import brushwork
import numpy as np
from brushwork.api.messages import StyleSource, StylizeRequest
from brushwork.imaging.decode import Picture
from brushwork.models.layers import Layer
from brushwork.models.measure import Measurer
from brushwork.models.subject import SubjectFinder
from brushwork.runtime import call_context
from brushwork.stylization.service import Stylizer
from PIL import Image
from skimage import data
from support import saved, scene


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


async def test_nothing_remembered_for_one_caller_speeds_up_another(model, monkeypatch):
    """Or its timings would tell what the other had painted."""
    done = Counter()

    def count(owner, name):
        work = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **how: done.update([name]) or work(*given, **how))

    for each in ((Measurer, "signature"), (SubjectFinder, "find"), (Layer, "gains")):
        count(*each)
    request = StylizeRequest(saved(scene((96, 64)), "PNG"), (StyleSource(image=saved(scene((160, 160), 1), "PNG")),))
    stylizer, counts = Stylizer(model), []
    for caller in ("first", "second", "first"):
        call_context.tenant.set(caller)
        done.clear()
        await stylizer.stylize(request)
        counts.append(done.copy())
    await stylizer.close()
    assert counts[0] == counts[1]
    assert (counts[1]["signature"], counts[1]["find"], counts[2]["signature"], counts[2]["find"]) == (1, 1, 0, 0)
