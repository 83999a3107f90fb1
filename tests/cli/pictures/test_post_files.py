"""The files that springtide post reads, writes and refuses."""

import struct
import zlib

import h5py
import numpy as np
import pytest
from PIL import Image, ImageOps
from test_post import load, noise, save

CPU = ("--backend", "cpu")


def smooth(width=48, height=32):
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    return np.dstack([5 * x, 7 * y, 255 - 2 * x - 3 * y]).astype(np.uint8)


def png_of(width, height, rows, interlaced=0):
    def chunk(kind, data):
        check = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + check

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


@pytest.mark.parametrize(
    ("mode", "options", "becomes"),
    [
        ("1", {}, "L"),
        ("LA", {}, "LA"),
        ("P", {}, "RGB"),
        ("P", {"transparency": 10}, "RGBA"),
        ("RGB", {"transparency": (0, 0, 255)}, "RGBA"),
    ],
)
def test_each_kind_of_png_is_read(springtide, tmp_path, mode, options, becomes):
    Image.fromarray(smooth()).convert(mode).save(tmp_path / "é in.PNG", "png", **options)
    springtide("post", "é in.PNG", "-o", "out.png", *CPU)
    expected = Image.open(tmp_path / "é in.PNG").convert(becomes)
    assert np.array_equal(Image.open(tmp_path / "out.png"), expected)


def test_an_interlaced_png_is_read_whatever_its_name(springtide, tmp_path):
    (tmp_path / "in.jpg").write_bytes(png_of(2, 2, bytes([0, 10, 0, 20, 0, 30, 40]), 1))
    springtide("post", "in.jpg", "-o", "out.png", *CPU)
    assert load(tmp_path / "out.png").tolist() == [[10, 20], [30, 40]]


def test_depth_follows_the_input_unless_it_is_given(springtide, tmp_path):
    image = noise((5, 7, 4), np.uint16)
    save(tmp_path / "in.png", image)
    springtide("post", "in.png", "-o", "same.png", *CPU)
    springtide("post", "in.png", "-o", "8.png", "--depth", 8, *CPU)
    springtide("post", "8.png", "-o", "16.png", "--depth", 16, *CPU)
    assert np.array_equal(load(tmp_path / "same.png"), image)
    assert np.array_equal(load(tmp_path / "8.png"), np.round(image / 257))
    assert np.array_equal(load(tmp_path / "16.png"), 257 * np.round(image / 257))


@pytest.mark.parametrize(
    ("mode", "orientation"), [("L", 1), ("CMYK", 1), *(("RGB", k) for k in range(1, 9))]
)
def test_a_jpeg_is_read_upright(springtide, tmp_path, mode, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    picture = Image.fromarray(smooth()).convert(mode)
    picture.save(tmp_path / "in.jpeg", exif=exif, progressive=orientation % 2 == 0)
    springtide("post", "in.jpeg", "-o", "out.png", *CPU)
    expected = ImageOps.exif_transpose(Image.open(tmp_path / "in.jpeg"))
    expected = np.array(expected.convert("L" if mode == "L" else "RGB"), int)
    assert np.abs(load(tmp_path / "out.png") - expected).max() <= 1


def test_a_jpeg_is_written_without_alpha(springtide, tmp_path):
    save(tmp_path / "in.png", np.dstack([smooth(), noise((32, 48))]))
    springtide("post", "in.png", "-o", "out.jpg", *CPU)
    assert np.abs(load(tmp_path / "out.jpg").astype(int) - smooth()).mean() < 1


@pytest.mark.parametrize(
    "text",
    [
        b"0 0 0.25\n1.5 0 -1\n0 0 0\n",
        b"\xef\xbb\xbf# sharpen\r\n0;0;0,25\r\n1,5;0;-1\r\n\r\n0;0;0\r\n",
        b"0, 0, 1/4\n3/2, 0, -1\n0, 0, 0",
        "0\t0\t0,25\n1,5\t0\t\N{MINUS SIGN}1\n0\t0\t0\n".encode("utf-8-sig"),
        b"[[ 0.    0.    0.25]\n [ 1.5   0.   -1.  ]\n [ 0.    0.    0.  ]]\n",
    ],
)
def test_kernels_as_people_save_them(springtide, tmp_path, text):
    (tmp_path / "a, b.txt").write_bytes(text)
    save(tmp_path / "in.h5", np.pad([[1.0]], 1))
    springtide("post", "in.h5", "-o", "out.h5", "convolve:kernel=a, b.txt", *CPU)
    assert load(tmp_path / "out.h5").tolist() == [[0, 0, 0.25], [1.5, 0, -1], [0, 0, 0]]


def refusal(springtide, *words):
    before = sorted(springtide.folder.rglob("*"))
    message = springtide("post", *words, *CPU, status=2, timeout=20).stderr
    assert sorted(springtide.folder.rglob("*")) == before
    return message


@pytest.mark.parametrize("name", ["in.png", "in.jpg", "in.h5"])
def test_a_truncated_image_is_refused(springtide, tmp_path, name):
    save(tmp_path / name, noise((40, 40, 3)))
    whole = (tmp_path / name).read_bytes()
    for size in 20, len(whole) // 2, len(whole) - 3:
        (tmp_path / name).write_bytes(whole[:size])
        message = refusal(springtide, name, "-o", "out.png", "grey")
        assert f"{name}: " in message
        assert "truncated" in message


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("wide.png -o o.png", "65,535 pixels a side"),
        ("huge.png -o o.png", "268,435,456"),
        ("huge.h5 -o o.png", "268,435,456"),
        ("stub.png -o o.png", "truncated"),
        ("damaged.png -o o.png", "damaged"),
        ("even.txt -o o.png", "not a PNG, JPEG or HDF5 file"),
        ("absent.png -o o.png", "No such file"),
        ("other.h5 -o o.png", "no dataset named /image"),
        ("cube.h5 -o o.png", "shape [5, 5, 5]"),
        ("long.h5 -o o.h5", "do not fit 32 bits"),
        ("in.png -o o.tiff", "must end in .png"),
        ("in.png -o in.png --overwrite", "would replace the input"),
        ("in.png -o stub.png", "--overwrite"),
        ("in.png -o o.jpg --depth 16", "JPEG has 8 bits"),
        ("in.png -o o.png gausian", 'Did you mean "gaussian"?'),
        ("in.png -o o.png gaussian:sgima=2", 'Did you mean "sigma"?'),
        ("in.png -o o.png gaussian:sigma=nan", "a number from 0 to 256"),
        ("in.png -o o.png gaussian:2", "key=value"),
        ("in.png -o o.png convolve", "convolve:kernel=FILE"),
        ("in.png -o o.png convolve:kernel=even.txt", "must be odd"),
        ("in.png -o o.png convolve:kernel=ragged.txt", "ragged.txt:2: this row has 2"),
        ("in.png -o o.png rct", "Name an .h5 file"),
        ("in.png -o o.h5 grey rct", "needs an RGB image"),
        ("in.png -o o.png colormap", "Put grey before it"),
        ("in.png -o o.png rct-inverse", "signed planes"),
        ("in.png -o o.png rct ict-inverse", "use rct-inverse"),
        ("in.png -o o.h5 ict wavelet", "Use filter=9/7"),
        ("in.png -o o.png wavelet wavelet-inverse:levels=2", "filter=5/3,levels=3"),
    ],
)
def test_bad_input_is_refused_with_its_cause(springtide, tmp_path, words, cause):
    save(tmp_path / "in.png", smooth())
    for name, content in {
        "wide.png": png_of(65536, 1, b""),
        "huge.png": png_of(20000, 20000, b""),
        "stub.png": png_of(16000, 16000, b""),
        "damaged.png": png_of(1, 1, b"\0\0").replace(b"IDAT\x78", b"IDAT\x79"),
        "even.txt": b"1 2\n3 4\n",
        "ragged.txt": b"1 2 3\n4 5\n6 7 8\n",
    }.items():
        (tmp_path / name).write_bytes(content)
    save(tmp_path / "cube.h5", np.zeros((5, 5, 5)))
    save(tmp_path / "long.h5", np.full((2, 2), 2**40))
    with h5py.File(tmp_path / "huge.h5", "w") as huge, h5py.File(tmp_path / "other.h5", "w"):
        huge.create_dataset("image", (20000, 20000), "f4", chunks=True)
    assert cause in refusal(springtide, *words.split())


def test_a_bad_frame_leaves_nothing_and_replaces_nothing(springtide, tmp_path):
    (tmp_path / "in").mkdir()
    assert "no .png" in refusal(springtide, "in", "-o", "out")
    for k in range(6):
        save(tmp_path / f"in/{k}.png", noise((9, 9, 3)))
    springtide("post", "in", "-o", "old", "--format", "jpg", *CPU)
    old = (tmp_path / "old/0.jpg").read_bytes()
    assert "--overwrite" in refusal(springtide, "in", "-o", "old", "--format", "jpg")
    assert "replace the inputs" in refusal(springtide, "in", "-o", "in/", "--overwrite")

    (tmp_path / "in/5.png").write_bytes((tmp_path / "in/5.png").read_bytes()[:-40])
    assert "5.png: " in refusal(springtide, "in", "-o", "out", "grey")
    refusal(springtide, "in", "-o", "old", "grey", "--format", "jpg", "--overwrite")
    assert (tmp_path / "old/0.jpg").read_bytes() == old
