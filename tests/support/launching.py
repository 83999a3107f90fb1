"""Starts the program on several ranks, with either MPI, on this machine alone."""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

# They talk through shared memory and loopback. Ranks outnumber cores, and CI may run as root.
SETTINGS = {
    "openmpi": {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,tcp",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "OMPI_MCA_oob_tcp_if_include": "lo",
    },
    "mpich": {"UCX_TLS": "self,sm", "HYDRA_IFACE": "lo"},
}
LONGEST = 300  # s; a job that takes longer has hung


class Launcher:
    def __init__(self, springtide, mpi="mpich"):
        self.springtide = springtide
        self.folder = springtide.folder
        self.path = shutil.which(f"mpirun.{mpi}")
        if not self.path:
            pytest.skip(f"mpirun.{mpi} is not installed")
        self.env = os.environ | SETTINGS[mpi] | {"POCL_MAX_PTHREAD_COUNT": "1"}

    def command(self, ranks, *words, odd=None):
        """`odd` is one rank's number, and the words that come before and after its command."""
        own = [self.springtide.path, *map(str, words)]
        if ranks == 1:
            return own
        if odd is None:
            return [self.path, "-n", str(ranks), *own]
        rank, before, after = odd
        command = [self.path]
        for k in range(ranks):
            command += ["-n", "1", *([*before, *own, *after] if k == rank else own), ":"]
        return command[:-1]

    def __call__(self, ranks, *words, status=0, odd=None):
        result = subprocess.run(
            self.command(ranks, *words, odd=odd),
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=LONGEST,
            check=False,
        )
        assert status is None or result.returncode == status, result.stderr
        return result

    def json(self, ranks, *words):
        return json.loads(self(ranks, *words, "--json").stdout)

    def start(self, ranks, *words, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
        command = self.command(ranks, *words)
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, **options
        )

    def ranks_of(self, job):
        """The process ids of a job's ranks that are running."""
        found, parents = [], [job.pid]
        while parents:
            process = Path("/proc", str(parents.pop()))
            with contextlib.suppress(OSError):
                for task in (process / "task").iterdir():
                    parents += (task / "children").read_text().split()
                if (process / "exe").resolve() == Path(self.springtide.path):
                    found.append(int(process.name))
        return sorted(found)


def saved_state(run):
    """The arrays of a run's checkpoint, with the fluid in order of where it is."""
    found = {}
    with h5py.File(f"{run}.checkpoint") as file:
        file.visititems(
            lambda name, item: found.update({name: item[()]}) if hasattr(item, "shape") else None
        )
    assert len(set(found["fluid/id"])) == len(found["fluid/id"])
    # No two particles share a box, and a lattice does not lie on the boxes' faces.
    order = np.lexsort(np.floor(found["fluid/position"].reshape(-1, 3) * 9973 + 0.37).T)
    for name, values in found.items():
        if name.startswith("fluid/") and len(values) == len(order) > 1:
            found[name] = values[order]
    return found


def assert_close(found, expected, names, tolerance):
    """To a share of each array's largest value."""
    for name in names:
        one, other = np.asarray(found[name], float), np.asarray(expected[name], float)
        assert one.shape == other.shape, name
        assert np.array_equal(np.isnan(one), np.isnan(other)), name
        scale = np.nanmax(abs(other), initial=1e-6)
        assert np.nanmax(abs(one - other), initial=0) <= tolerance * scale, name
