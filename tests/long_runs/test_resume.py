"""A run that is resumed ends as an unbroken one does, and what cannot be resumed is refused."""

import h5py
import numpy as np
import pytest
from run_files import LONG_RUNS, contents, differences

EVERYTHING = ["run", LONG_RUNS / "everything.toml", "--deterministic"]


def in_parts(springtide, words, stops):
    """The datasets that differ between an unbroken run and one that stops after these steps."""
    springtide(*words, "-o", "whole.h5", "--overwrite")
    for steps in stops:
        springtide(*words, "-o", "parts.h5", "--resume", "--steps", steps)
    report = springtide.json(*words, "-o", "parts.h5", "--resume")
    assert report["resumed_from"] > 0
    found = contents(springtide.folder / "parts.h5")
    return differences(found, contents(springtide.folder / "whole.h5"))


def test_every_kind_of_state_resumes_to_the_same_bits(springtide, backend):
    words = [*EVERYTHING, "--backend", backend, "--until", 0.14]
    # It stops at each step around t = 0.1 s, when the inlet lets a layer in.
    parts = [*EVERYTHING, "--backend", backend, "-o", "parts.h5", "--resume"]
    steps = springtide.json(*parts, "--until", 0.08)["steps"] * 5 // 4
    let_in = [springtide.json(*parts, "--steps", steps + k)["let_in"] for k in (-1, 0, 1)]
    assert let_in[0] < let_in[-1]
    with h5py.File(springtide.folder / "parts.h5.checkpoint") as state:
        for name in ("solids/broken_springs", "solids/lost", "touches/memory", "touches/soft"):
            assert np.any(state[name]), name
        for name in ("inlets/pressure", "inlets/layers", "fluid/let_out", "rigid/rates"):
            assert np.any(state[name]), name
    assert in_parts(springtide, words, []) == []


@pytest.mark.parametrize(
    ("scene", "spacing", "until"), [("cavity", 0.07, 0.3), ("droplet", 0.0005, 0.002)]
)
def test_shifting_and_tension_resume_to_the_same_bits(springtide, backend, scene, spacing, until):
    words = ["run", springtide.scenes / f"{scene}.toml", "--backend", backend, "--deterministic"]
    words += ["--set", f"simulation.spacing={spacing}", "--until", until]
    assert in_parts(springtide, words, [13]) == []


@pytest.mark.parametrize(
    "how", [["--accumulate", "fixed"], ["--precision", "double"]], ids=" ".join
)
def test_a_run_goes_on_as_it_began_unless_it_is_told_otherwise(springtide, how):
    plain = [*EVERYTHING[:2], "--backend", "cpu", "--until", 0.08]
    springtide(*plain, "--deterministic", *how, "-o", "whole.h5")
    springtide(*plain, "--deterministic", *how, "--steps", 0)
    for steps in (1, 33, 500, 500, 10**6):
        report = springtide.json(*plain, "--resume", "--steps", steps)
    assert report[how[0][2:]] == how[1]
    found = contents(springtide.folder / "everything.h5")
    assert differences(found, contents(springtide.folder / "whole.h5")) == []


@pytest.mark.parametrize("strategy", ["gather", "fixed"])
def test_the_bits_do_not_depend_on_the_run_or_on_threads(springtide, backend, strategy):
    """In 3-D, and large enough for every kernel to be shared out."""
    if backend == "reference":
        pytest.skip("it has one thread and one order")
    pile = [springtide.scenes / "pile.toml", "--set", "simulation.spacing=0.03", "--steps", 150]
    pile += ["--set", "body.log.velocity=[0,0,-6]", "--set", "body.slab.velocity=[3,0,0]"]
    jelly = [springtide.scenes / "jelly_in_water.toml", "--set", "simulation.spacing=0.03"]
    jelly += ["--set", "body.jelly.box={min=[0.18,0.13,0.2],max=[0.32,0.27,0.3]}", "--steps", 30]
    for scene, felt in ((pile, "touches/soft"), (jelly, "solids/force")):
        runs = []
        for threads in (1, 2, 7) if backend == "cpu" else (1, 1):
            words = ["--backend", backend, "--threads", threads, "--accumulate", strategy]
            springtide("run", *scene, *words, "--deterministic", "-o", "run.h5", "--overwrite")
            runs.append(contents(springtide.folder / "run.h5"))
            assert differences(runs[-1], runs[0]) == []
        with h5py.File(springtide.folder / "run.h5.checkpoint") as state:
            assert np.any(state[felt])


def test_a_run_resumes_on_another_back_end(springtide, backend):
    """Back ends agree to rounding, which 300 steps do not grow to a thousandth of the spacing."""
    other = ["--backend", backend] + (["--precision", "double"] if backend == "cpu" else [])
    cpu = ["--backend", "cpu", "--precision", "single"]
    words = [*EVERYTHING, "--until", 0.12, "--resume"]
    springtide(*words, *cpu, "-o", "whole.h5")
    springtide(*words, *cpu, "--steps", 1150)
    springtide(*words, *other, "--steps", 1300)
    springtide(*words, *cpu)
    found = contents(springtide.folder / "everything.h5")
    whole = contents(springtide.folder / "whole.h5")
    for name in (
        "VTKHDF/Steps/Values",
        "probes/time",
        "VTKHDF/PointData/id",
        "broken_springs",
        "lost",
    ):
        np.testing.assert_array_equal(found[name], whole[name])
    np.testing.assert_allclose(found["VTKHDF/Points"], whole["VTKHDF/Points"], atol=2e-5, rtol=0)
    with h5py.File(springtide.folder / "everything.h5") as file:
        assert f" on {backend} (" in file.attrs["history"].splitlines()[1]


def test_a_finished_run_goes_on_for_longer(springtide):
    words = ["run", *springtide.dam, "--backend", "cpu", "--deterministic", "--resume", "--set"]
    springtide(*words, "simulation.duration=0.1", "-o", "whole.h5")
    for duration in (0.03, 0.03, 0.07, 0.1):
        springtide(*words, f"simulation.duration={duration}", "-o", "run.h5")
    whole = contents(springtide.folder / "whole.h5")
    assert differences(contents(springtide.folder / "run.h5"), whole) == []
    refusal = springtide(*words, "simulation.duration=0.05", "-o", "run.h5", status=2).stderr
    assert "run.h5: it has already reached t = 0.1 s" in refusal


def test_a_longer_run_keeps_its_intervals_and_gets_the_room_that_it_needs(springtide):
    """The default domain, and the default interval, grow with the duration."""
    (springtide.folder / "slug.toml").write_text(
        "simulation = { dimensions = 2, spacing = 0.05, duration = 0.5, gravity = [0, 0, 0] }\n"
        '[[fluid]]\nname = "slug"\nvelocity = [2, 0, 0]\n'
        "box = { min = [0, 0, 0], max = [0.3, 0, 0.3] }"
    )
    springtide("run", "slug.toml", "--backend", "cpu")
    longer = ["--set", "simulation.duration=1.5", "--resume"]
    assert springtide.json("run", "slug.toml", "--backend", "cpu", *longer)["lost"] == 0
    found = contents(springtide.folder / "slug.h5")
    np.testing.assert_allclose(found["VTKHDF/Steps/Values"], np.arange(301) * 0.005)
    moved = found["VTKHDF/Points"][-36:] - found["VTKHDF/Points"][:36]
    np.testing.assert_allclose(moved, [[3, 0, 0]] * 36, atol=1e-4)


def test_pictures_go_on_with_the_same_numbers_view_and_colours(springtide):
    words = ["run", *springtide.dam, "--backend", "cpu", "--deterministic", "--until", 0.3]
    table = 'render={size=[160,120],field="pressure",quality="draft",interval=0.06}'
    assert in_parts(springtide, [*words, "--set", table], [100, 650]) == []
    whole, parts = (
        {path.name: path.read_bytes() for path in (springtide.folder / folder).iterdir()}
        for folder in ("whole_frames", "parts_frames")
    )
    assert len(whole) == 6
    assert parts == whole


@pytest.mark.parametrize("checkpoint", [True, False])
def test_a_changed_scene_is_refused_with_the_difference(springtide, checkpoint):
    folder = springtide.folder
    scene = (springtide.scenes / "dam_break_2d.toml").read_text()
    scene = scene.replace("container = true", 'container = true\nmotion.table = "shake.csv"')
    (folder / "dam.toml").write_text(scene)
    (folder / "shake.csv").write_text("t,x\n0,0\n1,0.1\n")
    words = [
        "run",
        "dam.toml",
        *springtide.dam[1:],
        "--backend",
        "cpu",
        "--resume",
        "--wall-time",
        0,
    ]
    springtide(*words, *([] if checkpoint else ["--no-checkpoint"]))
    before = (folder / "dam.h5").read_bytes()

    changes = ["--set", "fluid.water.density=900", "--set", "wall.tank.box.max=[0.6, 0, 0.8]"]
    refusal = springtide(*words, *changes, status=2).stderr
    assert "dam.h5: it cannot be resumed, for the scene has changed" in refusal
    assert "fluid.water.density: was not given, now 900\n" in refusal
    assert "wall.tank.box.max: was [0.584, 0, 0.8], now [0.6, 0, 0.8]\n" in refusal
    if checkpoint:
        (folder / "shake.csv").write_text("t,x\n0,0\n1,0.2\n")
        assert "the file of wall.tank.motion.table: was" in springtide(*words, status=2).stderr
        (folder / "shake.csv").write_text("t,x\n0,0\n1,0.1\n")
    assert (folder / "dam.h5").read_bytes() == before

    (folder / "dam.toml").write_text("# A note.\n" + scene.replace("[0, 0, 0]", "[0.0,0,0]"))
    assert ("from the beginning" in springtide(*words).stderr) != checkpoint
