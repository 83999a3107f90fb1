"""Each rank samples a share of the fluid and the walls, and together they have what one has."""

from pathlib import Path

import numpy as np
import pytest
from launching import assert_close, saved_state
from machine_scenes import FLAT, box, probe, scene
from run_files import ON_CPU, contents

MESHES = Path(__file__).parents[2] / "scenes/meshes"
TANK = {"name": "tank", "box": box([0, 0, 0], [1, 0, 0.5]), "container": True}


def ring(**keys):
    return {"file": str(MESHES / "ring.obj"), **keys}


def water(low, high, name="water"):
    return {"name": name, "box": box(low, high)}


SCENES = {
    # The container is wider than the margins that ranks both sample.
    "meshes": scene(
        1,
        0.01,
        fluid=[{"name": "water", "mesh": ring(scale=3, rotate=[10, 0, 0])}],
        wall=[{"name": "tube", "mesh": ring(scale=3, rotate=[10, 0, 0]), "container": True}],
    ),
    "spheres": scene(
        1,
        0.01,
        fluid=[{"name": "water", "sphere": {"center": [0, 0, 0], "radius": 0.1}}],
        wall=[{"name": "bowl", "sphere": {"center": [0, 0, 0], "radius": 0.1}, "container": True}],
    ),
    # Water hangs under a lid that is above its surface, and a step stands in the tank's floor.
    "lid": scene(
        1,
        0.01,
        FLAT,
        fluid=[water([0, 0, 0], [1, 0, 0.1]), water([0.8, 0, 0.1], [1, 0, 0.3], "raised")],
        wall=[
            TANK,
            {"name": "lid", "box": box([0.7, 0, 0.3], [1, 0, 0.4])},
            {"name": "side", "box": box([0.7, 0, 0.05], [0.8, 0, 0.3])},
            {"name": "step", "box": box([0.2, 0, 0], [0.3, 0, 0.05])},
        ],
        probes={"step": probe("force", "step"), "side": probe("force", "side")},
    ),
}


def in_order(points):
    return points[np.lexsort(np.floor(points * 997 + 0.37).T)]


@pytest.mark.parametrize("name", SCENES)
def test_ranks_sample_what_one_rank_does(mpirun, name):
    (mpirun.folder / "scene.toml").write_text(SCENES[name])
    words = ["run", "scene.toml", *ON_CPU, "--precision", "double", "--steps", 1]
    alone, shared = (mpirun.json(ranks, *words, "-o", f"{ranks}.h5") for ranks in (1, 3))
    for key in ("particles", "wall_particles"):
        assert shared[key] == alone[key] > 1000
    state, expected = (saved_state(mpirun.folder / f"{ranks}.h5") for ranks in (3, 1))
    assert_close(state, expected, ["fluid/position", "fluid/mass", "fluid/force"], 1e-7)
    found, whole = (contents(mpirun.folder / f"{ranks}.h5") for ranks in (3, 1))
    assert_close(found, whole, [key for key in whole if key.startswith("probes/")], 1e-7)
    assert np.array_equal(*(in_order(run["objects/walls/points"]) for run in (found, whole)))


def test_only_fluid_with_no_wall_under_it_on_any_rank_is_called_loose(mpirun):
    text = scene(
        1,
        0.01,
        FLAT,
        fluid=[water([0, 0, 0], [0.95, 0, 0.1], "held"), water([2, 0, 0], [2.1, 0, 0.1], "loose")],
        wall=[{"name": "shelf", "box": box([0.9, 0, -0.1], [1.9, 0, 0])}],
    )
    (mpirun.folder / "scene.toml").write_text(text)
    said = mpirun(3, "run", "scene.toml", *ON_CPU, "--steps", 1).stderr
    assert said.count("has nothing to hold it") == said.count('"loose" has nothing') == 1
