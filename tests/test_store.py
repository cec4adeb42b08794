import json
import shutil

import brushwork
import numpy as np
import pytest
from brushwork.imaging.decode import Picture
from brushwork.signature import Signature
from brushwork.store import ASSETS, SHIPPED_MODEL, FolderFormat
from hypothesis import given
from hypothesis import strategies as st
from support import STARRY, scene

THINGS = FolderFormat("thing", 1, "make thing")


def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path):
    def full_disk(path):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    THINGS.write(tmp_path, {}, {"a.bin": b"old", "b.bin": b"old too"})
    with pytest.raises(OSError, match="No space"):
        THINGS.write(tmp_path, {}, {"a.bin": b"new", "b.bin": full_disk})
    assert THINGS.read(tmp_path).path("a.bin").read_bytes() == b"old"


def test_a_rewrite_removes_only_its_own_old_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for content in (b"first", b"second"):
        THINGS.write(tmp_path, {}, {"a.bin": content})
    assert {path.name for path in tmp_path.iterdir()} == {
        "notes.txt",
        "thing.json",
        THINGS.read(tmp_path).path("a.bin").name,
    }


def test_unusable_folders_say_what_to_do(tmp_path):
    with pytest.raises(brushwork.Incompatible, match="brushwork index build"):
        brushwork.Studio(gallery=tmp_path)
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    next(folder.glob("generator-*")).write_bytes(b"cut short")
    with pytest.raises(brushwork.Incompatible, match=r"damaged.*brushwork train"):
        brushwork.Studio(model=folder)
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(brushwork.Incompatible, match="format 99"):
        brushwork.Studio(model=folder)


def test_what_ships_is_under_25_mb():
    assert sum(path.stat().st_size for path in ASSETS.rglob("*") if path.is_file()) < 25_000_000


def test_a_signature_is_small_and_survives_packing(model):
    signature = model.measurer.signature(Picture(scene((400, 300))))
    packed = signature.to_bytes()
    assert len(packed) < 8000
    for before, after in zip(signature.grams, Signature.from_bytes(packed).grams, strict=True):
        assert np.linalg.norm(before - after) < 0.05 * np.linalg.norm(before)


@given(place=st.integers(0, 400), junk=st.binary(max_size=8), cut=st.integers(0, 12_000))
def test_a_damaged_signature_is_refused_or_finite(studio, place, junk, cut):
    whole = studio.get_painting(STARRY).painting.signature
    try:
        assert np.isfinite(
            Signature.from_bytes((whole[:place] + junk + whole[place + len(junk) :])[:cut]).descriptor()
        ).all()
    except brushwork.InvalidInput as error:
        assert "damaged" in str(error)
