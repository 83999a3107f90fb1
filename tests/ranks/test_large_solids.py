"""Ranks divide the springs, elements and contact of large solids, and give what one rank gives."""

import numpy as np
import pytest
from launching import assert_close, saved_state
from machine_scenes import FLAT, ball, box, probe, scene
from run_files import contents, differences

pytestmark = [pytest.mark.simulates, pytest.mark.slow]

FLOOR = {"name": "floor", "box": box([-1, -1, -0.1], [1, 1, 0]), "friction": 0.5}
CUBE = {"name": "it", "box": box([0, 0, 0], [0.28, 0.28, 0.28]), "velocity": [0.2, 0, -0.5]}
WEB = {
    "name": "it",
    "hubs": {"points": 21000, "links": 2, "box": box([0, 0, 0], [1, 1, 1])},
    "mass": 0.1,
    "stiffness": 100,
    "breaking_strain": 0.02,
    "velocity": [0, 0, -4],
    "pinned": [0, 1, 2],
}
PROBES = {"centre": probe("position", "it"), "point": probe("position", "it", at=[0.1, 0, 0.1])}
ON_FLOOR = {"wall": [FLOOR], "probes": PROBES | {"floor": probe("force", "floor")}}
LOSES = {"domain": box([0, 0, 0], [1, 1, 1])}

SCENES = {
    "lattice": scene(0.01, 0.01, body=[CUBE | {"model": "springs"}], **ON_FLOOR),
    "elastic": scene(0.01, 0.01, body=[CUBE | {"model": "elastic"}], **ON_FLOOR),
    "tetrahedra": scene(
        0.002,
        0.01,
        body=[
            {
                "name": "it",
                "model": "elastic",
                "mesh": {"file": "block.msh"},
                "velocity": [0.2, 0, -0.5],
            }
        ],
        **ON_FLOOR,
    ),
    "cloth": scene(
        0.002,
        0.005,
        body=[
            {
                "name": "it",
                "model": "cloth",
                "box": box([0, 0, 0.1], [0.75, 0, 0.85]),
                "velocity": [0, 1, 0],
                "pin": {"box": box([0, 0, 0.1], [0, 0, 0.85])},
            }
        ],
        probes=PROBES | {"pole": probe("reaction", "it", pin=0)},
    ),
    # A ball presses one sheet on another, and that on the floor.
    "sheets": scene(
        0.01,
        0.005,
        body=[
            {
                "name": "it",
                "model": "cloth",
                "box": box([0, 0, 0.0006], [0.7, 0.7, 0.0006]),
                "velocity": [0, 0, -4],
            },
            {
                "name": "upper",
                "model": "cloth",
                "box": box([0.101, 0.102, 0.0024], [0.301, 0.302, 0.0024]),
                "velocity": [0.5, 0, -8],
            },
            ball("ball", [0.2, 0.2, 0.033], 0.03, velocity=[0, 0, -12]),
        ],
        wall=[FLOOR],
        probes={"floor": probe("force", "floor"), "ball": probe("position", "ball")},
    ),
    "network": scene(0.05, 0.01, LOSES, network=[WEB], probes={"centre": PROBES["centre"]}),
    "law": scene(0.05, 0.01, network=[WEB | {"tension": "stiffness * stretch * (1 + strain)"}]),
    # It strikes the floor within the fluid's first step, so contact shortens the substeps.
    "landing in water": scene(
        0.01,
        0.002,
        FLAT,
        fluid=[{"name": "water", "box": box([0.32, 0, 0], [0.6, 0, 0.2])}],
        body=[
            {
                "name": "it",
                "model": "elastic",
                "youngs_modulus": 1e7,
                "box": box([0.01, 0, 0.0001], [0.31, 0, 0.3001]),
                "velocity": [0, 0, -1],
            }
        ],
        wall=[{"name": "tank", "box": box([0, 0, 0], [0.6, 0, 0.4]), "container": True}],
        probes={"floor": probe("force", "tank")},
    ),
    "in water": scene(
        0.001,
        0.002,
        FLAT,
        fluid=[{"name": "water", "box": box([0.3, 0, 0], [0.4, 0, 0.1])}],
        body=[
            {
                "name": "it",
                "model": "elastic",
                "youngs_modulus": 1e8,
                "box": box([0, 0, 0], [0.3, 0, 0.3]),
            }
        ],
        wall=[{"name": "tank", "box": box([0, 0, 0], [0.4, 0, 0.4]), "container": True}],
        probes=PROBES | {"load": probe("force", "it")},
    ),
}


def write(folder, name):
    (folder / "scene.toml").write_text(SCENES[name])
    if name == "tetrahedra":
        files = pytest.importorskip("tetrahedra_files")
        files.save_gmsh(folder / "block.msh", *files.block([0.28] * 3, [27] * 3), binary=True)


@pytest.mark.parametrize("name", SCENES)
def test_it_agrees_with_one_rank(mpirun, on_device, name):
    write(mpirun.folder, name)
    words = ["run", "scene.toml", *on_device, "--precision", "double", "--steps", 20]
    words += ["--set", "output.interval=1", "--set", "output.probe_interval=0.0005"]
    if name in ("network", "law"):
        words[-1] = "output.probe_interval=0.01"
    alone = mpirun.json(1, *words, "-o", "1.h5")
    shared = mpirun.json(3, *words, "-o", "3.h5")
    assert shared["sharing"]["exchanges"]["solids"]["messages"] >= shared["steps"]
    assert shared["lost"] == alone["lost"]
    assert (alone["lost"] > 0) == (name == "network")
    found, whole = contents(mpirun.folder / "3.h5"), contents(mpirun.folder / "1.h5")
    assert_close(found, whole, [key for key in whole if key.startswith("probes/")], 1e-7)
    state, expected = saved_state(mpirun.folder / "3.h5"), saved_state(mpirun.folder / "1.h5")
    assert_close(state, expected, ["solids/force", "solids/velocity", "solids/position"], 1e-7)
    if name == "landing in water":
        assert shared["sharing"]["exchanges"]["step"]["messages"] > 4 * shared["steps"]
    if name == "sheets":
        assert len(set(expected["touches/shape"])) == 2
        assert (expected["touches/soft"].reshape(-1, 4)[:, 3] > 0).sum() > 1000
        assert_close(state, expected, [key for key in expected if key.startswith("touches/")], 1e-6)
    if name in ("network", "law"):
        assert len(whole["broken_springs"]) > 0
        assert np.array_equal(found["broken_springs"], whole["broken_springs"])


@pytest.mark.parametrize("name", ["network", "in water", "sheets"])
def test_it_resumes_to_the_same_bits(mpirun, name):
    write(mpirun.folder, name)
    words = ["run", "scene.toml", "--backend", "cpu", "--deterministic"]
    mpirun(3, *words, "--steps", 21, "-o", "whole.h5")
    for steps in (13, 21):
        mpirun(3, *words, "--steps", steps, "-o", "parts.h5", "--resume")
    whole = contents(mpirun.folder / "whole.h5")
    assert differences(contents(mpirun.folder / "parts.h5"), whole) == []
