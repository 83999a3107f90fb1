"""Reads run files as users do, and holds them against an unbroken run."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

LONG_RUNS = Path(__file__).resolve().parents[1] / "long_runs"
ON_CPU = ["--backend", "cpu", "--threads", "1", "--deterministic"]


def contents(path):
    """Every dataset, and the attributes that do not say how the run was started."""
    with h5py.File(path) as file:
        found = {name: file.attrs[name] for name in ("status", "steps", "lost")}
        found["NSteps"] = file["VTKHDF/Steps"].attrs["NSteps"]

        def add(name, item):
            if isinstance(item, h5py.Dataset):
                found[name] = item[()]

        file.visititems(add)
    return found


def same_bits(one, other):
    one, other = np.asarray(one), np.asarray(other)
    if one.dtype.kind in "OU":
        return np.array_equal(one, other)
    return (one.shape, one.dtype, one.tobytes()) == (other.shape, other.dtype, other.tobytes())


def differences(found, expected):
    names = sorted(found.keys() | expected.keys())
    return [n for n in names if n not in found or not same_bits(found[n], expected.get(n, ()))]


def check_start_of(found, whole):
    """It is the first frames and samples of `whole`, and its datasets agree on how many."""
    frames = found["NSteps"]
    rows = whole["VTKHDF/NumberOfPoints"][:frames].sum()
    assert frames > 0
    assert whole.keys() - found.keys() <= {"broken_springs"}
    assert found["probes/time"][-1] >= found["VTKHDF/Steps/Values"][-1]
    for name, values in found.items():
        if not isinstance(values, np.ndarray):
            continue
        length = frames
        if name.startswith(("VTKHDF/Points", "VTKHDF/PointData/")):
            length = rows
        elif name.startswith("probes/"):
            length = len(found["probes/time"])
        elif name.startswith(("objects/", "scenery/")):
            length = None
        elif name == "VTKHDF/Offsets":
            length = 2 * frames
        elif name == "VTKHDF/Connectivity":
            length = found["VTKHDF/NumberOfPoints"].max()
        elif name == "broken_springs":
            length = int(found["diagnostics/broken_springs"][-1])
        assert same_bits(values, whole[name][:length]), name


def check_in_vtk(path, found):
    """VTK finds as many frames, and the same last one."""
    hdf = pytest.importorskip("vtkmodules.vtkIOHDF")
    support = pytest.importorskip("vtkmodules.util.numpy_support")
    reader = hdf.vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    assert reader.GetNumberOfSteps() == found["NSteps"]
    reader.UpdateTimeStep(found["VTKHDF/Steps/Values"][-1])
    grid = reader.GetOutput()
    last = slice(found["VTKHDF/Steps/PointOffsets"][-1], None)
    assert same_bits(support.vtk_to_numpy(grid.GetPoints().GetData()), found["VTKHDF/Points"][last])
    velocity = support.vtk_to_numpy(grid.GetPointData().GetArray("velocity"))
    assert same_bits(velocity, found["VTKHDF/PointData/velocity"][last])


def with_fault(springtide, fault, call):
    """The environment for long_runs/faults.cpp."""
    library = Path(springtide.path).with_name("libspringtide_faults.so")
    assert library.exists()
    return os.environ | {
        "LD_PRELOAD": str(library),
        "FAULT": fault,
        "FAULT_AT": str(call),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }


def dam(springtide, until):
    often = ["--set", "output.interval=0.002", "--set", "output.probe_interval=0.001"]
    return ["run", *springtide.dam, *often, *ON_CPU, "--until", str(until)]


def unbroken(springtide, words):
    springtide(*words, "-o", "whole.h5")
    return contents(springtide.folder / "whole.h5")


@contextlib.contextmanager
def started(springtide, *words, **options):
    """A run that has written some frames."""
    command = [springtide.path, *words, "-o", "run.h5"]
    with subprocess.Popen(
        command, cwd=springtide.folder, stderr=subprocess.PIPE, text=True, **options
    ) as run:
        try:
            while not (springtide.folder / "run.h5").exists():
                assert run.poll() is None
                time.sleep(0.005)
            yield run
        finally:
            run.kill()
