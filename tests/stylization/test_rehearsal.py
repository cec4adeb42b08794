import asyncio

import pytest
import torch
from brushwork.imaging import palette
from brushwork.models import perceptual
from brushwork.models.measure import to_tensor
from brushwork.models.painter import recolour
from brushwork.signature import Signature
from brushwork.stylization.brush import Brush
from brushwork.stylization.canvas import Canvas
from brushwork.stylization.engine import LocalEngine
from brushwork.stylization.rehearsal import suited_code
from support import STARRY, WAVE, scene


@pytest.mark.parametrize("painting", [STARRY, WAVE])
def test_the_correction_brings_a_picture_closer_to_its_painting(studio, model, painting):
    signature, photo = Signature.from_bytes(studio.get_painting(painting).painting.signature), scene((384, 384))
    canvas = recolour(to_tensor(photo), torch.from_numpy(model.colour_map(palette.sample(photo), signature))[None])

    def distance(code):
        grams, _ = model.measurer.encoder.describe(model.generator(canvas, code[None], torch.tensor([[50, 90]])))
        return sum(map(perceptual.gram_distance, grams, map(torch.from_numpy, signature.grams[:4])))

    first, final, _ = model.rehearse(model.signature_code(signature), signature, canvas)
    assert distance(final) < 0.95 * distance(first)


def test_serving_finds_the_code_that_training_does(model):
    photo, signature = scene((400, 304)), model.artists[0].signature
    plain, colour_map = model.artist_code(0), model.colour_map(palette.sample(photo), signature)
    brush, canvas = Brush(plain.numpy(), signature, (), ()), Canvas(photo, photo.size, model.config)
    served = asyncio.run(suited_code(model, LocalEngine(model), brush, canvas, colour_map))
    first, final, _ = model.rehearse(plain, signature, recolour(to_tensor(photo), torch.from_numpy(colour_map)[None]))
    assert (torch.from_numpy(served) - final).norm() < 0.1 * (final - first).norm()
