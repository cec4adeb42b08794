import brushwork
import numpy as np
import pytest
import torch
import transformers
from brushwork.models.siglip import Siglip
from brushwork.retrieval.encoder import DEFAULT
from support import scene


def test_our_towers_agree_with_transformers():
    ours, theirs = Siglip(DEFAULT), transformers.AutoModel.from_pretrained(DEFAULT)
    texts = ["a swirling starry night sky", "cézanne, 星月夜 🎨"]
    tokens = transformers.AutoTokenizer.from_pretrained(DEFAULT)(
        texts, padding="max_length", max_length=64, return_tensors="pt"
    )
    picture = scene((224, 224))
    with torch.no_grad():
        expected = theirs(
            input_ids=tokens.input_ids, pixel_values=torch.tensor(np.array(picture)).permute(2, 0, 1)[None] / 127.5 - 1
        )
    assert (ours.encode_text(texts) * expected.text_embeds.numpy()).sum(1).min() > 0.998
    assert (ours.encode_images([picture]) * expected.image_embeds.numpy()).sum() > 0.998


def test_a_folder_that_is_not_an_encoder_is_refused(tmp_path):
    with pytest.raises(brushwork.Incompatible, match=r"config\.json"):
        Siglip(str(tmp_path))
