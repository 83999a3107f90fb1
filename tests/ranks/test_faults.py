"""Whatever goes wrong on any rank ends the job with one message, and loses no frame."""

import contextlib
import itertools
import json
import os
import random
import re
import signal
import time

import pytest
from launching import LONGEST, Launcher
from run_files import LONG_RUNS, ON_CPU, check_start_of, contents, dam, differences, with_fault

EVERYTHING = ["run", LONG_RUNS / "everything.toml", *ON_CPU, "-o", "run.h5"]


def test_bad_input_is_told_once(either_mpirun):
    result = either_mpirun(3, *EVERYTHING, "--set", "fluid.water.density=-1", status=2)
    assert result.stderr.count("fluid.water.density") == 1
    assert list(either_mpirun.folder.iterdir()) == []


@pytest.mark.parametrize("rank", [0, 2])
def test_bad_input_on_one_rank_ends_them_all(either_mpirun, rank):
    odd = (rank, [], ["--device", "99"])
    result = either_mpirun(3, *EVERYTHING, "--json", odd=odd, status=2)
    assert result.stderr.count("--device 99") == 1
    assert "--device 99" in json.loads(result.stdout)["error"]
    assert list(either_mpirun.folder.iterdir()) == []


def test_ranks_with_different_scenes_are_refused_unless_mpi_is_off(mpirun):
    words = ["run", LONG_RUNS / "everything.toml", *ON_CPU, "--steps", 1]
    odd = (1, [], ["-o", "other.h5"])
    assert "SPRINGTIDE_MPI=off" in mpirun(2, *words, odd=odd, status=2).stderr
    mpirun.env["SPRINGTIDE_MPI"] = "off"
    mpirun(2, *words, odd=odd)
    assert {path.name for path in mpirun.folder.glob("*.h5")} == {"everything.h5", "other.h5"}


def test_a_library_that_is_not_there_is_named(mpirun):
    mpirun.env["SPRINGTIDE_MPI"] = "libnothing.so"
    assert "libnothing.so" in mpirun(2, *EVERYTHING, status=2).stderr


def test_divergence_is_told_once_and_keeps_the_frames(either_mpirun):
    springtide = either_mpirun.springtide
    push = 'force=[{ name = "push", acceleration = ["if(x > 0.15, sqrt(-x), 0)", 0, 0] }]'
    words = [*dam(springtide, 0.1), "--set", push]
    result = either_mpirun(3, *words, "-o", "run.h5", status=1)
    assert result.stderr.count("diverged") == 1
    assert 'of "water"' in result.stderr
    found = contents(springtide.folder / "run.h5")
    assert found["status"] == "failed"
    assert f"The {found['NSteps']} frames" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("rank", [0, 2])
def test_a_full_disk_at_any_write_of_a_rank_leaves_a_run_that_resumes(mpirun, rank):
    words = [*dam(mpirun.springtide, 0.002), "--resume"]
    mpirun(3, *words, "-o", "whole.h5")
    whole = contents(mpirun.folder / "whole.h5")
    path = mpirun.folder / "run.h5"
    failures = 0
    for call in itertools.count(1, 7 if rank == 0 else 1):
        path.unlink(missing_ok=True)
        fault = with_fault(mpirun.springtide, "error", call)
        before = ["env", *(f"{key}={fault[key]}" for key in ("LD_PRELOAD", "FAULT", "FAULT_AT"))]
        result = mpirun(3, *words, "-o", path, odd=(rank, before, []), status=None)
        if "The fault has struck" not in result.stderr:
            break
        if result.returncode == 0:
            continue  # That write only lengthened a file ahead of need.
        failures += 1
        assert result.returncode == 1
        assert result.stderr.count("No space left on device") == 1, result.stderr
        told = re.search(r"The (\d*) ?frames? ", result.stderr)
        assert path.exists() == bool(told)
        if told:
            found = contents(path)
            check_start_of(found, whole)
            assert found["NSteps"] == int(told[1] or 1)
        mpirun(3, *words, "-o", path)
        assert differences(contents(path), whole) == []
    assert failures > 10


def wait_for_ranks(mpirun, job, count):
    while len(ranks := mpirun.ranks_of(job)) < count and job.poll() is None:
        time.sleep(0.002)
    return ranks


def test_a_signal_to_one_rank_stops_them_all_with_a_checkpoint(mpirun):
    words = [*dam(mpirun.springtide, 100), "-o", "run.h5"]
    with mpirun.start(3, *words) as job:
        while not (mpirun.folder / "run.h5").exists():
            assert job.poll() is None
            time.sleep(0.005)
        os.kill(wait_for_ranks(mpirun, job, 3)[-1], signal.SIGUSR1)
        messages = job.communicate(timeout=LONGEST)[1]
    assert job.returncode == 1
    assert messages.count("Interrupted") == 1
    assert "With --resume" in messages
    assert contents(mpirun.folder / "run.h5")["status"] == "interrupted"


def test_a_killed_rank_ends_the_job(either_mpirun):
    with either_mpirun.start(3, *dam(either_mpirun.springtide, 100), "-o", "run.h5") as job:
        while not (either_mpirun.folder / "run.h5").exists():
            assert job.poll() is None
            time.sleep(0.005)
        os.kill(wait_for_ranks(either_mpirun, job, 3)[1], signal.SIGKILL)
        job.communicate(timeout=LONGEST)
    assert job.returncode != 0
    assert contents(either_mpirun.folder / "run.h5")["NSteps"] > 0


@pytest.mark.slow
def test_50_kills_of_a_random_rank_lose_nothing(springtide):
    mpirun = Launcher(springtide)
    words = [*dam(springtide, 0.12), "--checkpoint-interval", "0.02"]
    start = time.monotonic()
    mpirun(3, *words, "-o", "whole.h5")
    window = 0.6 * (time.monotonic() - start)
    whole = contents(springtide.folder / "whole.h5")
    path = springtide.folder / "run.h5"
    dice = random.Random(7)
    kills, ends, sizes = 0, 0, set()
    for _ in range(200):
        if kills >= 50 and ends > 0:
            break
        with mpirun.start(3, *words, "-o", path, "--resume") as job:
            ranks = wait_for_ranks(mpirun, job, 3)
            time.sleep(dice.uniform(0, window))
            with contextlib.suppress(ProcessLookupError, IndexError):
                os.kill(dice.choice(ranks), signal.SIGKILL)
            messages = job.communicate(timeout=LONGEST)[1]
        shown = max(map(int, re.findall(r"(\d+) frames? ", messages)), default=0)
        window *= 0.8 if job.returncode == 0 else 1.02
        kills += job.returncode != 0
        if not path.exists():
            assert shown == 0
            continue
        found = contents(path)
        assert found["NSteps"] >= shown
        check_start_of(found, whole)
        sizes.add(found["NSteps"])
        if found["status"] == "finished":
            assert differences(found, whole) == []
            path.unlink()
            ends += 1
    assert kills >= 50
    assert ends > 0
    assert len(sizes) > 10
