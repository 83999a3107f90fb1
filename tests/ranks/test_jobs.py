"""Resuming, starting from a run, pictures, sweeps and fits on several ranks."""

import shutil

import numpy as np
import pytest
from launching import SETTINGS, assert_close, saved_state
from run_files import LONG_RUNS, ON_CPU, check_in_vtk, contents, differences

EVERYTHING = ["run", LONG_RUNS / "everything.toml"]


@pytest.mark.simulates
@pytest.mark.parametrize("name", ["everything", "estuary"])
def test_it_resumes_to_the_same_bits_on_as_many_ranks(mpirun, on_device, name):
    words = ["run", LONG_RUNS / f"{name}.toml", *on_device, "--deterministic"]
    steps = mpirun.json(3, *words, "-o", "whole.h5")["steps"]
    for share in (0.1, 0.53, 2):
        mpirun(3, *words, "-o", "parts.h5", "--resume", "--steps", int(share * steps))
    found = contents(mpirun.folder / "parts.h5")
    assert differences(found, contents(mpirun.folder / "whole.h5")) == []


@pytest.mark.parametrize("compress", ["false", "true"])
def test_it_resumes_on_any_number_of_ranks(mpirun, compress):
    words = [*EVERYTHING, *ON_CPU, "--precision", "double", "--set", f"output.compress={compress}"]
    mpirun(1, *words, "-o", "whole.h5", "--steps", 200)
    for ranks, steps in ((2, 37), (4, 80), (1, 125), (3, 200)):
        mpirun(ranks, *words, "-o", "parts.h5", "--resume", "--steps", steps)
    state, expected = (saved_state(mpirun.folder / name) for name in ("parts.h5", "whole.h5"))
    assert_close(state, expected, ["fluid/velocity", "solids/position", "fluid/let_in"], 1e-7)
    found, whole = (contents(mpirun.folder / name) for name in ("parts.h5", "whole.h5"))
    assert_close(found, whole, ["probes/tank", "diagnostics/kinetic_energy"], 1e-7)
    check_in_vtk(mpirun.folder / "parts.h5", found)


def test_a_checkpoint_that_ranks_wrote_is_repaired_by_its_parity(mpirun):
    mpirun(3, *EVERYTHING, *ON_CPU, "--steps", 10, "-o", "run.h5")
    path = mpirun.folder / "run.h5.checkpoint"
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 40] = b"?" * 40
    path.write_bytes(data)
    result = mpirun(2, *EVERYTHING, *ON_CPU, "--steps", 20, "-o", "run.h5", "--resume")
    assert result.stderr.count("has been repaired") == 1


def test_it_starts_from_an_earlier_run(mpirun):
    words = [*EVERYTHING, *ON_CPU, "--precision", "double"]
    mpirun(1, *words, "--steps", 100, "-o", "first.h5")
    mpirun(1, *words, "--from", "first.h5", "--steps", 20, "-o", "1.h5")
    mpirun(3, *words, "--from", "first.h5", "--steps", 10, "-o", "3.h5")
    (mpirun.folder / "first.h5").unlink()
    mpirun(2, *words, "--resume", "--steps", 20, "-o", "3.h5")
    state, expected = (saved_state(mpirun.folder / name) for name in ("3.h5", "1.h5"))
    assert_close(state, expected, ["fluid/velocity", "solids/position"], 1e-7)


def test_it_draws_the_pictures_that_one_rank_draws(mpirun):
    image = pytest.importorskip("PIL.Image")
    words = [*EVERYTHING, *ON_CPU, "--until", 0.04, "--set", "render.size=[160, 90]"]
    pictures = []
    for ranks in (1, 3):
        report = mpirun.json(ranks, *words, "--precision", "double", "-o", f"{ranks}.h5")
        assert report["pictures"]["count"] == 2
        last = max((mpirun.folder / f"{ranks}_frames").iterdir())
        pictures.append(np.asarray(image.open(last), int))
    assert np.ptp(pictures[0]) > 100
    assert abs(pictures[0] - pictures[1]).max() <= 1


def test_it_draws_a_large_fluid_from_merged_particles(mpirun):
    image = pytest.importorskip("PIL.Image")
    words = [*EVERYTHING, *ON_CPU, "--steps", 0, "--set", "simulation.spacing=0.0012"]
    words += ["--set", "render={size=[80, 45], field='pressure', range=[0, 3000]}"]
    pictures = []
    for ranks in (1, 3):
        report = mpirun.json(ranks, *words, "-o", f"{ranks}.h5")
        assert (report["pictures"]["coarseness"] > 1.4) == (ranks == 3)
        pictures.append(
            np.asarray(image.open(min((mpirun.folder / f"{ranks}_frames").iterdir())), int)
        )
    assert np.ptp(pictures[0]) > 100
    # Outlines move by a part of a pixel.
    assert abs(pictures[0] - pictures[1]).mean() < 2


def test_ranks_share_the_variants_of_a_sweep(mpirun):
    words = [*EVERYTHING, *ON_CPU, "--steps", 30, "--sweep", "body.raft.density=300:700:5"]
    tables = []
    for ranks in (1, 3):
        (mpirun.folder / str(ranks)).mkdir()
        report = mpirun.json(ranks, *words, "-o", f"{ranks}/run.h5")
        assert [one["status"] for one in report["variants"]] == ["finished"] * 5
        tables.append((mpirun.folder / f"{ranks}/run_sweep.csv").read_text())
    assert tables[0] == tables[1]
    for k in range(5):
        one, shared = (contents(mpirun.folder / f"{ranks}/run_00{k}.h5") for ranks in (1, 3))
        assert differences(shared, one) == []


@pytest.mark.slow
def test_ranks_share_the_variants_of_a_fit(mpirun):
    shutil.copytree(mpirun.springtide.scenes / "fit", mpirun.folder, dirs_exist_ok=True)
    words = ["fit", "beam.fit.toml", "--backend", "cpu", "--threads", 1, "--evaluations", 30]
    alone = mpirun.json(1, *words, "-o", "1.csv")
    shared = mpirun.json(4, *words, "-o", "4.csv")
    assert shared["parameters"] == alone["parameters"]
    assert shared["simulated"] == 30
    assert (mpirun.folder / "4.csv").read_text() == (mpirun.folder / "1.csv").read_text()
    assert (mpirun.folder / "4.svg").exists()


def test_the_reference_solver_runs_on_one_of_the_ranks(mpirun):
    words = [*EVERYTHING, "--backend", "reference", "--steps", 5]
    mpirun(1, *words, "-o", "1.h5")
    assert "rank 0 alone" in mpirun(2, *words, "-o", "2.h5").stderr
    assert differences(contents(mpirun.folder / "2.h5"), contents(mpirun.folder / "1.h5")) == []


def test_bench_compares_ranks_with_one(mpirun):
    mpirun.env |= SETTINGS["openmpi"]  # It takes whichever mpirun is on the path.
    words = ["bench", "--only", "ranks", "--size", "tiny", "--backend", "cpu"]
    report = mpirun.json(1, *words)
    figures = {row["name"]: row["value"] for row in report["targets"]}
    assert figures["weak_scaling"] > 0
    assert figures["imbalance"] >= 1
    runs = report["ranks"]["weak_scaling"]
    assert runs["shared"]["particles"] == runs["shared"]["ranks"] * runs["alone"]["particles"]
