"""NumPy's files and pictures, as people really save them."""

import copy
import io
import pickle
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from kernelscope import InputError
from kernelscope_engine.data import read_file, read_text

X = np.random.default_rng(0).normal(size=(2, 3, 5)).astype(np.float32)
COLOURS = np.random.default_rng(1).integers(0, 256, (5, 7, 3), np.uint8)
GREYS = COLOURS[..., 0]


def saved(save, *args, **options):
    save(file := io.BytesIO(), *args, **options)
    return file.getvalue()


def png(image, **options):
    return saved(image.save, "PNG", **options)


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for kind, content in members.items():
            archive.writestr(f"x.{kind}", content)
    return file.getvalue()


def header_alone(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


def png_that_claims(width, height):
    content = png(Image.fromarray(GREYS))
    chunk = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + content[33:]


@pytest.mark.parametrize(
    "stored", [X, np.asfortranarray(X), X.astype(">f4"), np.asfortranarray(X.astype(">f4"))]
)
def test_order_and_endianness_make_no_difference(stored):
    clean = read_file("f", saved(np.save, X))
    assert np.array_equal(clean["x"], X)
    assert read_file("f", saved(np.save, stored)) == clean
    assert read_file("f", saved(np.savez_compressed, x=stored)) == clean


def test_an_npz_keeps_its_names_and_order_and_leaves_text_out():
    own = read_file("f.npz", saved(np.savez, w=X[0], about="hello", a=X[1] > 0))
    assert list(own) == ["w", "a"]
    assert np.array_equal(own["a"], X[1] > 0)
    assert own.notes == ("Left out 'about', which is text.",)


def test_own_data_is_compared_by_all_that_it_holds():
    texts = ["1 2 3 4", "1 2 3 5", "1 2\n3 4", "1. 2 3 4", "w = 1 2 3 4"]
    assert len({read_text(text) for text in texts * 2}) == len(texts)
    own = read_text(texts[0])
    assert copy.deepcopy(own) == own
    with pytest.raises(ValueError, match="read-only"):
        own["x"][0] = 1


@pytest.mark.parametrize(
    "image",
    [
        *(Image.fromarray(GREYS).convert(mode) for mode in ("L", "LA", "P", "RGB", "RGBA")),
        Image.fromarray(GREYS.astype(np.uint16) * 257),
    ],
    ids=lambda image: image.mode,
)
def test_a_grey_picture_is_one_plane_however_it_is_stored(image):
    own = read_file("wrong name.csv", png(image))
    assert own.is_picture
    assert np.array_equal(own["x"], GREYS[None])


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_colour_picture_is_three(mode):
    image = Image.fromarray(COLOURS).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert np.array_equal(read_file("p.png", png(image))["x"], COLOURS.transpose(2, 0, 1))


def test_what_is_transparent_is_white():
    strokes = np.zeros((1, 3, 4), np.uint8)
    strokes[0, :, 3] = 0, 255, 51
    own = read_file("p.png", png(Image.fromarray(strokes)))
    assert own["x"].tolist() == [[[255, 0, 204]]]
    assert own.notes == ("Transparent parts were laid on white.",)
    palette = Image.fromarray(np.array([[3, 9]], np.uint8)).convert("P")
    assert read_file("p.png", png(palette, transparency=3))["x"].tolist() == [[[255, 9]]]


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, 1), (3, 2), (8, 3)])
def test_a_jpeg_is_read_as_a_viewer_shows_it(mode, orientation, turns):
    upright = COLOURS.repeat(8, 0).repeat(8, 1)
    image, exif = Image.fromarray(np.rot90(upright, turns)).convert(mode), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = saved(image.save, "JPEG", exif=exif, quality=100, subsampling=0)
    assert abs(read_file("p.jpg", content)["x"].astype(int) - upright.transpose(2, 0, 1)).max() <= 3


def test_a_large_picture_is_not_kept_whole():
    own = read_file("p.jpg", saved(Image.new("L", (3000, 300), 77).save, "JPEG"))
    assert own["x"].shape == (1, 102, 1024)
    assert "reduced" in own.notes[0]


BAD = {
    "empty": (b"", "is empty"),
    "objects": (saved(np.save, np.array([[1], [2, 3]], object)), "pickled"),
    "objects in npz": (saved(np.savez, a=X, b=np.array([None])), "'b' is pickled"),
    "pickle": (pickle.dumps(X), "pickled"),
    "torch": (zipped(pkl=pickle.dumps(X)), "pickled PyTorch"),
    "complex": (saved(np.save, X * 1j), "complex"),
    "words": (saved(np.save, np.array(["a"])), "holds text"),
    "records": (saved(np.save, np.zeros(2, "i4, f4")), "holds records"),
    "no values": (saved(np.save, X[:0]), r"empty \(shape \(0, 3, 5\)\)"),
    "no arrays": (saved(np.savez), "no array"),
    "two in one": (saved(np.save, X) * 2, "np.savez"),
    "huge": (header_alone((10**5, 10**5)), "10,000,000,000 values, past the limit of 1,048,576"),
    "huge in npz": (zipped(npy=header_alone((2**40,))), "past the limit of 1,048,576"),
    "many pixels": (png_that_claims(6000, 5000), "30,000,000 pixels, past the limit of 25,000,000"),
    "many bytes": (b"1" * (20 * 2**20 + 1), "bytes, past the limit of 20,971,520"),
    "workbook": (zipped(xml=b"<a/>"), "save the numbers as CSV"),
    "GIF": (saved(Image.fromarray(GREYS).save, "GIF"), "save it as .npy"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_name_and_cause(name):
    content, cause = BAD[name]
    with pytest.raises(InputError, match=f"^my file: .*{cause}"):
        read_file("my file", content)


WHOLE = {
    "npy": saved(np.save, X),
    "npz": saved(np.savez_compressed, a=X),
    "png": png(Image.fromarray(COLOURS)),
    "jpg": saved(Image.fromarray(COLOURS).save, "JPEG"),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_a_file_cut_short_is_refused(kind):
    for length in range(8, len(WHOLE[kind]) - 30, 7):
        with pytest.raises(InputError, match="cut short"):
            read_file(kind, WHOLE[kind][:length])
