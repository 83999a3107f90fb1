"""Nothing that a user has is replaced, exposed or damaged by accident."""

import errno
import io
import os
import random
import shutil
import signal
import stat
import time

import h5py
import pytest
from run_files import LONG_RUNS, ON_CPU, contents, dam, differences, started, unbroken, with_fault

SCENE = """
simulation = { dimensions = 2, spacing = 0.02, duration = 0.002 }
fluid = [{ name = "water", box = { min = [0, 0, 0.1], max = [0.1, 0, 0.2] } }]
probes.centre = { kind = "position", of = "water" }
[[wall]]
name = "wedge"
mesh = { file = "wedge.obj", scale = 0.001 }
motion.table = "TABLE"
"""


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("m.csv", ["run", "s.toml", "-o", "wedge.obj"]),
        ("m.csv", ["run", "s.toml", "-o", "link"]),
        ("r.h5.checkpoint", ["run", "s.toml", "-o", "r.h5"]),
        ("m.csv", ["run", "s.toml", "--sweep", "fluid.water.density=900,1000", "-o", "m.csv"]),
        ("m.html", ["ab", "s.toml", "--report", "m.html"]),
        ("m.html", ["validate", "s.toml", "--report", "m.html"]),
    ],
)
def test_no_output_replaces_a_file_that_the_scene_reads(springtide, table, words):
    folder = springtide.folder
    shutil.copy(LONG_RUNS.parent / "support/wedge.obj", folder)
    (folder / "s.toml").write_text(SCENE.replace("TABLE", table))
    (folder / table).write_text("t,x\n0,0\n1,0.1\n")
    (folder / "link").symlink_to(table)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    told = springtide(*words, "--backend", "cpu", "--overwrite", status=2).stderr
    assert "would replace the input" in told
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("suffix", [".checkpoint", ".part", ".lock"])
@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_a_stranger_with_a_name_that_the_run_needs_is_left_alone(springtide, suffix, flags):
    stranger = springtide.folder / f"r.h5{suffix}"
    stranger.write_text("My notes")
    told = springtide(*dam(springtide, 0.002), "-o", "r.h5", *flags, status=2).stderr
    assert told.startswith(f"r.h5{suffix}: ")
    assert list(springtide.folder.iterdir()) == [stranger]
    assert stranger.read_text() == "My notes"


def test_what_replaces_a_private_file_is_private(springtide):
    (springtide.folder / "g.txt").write_text("1 2\n")
    for words, names in [
        ([*dam(springtide, 0.002), "-o"], ["r.h5", "r.h5.checkpoint"]),
        (["export", "r.h5", "-o"], ["r.csv"]),
        (["render", "r.h5", "--size", "32x32", "--backend", "cpu", "-o"], ["r.png"]),
        (["layout", "g.txt", "--backend", "cpu", "-o"], ["g.h5"]),
    ]:
        (springtide.folder / names[0]).touch(0o600)
        springtide(*words, names[0], "--overwrite")
        for name in names:
            assert stat.S_IMODE((springtide.folder / name).stat().st_mode) == 0o600, name


@pytest.mark.parametrize("first", [[], ["--no-checkpoint"]])
def test_frames_are_not_lost_for_want_of_a_checkpoint(springtide, first):
    run = springtide.folder / "run.h5"
    with started(springtide, *dam(springtide, 1000), *first) as process:
        while springtide.json("info", run)["frames"] < 3:
            pass
        process.terminate()
        process.wait()
    run.with_suffix(".h5.checkpoint").unlink(missing_ok=True)
    before = run.read_bytes()
    told = springtide(*dam(springtide, 1000), "-o", run, "--resume", status=2).stderr
    assert "cannot go on without" in told
    assert run.read_bytes() == before


def test_a_run_that_was_killed_before_its_first_checkpoint_starts_again(springtide):
    with started(springtide, *dam(springtide, 1000), "--resume"):
        while springtide.json("info", "run.h5")["frames"] < 3:
            pass
    again = springtide(*dam(springtide, 1000), "-o", "run.h5", "--resume", "--wall-time", 0)
    assert "starts from the beginning" in again.stderr


@pytest.mark.parametrize("name", ["SIGHUP", "SIGUSR1", "SIGUSR2", "SIGXCPU"])
def test_the_signals_of_schedulers_leave_a_checkpoint(springtide, name):
    with started(springtide, *dam(springtide, 1000)) as run:
        run.send_signal(signal.Signals[name])
        assert "With --resume it goes on" in run.communicate()[1]
    assert (springtide.folder / "run.h5.checkpoint").exists()


def test_a_run_under_nohup_outlasts_its_terminal(springtide):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with started(springtide, *dam(springtide, 0.3), preexec_fn=nohup) as run:
        run.send_signal(signal.SIGHUP)
        assert "Finished" in run.communicate()[1]


def texts_of(path):
    with h5py.File(path) as file:
        names = ["/"]
        file.visit(names.append)
        attributes = {
            (name, key): value for name in names for key, value in file[name].attrs.items()
        }
    return {place: value for place, value in attributes.items() if isinstance(value, str)}


def check_that_any_text_can_be_edited(path):
    expected = texts_of(path)
    copy = path.with_name("edited.h5")
    shutil.copy(path, copy)
    for name, key in [("probes/time", "units"), ("VTKHDF/Points", "units"), ("/", "status")]:
        with h5py.File(copy, "r+") as file:
            file[name].attrs.modify(key, "seconds")
        expected[name, key] = "seconds"
        assert texts_of(copy) == expected


def test_editing_one_attribute_changes_no_other(springtide):
    springtide(*dam(springtide, 0.004), "-o", "run.h5")
    check_that_any_text_can_be_edited(springtide.folder / "run.h5")


@pytest.mark.parametrize("annotated", [False, True])
def test_repair_makes_a_run_of_the_first_release_safe_to_edit(springtide, annotated):
    shutil.copytree(LONG_RUNS / "version_1", springtide.folder, dirs_exist_ok=True)
    run = springtide.folder / "tiny.h5"
    if annotated:
        with h5py.File(run, "r+") as file:
            file["probes"].attrs["note"] = "calibrated"
    before = contents(run), texts_of(run)
    springtide("repair", run)
    assert differences(contents(run), before[0]) == []
    assert texts_of(run) == before[1]
    check_that_any_text_can_be_edited(run)
    if not annotated:
        assert springtide.json("run", "tiny.toml", *ON_CPU, "--resume")["resumed_from"] > 0


def test_a_reader_can_walk_and_copy_a_run_that_has_grown_since_it_was_opened(springtide):
    with (
        started(springtide, *dam(springtide, 1000)),
        h5py.File(springtide.folder / "run.h5") as run,
    ):
        frames = len(run["VTKHDF/Steps/Values"])
        while springtide.json("info", "run.h5")["frames"] < frames + 100:
            time.sleep(0.05)
        names = []
        run.visit(names.append)
        assert "VTKHDF/Points" in names
        with h5py.File(springtide.folder / "copy.h5", "w") as copy:
            run.copy("VTKHDF", copy)
            assert len(copy["VTKHDF/Steps/Values"]) == frames
            assert (copy["VTKHDF/Points"][:] == run["VTKHDF/Points"][:]).all()


class SlowReader(io.FileIO):
    """After each read within the superblock, it lets the writer commit again."""

    def readinto(self, buffer):
        in_superblock = self.tell() < 96
        count = super().readinto(buffer)
        before = os.pread(self.fileno(), 96, 0)
        deadline = time.monotonic() + 60
        while in_superblock and os.pread(self.fileno(), 96, 0) == before:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return count


def test_a_run_opens_though_it_is_committed_between_the_readers_reads(springtide):
    with (
        started(springtide, *dam(springtide, 1000)),
        SlowReader(springtide.folder / "run.h5") as file,
        h5py.File(file) as run,
    ):
        frames = run["VTKHDF/Steps"].attrs["NSteps"]
        assert frames > 1
        assert run["VTKHDF/Points"][:].shape == (200 * frames, 3)


def test_any_hundredth_of_a_checkpoint_is_repaired(springtide):
    whole = unbroken(springtide, dam(springtide, 0.008))
    springtide(*dam(springtide, 0.004), "-o", "first.h5")
    sound = (springtide.folder / "first.h5.checkpoint").read_bytes()
    with h5py.File(springtide.folder / "first.h5.checkpoint") as state:
        assert len(sound) <= 1.03 * len(state.id.get_file_image())
    dice = random.Random(1)
    most = len(sound) // 100
    last = len(sound) - most
    runs = [(0, most), (last, most), (len(sound) - 1, 1), (last - most // 2, most)]
    runs += [(last - 3 * most // 2, most), *((dice.randrange(last), most) for _ in range(8))]
    for start, length in [*runs, (3000, 1), (3000, 4 * most)]:
        shutil.copy(springtide.folder / "first.h5", springtide.folder / "run.h5")
        damaged = bytearray(sound)
        for at in range(start, start + length):
            damaged[at] ^= dice.randrange(1, 256)
        (springtide.folder / "run.h5.checkpoint").write_bytes(damaged)
        words = [*dam(springtide, 0.008), "-o", "run.h5", "--resume"]
        if length > most:
            assert "cannot read it as a checkpoint" in springtide(*words, status=2).stderr
            assert (springtide.folder / "run.h5.checkpoint").read_bytes() == damaged
        else:
            assert "has been repaired" in springtide(*words).stderr
            assert differences(contents(springtide.folder / "run.h5"), whole) == []


@pytest.mark.parametrize("error", [errno.ENOLCK, errno.ENOSYS, 524])
def test_a_file_system_with_no_locks_serves(springtide, error):
    env = with_fault(springtide, "locks", error)
    springtide(*dam(springtide, 0.004), "-o", "run.h5", env=env)
    assert (
        "Resuming"
        in springtide(*dam(springtide, 0.008), "-o", "run.h5", "--resume", env=env).stderr
    )
    assert "finished" in springtide("info", "run.h5", env=env).stdout
