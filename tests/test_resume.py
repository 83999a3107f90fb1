"""A run that is resumed ends as an unbroken one does, and what cannot be resumed is refused."""

import os
import shutil

import h5py
import numpy as np
import pytest
from run_files import LONG_RUNS, check_in_vtk, check_start_of, contents, differences

EVERYTHING = ["run", LONG_RUNS / "everything.toml", "--deterministic"]
VERSION_1 = LONG_RUNS / "version_1"


def in_parts(springtide, words, stops, later=()):
    """The datasets that differ between an unbroken run and one that stops after these steps."""
    springtide(*words, "-o", "whole.h5", "--overwrite")
    for steps in stops:
        springtide(*words, "-o", "parts.h5", "--resume", "--steps", steps)
    report = springtide.json(*words, "-o", "parts.h5", "--resume", *later)
    assert report["resumed_from"] > 0
    found = contents(springtide.folder / "parts.h5")
    return differences(found, contents(springtide.folder / "whole.h5"))


def test_every_kind_of_state_resumes_to_the_same_bits(springtide, backend):
    words = [*EVERYTHING, "--backend", backend, "--until", 0.16]
    springtide(*words, "-o", "parts.h5", "--steps", 1203)
    with h5py.File(springtide.folder / "parts.h5.checkpoint") as state:
        for name in ("broken_springs", "lost", "wall_slip", "body_slip"):
            assert np.any(state["solids"][name]), name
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
    for scene, felt in ((pile, "solids/body_slip"), (jelly, "solids/force")):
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


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_a_film_goes_on_in_another_file(springtide):
    table = f'render={{size=[64,48],quality="draft",output="{springtide.folder}/dam.mp4"}}'
    words = ["run", *springtide.dam, "--backend", "cpu", "--set", table, "--resume", "--until"]
    springtide(*words, 0.02)
    first = (springtide.folder / "dam.mp4").read_bytes()
    pictures = springtide.json(*words, 0.04)["pictures"]
    assert pictures == {"output": f"{springtide.folder}/dam_from_00003.mp4", "count": 2}
    assert (springtide.folder / "dam.mp4").read_bytes() == first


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


@pytest.fixture
def old_run(springtide):
    """The words that resume a copy of the run that version 1 left."""
    shutil.copytree(VERSION_1, springtide.folder, dirs_exist_ok=True)
    return ["run", "tiny.toml", "--backend", "cpu", "--resume"]


def test_format_version_1_opens_and_resumes(springtide, old_run):
    path = springtide.folder / "tiny.h5"
    old = contents(path)
    check_in_vtk(path, old)
    assert springtide.json("info", path)["format_version"] == 1
    assert springtide.json(*old_run)["resumed_from"] == 0.02
    found = contents(path)
    check_start_of(old, found)
    np.testing.assert_array_equal(found["VTKHDF/Steps/Values"], [0, 0.02, 0.04, 0.06])
    # The pair vibrates at 10 rad/s, whatever a later version makes of the water.
    stretch = found["probes/end"][:, 0] - found["probes/pair"][:, 0] - 0.5
    np.testing.assert_allclose(stretch, 0.1 * np.cos(10 * found["probes/time"]), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "attribute"),
    [("tiny.h5", "format_version"), ("tiny.h5.checkpoint", "checkpoint_format_version")],
)
def test_a_file_from_a_newer_version_is_refused_by_name(springtide, old_run, name, attribute):
    with h5py.File(springtide.folder / name, "r+") as file:
        file.attrs.update({attribute: 2, "springtide_version": "9.1.0"})
    refusal = springtide(*old_run, status=2).stderr
    assert f"{name}: it has format version 2, from Springtide 9.1.0" in refusal


def test_files_that_do_not_belong_together_are_refused_and_left_alone(springtide, old_run):
    run, checkpoint = springtide.folder / "tiny.h5", springtide.folder / "tiny.h5.checkpoint"

    def add_a_note():
        with h5py.File(run, "r+") as file:
            file["note"] = [1, 2, 3]

    def change_a_velocity():
        with h5py.File(checkpoint, "r+") as file:
            file["solids/velocity"][0, 0] = 5

    def take_another_run():
        springtide(*old_run, "-o", "other.h5", "--precision", "double")
        shutil.copy(springtide.folder / "other.h5", run)

    for harm, cause in (
        (add_a_note, "tiny.h5: it is not the run that tiny.h5.checkpoint was made with"),
        (take_another_run, "tiny.h5: it is not the run"),
        (lambda: os.truncate(run, 9000), "cut short"),
        (change_a_velocity, "tiny.h5.checkpoint: cannot read it as a checkpoint: it is damaged"),
        (lambda: os.truncate(checkpoint, 9000), "checkpoint: it is cut short, at 9000 of its"),
        (lambda: shutil.copy(run, checkpoint), "not a Springtide checkpoint"),
        (checkpoint.unlink, "tiny.h5: it finished at t = 0.02 s, and cannot go on without"),
    ):
        shutil.copytree(VERSION_1, springtide.folder, dirs_exist_ok=True)
        harm()
        before = run.read_bytes()
        assert cause in springtide(*old_run, status=2).stderr
        assert run.read_bytes() == before


def test_what_a_failure_of_power_did_after_the_checkpoint_is_mended(springtide, old_run):
    path = springtide.folder / "tiny.h5"
    synced = path.stat().st_size
    springtide(*old_run, "--no-checkpoint")
    whole = contents(path)
    os.truncate(path, synced)
    springtide("info", path, status=2)
    springtide(*old_run)
    assert differences(contents(path), whole) == []


def test_every_reader_refuses_a_file_that_is_not_a_sound_run(springtide, old_run):
    folder = springtide.folder
    sound = (folder / "tiny.h5").read_bytes()
    (folder / "data.csv").write_text("time,depth\n0,1\n1,1\n")

    def edited(name, values):
        (folder / "edited.h5").write_bytes(sound)
        with h5py.File(folder / "edited.h5", "r+") as file:
            kept = dict(file[name].attrs)
            del file[name]
            if values:
                file.create_dataset(name, dtype=float, **values).attrs.update(kept)
        return (folder / "edited.h5").read_bytes()

    for data, cause in (
        (sound[:-100], f"it is cut short, at {len(sound) - 100} of its {len(sound)} bytes"),
        (sound[:60], "it is "),
        ((folder / "tiny.h5.checkpoint").read_bytes(), "this is the checkpoint of a run"),
        (edited("probes/time", None), "probes/time is missing"),
        (edited("probes/depth", {"data": [1]}), "probes/depth does not fit"),
        (edited("probes/depth", {"shape": (10**12,)}), "more values than the file holds"),
        (edited("VTKHDF/NumberOfPoints", {"data": [5, -1]}), "NumberOfPoints does not fit"),
        (edited("VTKHDF/Steps/PointOffsets", {"data": [0, 1e9]}), "frame 1 does not fit"),
    ):
        (folder / "bad.h5").write_bytes(data)
        for command in (
            ["info"],
            ["export"],
            ["render"],
            ["histogram", "--by", "z"],
            ["compare", "data.csv"],
        ):
            refusal = springtide(command[0], "bad.h5", *command[1:], status=2).stderr
            assert refusal.startswith("bad.h5: ")
            assert cause in refusal
    assert not list(folder.glob("bad[._][!h]*"))
