"""The choice of a device and a strategy, on machines that are not like ours."""

import os
import subprocess

import numpy as np
import pytest
from run_files import contents, with_fault


def test_a_driver_that_refuses_the_tuned_kernels_runs_the_portable_ones(springtide):
    if reason := springtide.json("devices")["unavailable"].get("opencl"):
        pytest.skip(reason)
    words = ["run", *springtide.dam, "--backend", "opencl", "--steps", 20, "-o"]
    told = springtide(*words, "run.h5", env=with_fault(springtide, "tuned", 0)).stderr
    assert "cannot build the tuned kernels" in told
    springtide(*words, "portable.h5", "--portable")
    found, expected = (contents(springtide.folder / name) for name in ("run.h5", "portable.h5"))
    np.testing.assert_array_equal(found["VTKHDF/Points"], expected["VTKHDF/Points"])


def test_a_gpu_that_the_build_has_no_code_for_is_passed_over_with_the_reason(springtide):
    if reason := springtide.json("devices")["unavailable"].get("cuda"):
        pytest.skip(reason)
    # The driver may then use neither machine code nor PTX. That breaks its OpenCL, which is hidden.
    env = os.environ | {"CUDA_FORCE_PTX_JIT": "1", "CUDA_DISABLE_PTX_JIT": "1"}
    env["OCL_ICD_VENDORS"] = str(springtide.folder)
    words = ["run", *springtide.dam, "--steps", 1, "--overwrite"]
    told = springtide(*words, env=env).stderr
    assert "this build cannot use CUDA on" in told
    assert "Using cuda" not in told
    assert "--backend opencl" in springtide(*words, "--backend", "cuda", env=env, status=2).stderr


@pytest.mark.parametrize("scene", ["cloth_on_sphere", "jelly_drop", "hubs", "dam_break_2d"])
def test_the_cpu_gathers_however_busy_it_is(springtide, scene):
    words = ["run", springtide.scenes / f"{scene}.toml", "--backend", "cpu", "--steps", 0]
    with subprocess.Popen(["yes"], stdout=subprocess.DEVNULL) as load:
        try:
            assert springtide.json(*words)["accumulate"] == "gather"
        finally:
            load.kill()
