"""`upscale` and `denoise` as users run them: against the published results, SciPy and OpenCV."""

import gzip
import json

import cv2
import numpy as np
import pytest
from scipy.signal import correlate

LUMA = np.array([0.114, 0.587, 0.299])  # in OpenCV's order


def random_model(*planes):
    random = np.random.default_rng(1)
    layers = [
        {
            "nInputPlane": inputs,
            "nOutputPlane": outputs,
            "kW": 3,
            "kH": 3,
            "bias": random.normal(0, 0.05, outputs).tolist(),
            "weight": random.normal(0, 0.2 / inputs**0.5, (outputs, inputs, 3, 3)).tolist(),
        }
        for inputs, outputs in zip(planes, planes[1:], strict=False)
    ]
    layers[-1]["bias"] = [0.5] * planes[-1]
    return layers


def by_scipy(model, planes):
    margin = len(model)
    planes = np.pad(planes, [(0, 0), (margin, margin), (margin, margin)], "edge")
    for layer in model:
        pairs = zip(layer["weight"], layer["bias"], strict=True)
        sums = np.array([correlate(planes, weight, "valid")[0] + bias for weight, bias in pairs])
        planes = np.where(sums > 0, sums, 0.1 * sums)
    return sums


def read(path):
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    return image / np.iinfo(image.dtype).max


def write_picture(folder, *shape):
    picture = np.random.default_rng(2).integers(20_000, 45_000, shape, np.uint16)
    cv2.imwrite(str(folder / "in.png"), picture)
    return picture / 65535


@pytest.mark.parametrize(
    ("source", "name", "model", "result"),
    [
        ("grey", "upscale", "anime_style_art/scale2.0x", "grey.scale"),
        ("grey", "denoise", "anime_style_art/noise1", "grey.noise1"),
        ("colour", "upscale", "photo/scale2.0x", "colour.scale"),
    ],
)
def test_the_published_models_give_the_published_results(
    springtide, backend, data, source, name, model, result
):
    golden = data / "waifu2x/golden"
    expected = read(golden / f"{result}.png")
    picture = golden / f"{source}.png"
    if backend == "reference":
        # It is slow, so it gets a corner, whose result is whole up to 7 pixels from the cuts.
        picture = springtide.folder / "corner.png"
        cv2.imwrite(str(picture), cv2.imread(str(golden / f"{source}.png"), -1)[:20, :20])
        expected = expected[:13, :13] if name == "denoise" else expected[:33, :33]
    request = f"{name}:model={data}/waifu2x/{model}_model.json.gz"
    springtide("post", picture, "-o", "out.png", request, "--depth", 16, "--backend", backend)
    made = read(springtide.folder / "out.png")
    if backend == "reference":
        made = made[:-7, :-7]
    assert made.shape == expected.shape
    # Short of half precision, the two may differ by no more than a 16-bit rounding.
    assert np.abs(made - expected).max() <= (0.6 / 255 if backend == "cuda" else 1.01 / 65535)


def test_a_luma_model_leaves_chroma_and_alpha_to_opencvs_bicubic(springtide, backend, tmp_path):
    model = random_model(1, 6, 5, 1)
    (tmp_path / "m.json").write_text(json.dumps(model))
    picture = write_picture(tmp_path, 7, 9, 4)
    request = "upscale:model=m.json,precision=single"
    springtide("post", "in.png", "-o", "out.png", request, "--backend", backend)

    expected = cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    luma = by_scipy(model, [(picture[..., :3] @ LUMA).repeat(2, 0).repeat(2, 1)])[0]
    expected[..., :3] += (luma - expected[..., :3] @ LUMA)[..., None]
    assert np.abs(read(tmp_path / "out.png") - expected.clip(0, 1)).max() <= 1 / 65535


def test_the_converters_options_are_accepted_and_change_nothing(springtide, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(random_model(3, 6, 5, 3)))
    write_picture(tmp_path, 21, 33, 3)
    command = ["post", "in.png", "denoise:model=m.json", "-o"]
    springtide(*command, "whole.png", "--backend", "cpu", "--block-size", 0)
    springtide(*command, "tiled.png", "--disable-gpu", "--block_size", 10)
    assert np.array_equal(read(tmp_path / "whole.png"), read(tmp_path / "tiled.png"))


def test_a_model_is_read_however_it_was_saved(springtide, tmp_path):
    model = random_model(1, 3, 1)
    keys = {"class_name": "nn.SpatialConvolutionMM", "dW": 1, "dH": 1.0, "padW": 0, "padH": 0}
    newer = [layer | keys | {"model_config": {"arch_name": "vgg_7"}} for layer in model]
    text = json.dumps(model, indent=2).replace("\n", "\r\n")
    expected = by_scipy(model, [write_picture(tmp_path, 1, 1)])
    for saved in [
        json.dumps(newer).encode(),
        gzip.compress(text.encode()),
        text.encode("utf-8-sig"),
    ]:
        (tmp_path / "model").write_bytes(saved)
        springtide(
            "post", "in.png", "-o", "out.png", "denoise:model=model", "--overwrite", "--disable-gpu"
        )
        assert np.abs(read(tmp_path / "out.png") - expected).max() <= 1 / 65535


def changed(**keys):
    first, second = random_model(1, 2, 1)
    second = {key: value for key, value in (second | keys).items() if value is not None}
    return json.dumps([first, second]).encode()


BAD_MODELS = {
    "layer 2: it takes 3 planes, but the layer before it gives 2": changed(nInputPlane=3),
    "layer 2: bias has a length of 2, but nOutputPlane is 1": changed(bias=[0, 0]),
    "layer 2: weight[0][0][0] has a length of 3, but kW is 5": changed(kW=5),
    'layer 2: it has no "weight"': changed(weight=None),
    'layer 2: bias[0] must be a number within ±1e30, not "a"': changed(bias=["a"]),
    "layer 2: nOutputPlane must be a whole number from 1 to 512": changed(nOutputPlane=10**12),
    "layer 2: its dW is 2": changed(dW=2),
    'is "nn.SpatialFullConvolution"': changed(class_name="nn.SpatialFullConvolution"),
    "half a pixel": changed(kW=2, weight=np.zeros((1, 2, 3, 2)).tolist()),
    "turns 1 planes into 3": json.dumps(random_model(1, 2, 3)).encode(),
    "has 65 layers": json.dumps(random_model(*[1] * 66)).encode(),
    "has 0 layers": b"[]",
    "its JSON stops before the end": changed()[:-20],
    "gzip file is truncated": gzip.compress(changed())[:-20],
    "m.json:2:9: this is not valid JSON": b'[\n{"kW": 3;}]',
    "not a waifu2x model": b"[" * 100_000,
}


@pytest.mark.parametrize("cause", BAD_MODELS)
def test_a_bad_model_is_refused_with_its_cause(springtide, tmp_path, cause):
    (tmp_path / "m.json").write_bytes(BAD_MODELS[cause])
    write_picture(tmp_path, 2, 2)
    error = springtide("post", "in.png", "-o", "out.png", "upscale:model=m.json", status=2).stderr
    assert "m.json" in error
    assert cause in error
    assert not (tmp_path / "out.png").exists()


def test_the_planes_of_a_transform_are_refused(springtide, tmp_path):
    (tmp_path / "m.json").write_bytes(changed())
    write_picture(tmp_path, 2, 2, 3)
    refusal = springtide("post", "in.png", "-o", "out.h5", "rct", "denoise:model=m.json", status=2)
    assert "needs a picture" in refusal.stderr
