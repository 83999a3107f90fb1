"""The run file, as h5py and VTK read it."""

import os
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

LEAKING = """
simulation = { spacing = 0.1, duration = 1.5, gravity = [0, 0, 0], domain = { min = [0, 0, 0], max = [1, 1, 1] } }
output.interval = 0.25
fluid = [{ name = "eau salée", box = { min = [0, 0, 0], max = [1, 0.4, 0.3] }, velocity = [1, 0, 0] }]
probes."débit, \\"x\\"" = { kind = "velocity", at = [0.9, 0.2, 0.15] }
"""  # noqa: E501


def frame(file, index, path):
    first = file["VTKHDF/Steps/PointOffsets"][index]
    return file["VTKHDF"][path][first : first + file["VTKHDF/NumberOfPoints"][index]]


def test_a_run_holds_what_the_format_promises(springtide, backend):
    report = springtide.json("run", *springtide.dam, "--backend", backend, "--until", 0.035)
    assert (report["backend"], report["particles"], report["lost"]) == (backend, 200, 0)
    assert report["time"] == 0.035
    assert set(report["seconds"]) == {"setup", "stepping", "output", "total"}

    with h5py.File(springtide.folder / "dam_break_2d.h5") as file:
        assert file.attrs["format_version"] == 1
        assert file.attrs["status"] == "finished"
        assert file.attrs["scene"] == Path(springtide.dam[0]).read_text()
        assert "--until 0.035" in file.attrs["command"]
        for key in ("backend", "device", "accumulate", "steps"):
            assert file.attrs[key] == report[key]
        assert list(file["objects/name"].asstr()) == ["water"]

        np.testing.assert_allclose(file["VTKHDF/Steps/Values"], [0, 0.01, 0.02, 0.03, 0.035])
        np.testing.assert_allclose(file["probes/time"], [*np.arange(18) * 0.002, 0.035])
        assert file["probes/front"][0] == pytest.approx(0.146)
        assert np.all(np.diff(file["probes/front"]) > 0)

        points = frame(file, 0, "Points")
        pressure = 9810 * (0.292 - points[:, 2])
        np.testing.assert_allclose(frame(file, 0, "PointData/pressure"), pressure, rtol=1e-4)
        assert list(frame(file, 4, "PointData/id")) == list(range(200))
        mass = frame(file, 4, "PointData/mass")
        velocity = frame(file, 4, "PointData/velocity")
        volume = (mass / frame(file, 0, "PointData/density")).sum()
        assert volume == pytest.approx(0.146 * 0.292, rel=1e-5)
        np.testing.assert_allclose(file["diagnostics/momentum"][4], mass @ velocity, rtol=1e-5)
        kinetic = (mass @ velocity**2).sum() / 2
        assert file["diagnostics/kinetic_energy"][4] == pytest.approx(kinetic, rel=1e-5)

        surface = file["objects/walls/points"][:, [0, 2]]
        assert np.abs(np.c_[surface, surface - [0.584, 0.8]]).min(axis=1).max() < 1e-6

        def lacks_units(name, item):
            measured = isinstance(item, h5py.Dataset) and not name.endswith("name")
            return name if measured and "units" not in item.attrs else None

        assert file.visititems(lacks_units) is None


def test_vtk_reads_every_frame_while_particles_are_lost(springtide):
    hdf = pytest.importorskip("vtkmodules.vtkIOHDF")
    support = pytest.importorskip("vtkmodules.util.numpy_support")
    (springtide.folder / "leak.toml").write_text(LEAKING)
    result = springtide("run", "leak.toml", "-o", "leak.vtkhdf")
    assert "120 of 120 particles left the domain" in result.stderr

    reader = hdf.vtkHDFReader()
    reader.SetFileName(str(springtide.folder / "leak.vtkhdf"))
    reader.UpdateInformation()
    assert reader.GetNumberOfSteps() == 7
    with h5py.File(springtide.folder / "leak.vtkhdf") as file:
        assert file["objects/name"].asstr()[0] == "eau salée"
        np.testing.assert_allclose(file["probes"]['débit, "x"'][0], [1, 0, 0], atol=1e-6)
        counts = file["VTKHDF/NumberOfPoints"][:]
        assert (counts[0], counts[4], counts[6]) == (120, 36, 0)
        for index, count in enumerate(counts):
            reader.UpdateTimeStep(0.25 * index)
            grid = reader.GetOutput()
            assert grid.GetNumberOfPoints() == count
            if count == 0:
                continue
            assert grid.GetCell(0).GetNumberOfPoints() == count
            points = support.vtk_to_numpy(grid.GetPoints().GetData())
            np.testing.assert_array_equal(points, frame(file, index, "Points"))
            for name in ("id", "object", "mass", "velocity", "density", "pressure"):
                values = support.vtk_to_numpy(grid.GetPointData().GetArray(name))
                np.testing.assert_array_equal(values, frame(file, index, "PointData/" + name))


def test_points_far_from_the_origin_keep_their_digits(springtide):
    boxes = [
        "fluid.water.box={min=[1e6,0,0],max=[1000000.146,0,0.292]}",
        "wall.tank.box={min=[1e6,0,0],max=[1000000.584,0,0.8]}",
    ]
    springtide("run", *springtide.dam, "--steps", 0, "--set", boxes[0], "--set", boxes[1])
    with h5py.File(springtide.folder / "dam_break_2d.h5") as file:
        assert frame(file, 0, "Points")[:, 0].min() - 1e6 == pytest.approx(0.0073, abs=1e-8)


def test_a_diverged_run_explains_itself_and_keeps_its_frames(springtide, backend):
    too_long = ["--set", "simulation.time_step=0.005", "--set", "output.probe_interval=0.01"]
    too_long += ["--set", "output.interval=0.005"]
    result = springtide("run", *springtide.dam, *too_long, "--backend", backend, status=1)
    assert "The run diverged at t = " in result.stderr
    assert 'of "water", near (' in result.stderr
    with h5py.File(springtide.folder / "dam_break_2d.h5") as file:
        assert file.attrs["status"] == "failed"
        frames = len(file["VTKHDF/Steps/Values"])
        assert f"The {frames} frames up to" in result.stderr
        assert np.isfinite(file["VTKHDF/PointData/velocity"]).all()


def test_an_interrupted_run_ends_on_a_whole_frame(springtide):
    command = [springtide.path, "run", *springtide.dam, "--until", "1e6"]
    with subprocess.Popen(command, cwd=springtide.folder, stderr=subprocess.PIPE, text=True) as run:
        assert any("steps/s" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        assert "Interrupted at t = " in run.communicate()[1]
    assert run.returncode == 1
    summary = springtide.json("info", "dam_break_2d.h5")
    assert summary["status"] == "interrupted"
    with h5py.File(springtide.folder / "dam_break_2d.h5") as file:
        assert len(frame(file, -1, "Points")) == 200
        assert file["probes/time"][-1] == summary["time"] > 0


@pytest.mark.skipif("SPRINGTIDE_TEST_DATA" not in os.environ, reason="needs SPRINGTIDE_TEST_DATA")
@pytest.mark.slow
def test_kleefsman_water_heights_follow_the_experiment(springtide):
    """A million particles on a GPU, and 10,000 without one."""
    has_gpu = any(device["gpu"] for device in springtide.json("devices")["devices"])
    spacing = f"simulation.spacing={0.0088 if has_gpu else 0.04}"
    scene = springtide.scenes / "kleefsman.toml"
    springtide("run", scene, "--set", spacing, "--set", "output.interval=1")

    data = Path(os.environ["SPRINGTIDE_TEST_DATA"]) / "experiments/kleefsman.csv"
    measured = np.genfromtxt(data, delimiter=",", names=True)
    with h5py.File(springtide.folder / "kleefsman.h5") as file:
        times = file["probes/time"][:]
        assert times[-1] == 6
        limits = [0.045, 0.033, 0.028, 0.02] if has_gpu else [0.05, 0.035, 0.041, 0.041]
        for gauge, limit in zip(("H1", "H2", "H3", "H4"), limits, strict=True):
            error = file["probes"][gauge][:] - np.interp(times, measured["time"], measured[gauge])
            assert np.sqrt(np.mean(error**2)) < limit, gauge
