import struct
import zlib

import numpy as np
import pytest
from brushwork import InvalidInput, TooLarge
from brushwork.imaging.decode import decode
from brushwork.limits import LIMITS
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms
from support import pixels, psnr, saved, scene

T = Image.Transpose
# What a camera does to an upright picture before it writes each orientation tag.
STORED_AS = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_any_orientation_comes_out_upright(format, orientation):
    upright, exif = scene((96, 64)), Image.Exif()
    exif[0x0112] = orientation
    data = saved(upright.transpose(STORED_AS[orientation]), format, exif=exif.tobytes())
    assert psnr(decode(data).rgb, upright) > 22


@pytest.mark.parametrize(
    ("mode", "format"), [("L", "JPEG"), ("P", "GIF"), ("1", "PNG"), ("CMYK", "TIFF"), ("CMYK", "JPEG"), ("RGB", "BMP")]
)
def test_modes_look_as_in_a_viewer(mode, format):
    image = scene().convert(mode)
    assert psnr(decode(saved(image, format)).rgb, image) > 28


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled(format):
    ramp = Image.fromarray(np.array([[0, 257 * 50, 257 * 200, 65535]], np.uint16))
    assert pixels(decode(saved(ramp, format)).rgb)[0, :, 0].tolist() == [0, 50, 200, 255]


def test_colours_go_through_the_profile():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"gXYZ", b"rXYZ").replace(b"----", b"gXYZ")
    red = Image.new("RGB", (4, 4), (200, 10, 10))
    assert decode(saved(red, icc_profile=srgb)).rgb.getpixel((0, 0)) == (200, 10, 10)
    assert decode(saved(red, icc_profile=swapped)).rgb.getpixel((0, 0)) == pytest.approx((10, 200, 10), abs=2)


def test_a_broken_profile_is_ignored_and_reported():
    picture = decode(saved(scene(), icc_profile=b"nonsense"))
    assert psnr(picture.rgb, scene()) > 90
    assert "profile" in picture.notes[0]


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF"])
def test_an_animation_gives_its_first_frame_and_says_so(format):
    picture = decode(saved(scene(seed=1), format, save_all=True, append_images=[scene(seed=2)]))
    assert psnr(picture.rgb, scene(seed=1)) > 25
    assert "first" in picture.notes[0]


def test_a_phones_mpo_is_not_called_an_animation():
    assert decode(saved(scene(), "MPO", save_all=True, append_images=[scene(seed=2)])).notes == ()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"just some text", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        (saved(scene(), "JPEG")[:1500], "truncated"),
        (saved(scene())[:1500], "truncated"),
    ],
    ids=["empty", "text", "postscript", "jpeg", "png"],
)
def test_bad_files_name_their_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        decode(data)


@pytest.mark.parametrize(
    ("size", "limit"), [((12_000, 11_000), "128,000,000"), ((60_000, 60_000), "128,000,000"), ((70_000, 1), "65,500")]
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_refused_from_the_header(size, limit):
    data = saved(Image.new("RGB", (1, 1)))
    chunk = b"IHDR" + struct.pack(">II", *size) + data[24:29]
    with pytest.raises(TooLarge, match=limit):
        decode(data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:])


def test_too_many_bytes_are_refused():
    with pytest.raises(TooLarge, match="67,108,864"):
        decode(bytes(LIMITS.max_image_bytes + 1))


FILES = [saved(scene((24, 16)), format) for format in ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF")]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("whole", FILES, ids=range(len(FILES)))
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=3), st.floats(0.2, 2))
def test_a_damaged_file_decodes_or_is_refused(whole, changes, share):
    data = bytearray(whole)
    for place, value in changes:
        data[place % len(data)] = value
    try:
        assert decode(bytes(data[: int(len(data) * share)])).rgb.mode == "RGB"
    except InvalidInput as error:
        assert "photo" in str(error)


def test_real_files_of_every_kind(data):
    paths = [path for path in (data / "formats").rglob("*") if path.is_file()]
    pictures = {path.name: decode(path.read_bytes()) for path in paths}
    assert len(pictures) > 30
    assert pictures["transparent.webp"].alpha is not None
    for name in ("icc-adobe-rgb.jpg", "icc-p3-color-bars.jpg", "cmyk-fogra27-progressive.jpg"):
        assert psnr(pictures[name].rgb, Image.open(data / "formats" / name)) < 45, "the profile was not applied"
    turned = [pictures[path.name].rgb for path in paths if path.parent.name == "exif-orientation"]
    assert min(psnr(turned[0], other) for other in turned) > 20
