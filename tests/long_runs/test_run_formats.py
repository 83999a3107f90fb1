"""Old runs open and resume. Newer, foreign and damaged ones are refused."""

import os
import shutil

import h5py
import numpy as np
import pytest
from run_files import LONG_RUNS, check_in_vtk, check_start_of, contents, differences

VERSION_1 = LONG_RUNS / "version_1"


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
        (edited("probes/depth", {"data": [[1, 2]]}), "probes/depth does not fit"),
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
