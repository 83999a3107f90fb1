"""springtide run --sweep, as a user runs it."""

import csv

import h5py
import numpy as np
import pytest

CPU = ["--backend", "cpu", "--threads", "2", "--deterministic"]


@pytest.fixture
def oil(springtide):
    return ["run", springtide.scenes / "fit/oil.toml", "--set", "simulation.spacing=0.008"]


def contents(path):
    with h5py.File(path) as run:
        return [run[name][:] for name in ("probes/time", "probes/near", "VTKHDF/Points")]


def test_each_variant_is_the_run_that_set_gives(springtide, oil, backend, tmp_path):
    command = [*oil, "--backend", backend, "--deterministic", "--until", 0.05]
    axes = ["fluid.oil.viscosity=1e-4:1e-2:3:log", "wall.lid.velocity=[0.1, 0, 0],[-0.2, 0, 0]"]
    result = springtide.json(*command, "--sweep", axes[0], "--sweep", axes[1])
    rows = list(csv.DictReader((tmp_path / "oil_sweep.csv").read_text().splitlines()))
    assert [row["file"] for row in rows] == [f"oil_00{k}.h5" for k in range(6)]
    assert [row["fluid.oil.viscosity"] for row in rows[::2]] == ["0.0001", "0.001", "0.01"]
    values = result["variants"][3]["values"]
    assert values == {"fluid.oil.viscosity": 0.001, "wall.lid.velocity": "[-0.2, 0, 0]"}

    springtide(*command, *(f"--set={key}={value}" for key, value in values.items()))
    alone = contents(tmp_path / "oil.h5")
    for swept, expected in zip(contents(tmp_path / "oil_003.h5"), alone, strict=True):
        np.testing.assert_allclose(swept, expected, rtol=0, atol=2e-5 * abs(expected).max())
    assert float(rows[3]["near_x"]) == pytest.approx(alone[1][-1, 0], rel=1e-4)


def test_a_variant_that_diverges_leaves_the_rest_to_finish(springtide):
    command = ["run", springtide.scenes / "fit/beam.toml", *CPU, "--until", 0.1]
    command += ["--set", "output.probe_interval=0.05"]
    result = springtide.json(*command, "--sweep", "simulation.time_step=5e-5,0.01,4e-5", status=1)
    assert [one["status"] for one in result["variants"]] == ["finished", "failed", "finished"]
    assert "diverged" in result["variants"][1]["error"]
    assert result["error"].startswith("beam_001.h5 failed")
    seconds = result["seconds"]
    assert min(seconds.values()) >= 0
    assert seconds["setup"] + seconds["stepping"] + seconds["output"] == pytest.approx(
        seconds["total"]
    )


def test_a_resumed_sweep_ends_as_an_unbroken_one(springtide, oil, backend, tmp_path):
    command = [*oil, "--backend", backend, "--deterministic"]
    command += ["--sweep", "fluid.oil.viscosity=1e-3,5e-3"]
    springtide(*command, "--until", 0.05, "-o", "whole.h5")
    springtide(*command, "--until", 0.05, "--steps", 3)
    assert "--resume" in springtide(*command, status=2).stderr
    springtide(*command, "--until", 0.05, "--resume")
    for k in range(2):
        np.testing.assert_equal(
            contents(tmp_path / f"oil_00{k}.h5"), contents(tmp_path / f"whole_00{k}.h5")
        )


def test_variants_that_there_was_no_time_for_are_run_on_resuming(springtide, oil):
    command = [*oil, *CPU, "--until", 0.02, "--sweep", "fluid.oil.density=800:1000:3"]
    result = springtide.json(*command, "--wall-time", 0)
    assert {one["status"] for one in result["variants"]} == {"not started"}
    assert springtide.json(*command, "--resume")["status"] == "finished"


def test_resuming_keeps_the_rows_of_variants_that_are_not_run_again(springtide, oil, tmp_path):
    command = [*oil, *CPU, "--until", 0.02, "--no-checkpoint", "--sweep"]
    springtide(*command, "fluid.oil.density=800,900,1000")
    table = tmp_path / "oil_sweep.csv"
    whole = table.read_text()
    other = springtide(*command, "fluid.oil.density=800,850,900,1000", "--resume", status=2)
    assert "oil_001.h5: it cannot be resumed" in other.stderr
    assert table.read_text() == whole

    command += ["fluid.oil.density=800,900,1000", "--resume"]
    springtide(*command, "--wall-time", 0)
    assert table.read_text() == whole
    (tmp_path / "oil_001.h5").unlink()
    assert springtide.json(*command)["status"] == "finished"
    assert table.read_text() == whole


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("fluid.oil.density", "KEY=A,B,C"),
        ("fluid.oil.density=1,,2", "a value is missing"),
        ("fluid.oil.density=1:2", "FROM:TO:COUNT"),
        ("fluid.oil.density=1:x:3", '"x" is not a number'),
        ("fluid.oil.density=1:2:2.5", "whole number"),
        ("fluid.oil.density=0:2:3:log", "above 0"),
        ("fluid.oil.density=900,-1", "not -1"),
        ("fluid.oil.densty=900,1000", 'Did you mean "density"'),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_runs(springtide, oil, tmp_path, axis, message):
    assert message in springtide(*oil, *CPU, "--sweep", axis, status=2).stderr
    assert not list(tmp_path.iterdir())
