"""Several ranks give what one gives, to rounding, and lose or double no particle."""

import numpy as np
import pytest
from launching import assert_close, saved_state
from machine_scenes import FLAT, WEIGHTLESS, box, probe, scene
from run_files import LONG_RUNS, contents, differences
from scene_runs import settings

pytestmark = pytest.mark.simulates


def tank(low, high, **keys):
    return {"name": "tank", "box": box(low, high), "container": True, **keys}


def fluid(name, low, high, **keys):
    return {"name": name, "box": box(low, high), **keys}


SCENES = {
    "everything": (LONG_RUNS / "everything.toml").read_text(),
    "estuary": (LONG_RUNS / "estuary.toml").read_text(),
    # Fluid and a raft cross the seams and the periodic face.
    "periodic": scene(
        1,
        0.02,
        FLAT | {"periodic": ["x"], "domain": box([0, 0, -0.1], [1.6, 0, 0.4])},
        sph={"shifting": True},
        fluid=[
            fluid("water", [0, 0, 0], [1.6, 0, 0.1], velocity=[2, 0, 0]),
            fluid("oil", [0, 0, 0.1], [1.6, 0, 0.16], velocity=[2, 0, 0], density=800),
        ],
        wall=[{"name": "bed", "box": box([0, 0, -0.1], [1.6, 0, 0])}],
        force=[{"name": "wind", "acceleration": ["20 * z * sin(4 * x)", 0, 0]}],
        probes={"bed": probe("force", "bed"), "oil": probe("position", "oil")},
    ),
    # The slabs lie across z, and then across y.
    "tower": scene(
        1,
        0.01,
        fluid=[fluid("honey", [0, 0, 0], [0.06, 0.06, 0.8], viscosity=0.5)],
        wall=[tank([0, 0, 0], [0.1, 0.06, 0.9])],
        probes={"low": {"kind": "pressure", "at": [0.03, 0.03, 0.1]}},
    ),
    "thread": scene(
        1,
        0.001,
        WEIGHTLESS,
        fluid=[fluid("water", [0, 0, 0], [0.005, 0.07, 0.006], surface_tension=0.072)],
    ),
    # The ranks' windows leave out most of a long tank, and a paddle and a raft lie far along it.
    "flume": scene(
        1,
        0.02,
        FLAT,
        fluid=[fluid("water", [0, 0, 0], [6, 0, 0.12])],
        wall=[
            tank([0, 0, 0], [6.4, 0, 0.3]),
            {
                "name": "paddle",
                "box": box([6, 0, 0], [6.1, 0, 0.3]),
                "motion": {"amplitude": [0.02, 0, 0], "period": 0.3},
            },
        ],
        body=[
            {
                "name": "raft",
                "model": "rigid",
                "density": 300,
                "box": box([2.8, 0, 0.1], [3.2, 0, 0.16]),
            }
        ],
        probes={"raft": probe("force", "raft"), "paddle": probe("force", "paddle")},
    ),
}
STATE = ["fluid/force", "fluid/velocity", "fluid/position", "fluid/mass"]
STATE += ["solids/force", "solids/position"]


def run(mpirun, ranks, text, *words):
    (mpirun.folder / "scene.toml").write_text(text)
    path = mpirun.folder / f"{ranks}.h5"
    report = mpirun.json(ranks, "run", "scene.toml", "-o", path, "--overwrite", *words)
    assert report.get("ranks", 1) == ranks
    return report, contents(path), saved_state(path)


def check_ids(found):
    """In each frame, the fluid's are in order and none comes twice."""
    for first, count in zip(
        found["VTKHDF/Steps/PointOffsets"], found["VTKHDF/NumberOfPoints"], strict=True
    ):
        ids = found["VTKHDF/PointData/id"][first : first + count].astype(np.int64)
        assert len(set(ids)) == count
        assert (np.diff(ids) < 0).sum() <= 1


@pytest.mark.parametrize("name", SCENES)
def test_a_run_agrees_with_one_ranks(mpirun, on_device, name):
    words = [*on_device, "--precision", "double", "--steps", 60]
    report, whole, state = run(mpirun, 1, SCENES[name], *words)
    series = [key for key in whole if key.startswith(("probes/", "diagnostics/"))]
    series = [key for key in series if not key.endswith("momentum")]
    for ranks in (2, 3, 4):
        shared, found, found_state = run(mpirun, ranks, SCENES[name], *words)
        for key in ("particles", "wall_particles", "steps", "lost", "let_in", "let_out", "frames"):
            assert shared[key] == report[key], key
        assert shared["sharing"]["exchanges"]["ghosts"]["bytes"] > 0
        assert found.keys() == whole.keys()
        assert_close(found_state, state, STATE, 1e-7)
        assert_close(found, whole, [*series, "VTKHDF/NumberOfPoints", "VTKHDF/Connectivity"], 1e-7)
        check_ids(found)


@pytest.mark.parametrize("strategy", ["gather", "atomic", "cas", "fixed"])
def test_forces_agree_in_single_precision_with_every_strategy(mpirun, on_device, strategy):
    words = [*on_device, "--accumulate", strategy, "--steps", 3]
    (mpirun.folder / "scene.toml").write_text(SCENES["flume"])
    refusal = mpirun(1, "run", "scene.toml", *words, status=None)
    if refusal.returncode == 2 and strategy in refusal.stderr:
        pytest.skip(refusal.stderr)
    state = saved_state(mpirun.folder / "scene.h5")
    assert_close(run(mpirun, 3, SCENES["flume"], *words)[2], state, STATE, 2e-4)


def test_either_mpi_repeats_a_deterministic_run_to_the_bit(either_mpirun, on_device):
    words = [*on_device, "--deterministic", "--until", 0.1]
    first = run(either_mpirun, 3, SCENES["everything"], *words)[1]
    assert differences(run(either_mpirun, 3, SCENES["everything"], *words)[1], first) == []


@pytest.mark.slow
@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_no_particle_is_lost_as_the_slabs_follow_a_dam_break(mpirun, on_device, ranks):
    text = scene(
        0.5,
        0.01,
        FLAT,
        fluid=[fluid("water", [0, 0, 0], [0.4, 0, 0.3])],
        wall=[tank([0, 0, 0], [3, 0, 0.6])],
    )
    # The seams then follow the particles alone, and not the load on this machine.
    words = [*on_device, "--deterministic"]
    first = run(mpirun, ranks, text, *words, "--steps", 0)[2]["ranks/slabs"]
    report, found, state = run(mpirun, ranks, text, *words)
    assert report["sharing"]["resizings"] > 0
    assert not np.array_equal(state["ranks/slabs"], first)
    ids = found["VTKHDF/PointData/id"].reshape(-1, report["particles"])
    assert (ids == np.arange(report["particles"])).all()
    assert np.ptp(found["VTKHDF/PointData/mass"].reshape(ids.shape), axis=0).max() == 0


@pytest.mark.parametrize("start", ["a drop", "no fluid yet"])
def test_a_rank_may_be_empty(mpirun, on_device, start):
    source = {"fluid": [fluid("drop", [0, 0, 0.1], [0.04, 0, 0.14], velocity=[3, 0, 0])]}
    if start == "no fluid yet":
        source = {"inlet": [fluid("tap", [0, 0, 0.1], [0, 0, 0.14], velocity=[3, 0, 0])]}
    text = scene(0.1, 0.01, FLAT, wall=[tank([0, 0, 0], [0.7, 0, 0.2])], **source)
    words = [*on_device, "--precision", "double"]
    state = run(mpirun, 1, text, *words)[2]
    assert_close(run(mpirun, 4, text, *words)[2], state, STATE[1:], 1e-6)


def test_frames_are_the_same_compressed_and_with_every_field(mpirun):
    words = ["--backend", "cpu", "--deterministic", "--until", 0.004]
    words += settings("simulation.spacing=0.004", "output.interval=0.002")
    words += settings('output.fields=["stress", "vorticity", "viscosity"]')
    plain = run(mpirun, 3, SCENES["everything"], *words)[1]
    packed = run(mpirun, 3, SCENES["everything"], *words, *settings("output.compress=true"))[1]
    assert plain["VTKHDF/NumberOfPoints"][0] > 4000
    assert differences(packed, plain) == []
