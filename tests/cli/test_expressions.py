"""Scenes with expressions, as users run them."""

import os

import h5py
import numpy as np
import pytest
from conftest import ROOT
from run_files import contents, differences

EVERYTHING = ROOT / "tests/solvers/formulas/everything.toml"


def test_a_run_with_expressions_resumes_to_the_same_bits(springtide, backend):
    words = ["run", EVERYTHING, "--deterministic", "--backend", backend]
    steps = springtide.json(*words, "-o", "whole.h5")["steps"]
    springtide(*words, "-o", "parts.h5", "--steps", steps * 2 // 3)
    with h5py.File(springtide.folder / "parts.h5.checkpoint") as state:
        assert len(state["solids/broken_springs"]) == 2
    assert springtide.json(*words, "-o", "parts.h5", "--resume")["resumed_from"] > 0
    found = contents(springtide.folder / "parts.h5")
    assert differences(found, contents(springtide.folder / "whole.h5")) == []


def test_the_reference_goes_on_from_a_device_but_not_with_another_parameter(springtide):
    words = ["run", EVERYTHING, "-o", "run.h5", "--resume"]
    springtide(*words, "--backend", "cpu", "--until", 0.075)
    refusal = springtide(*words, "--set", "parameters.omega=41", status=2).stderr
    assert "parameters.omega: was 40, now 41" in refusal
    springtide(*words, "--backend", "reference", "--until", 0.08)
    with h5py.File(springtide.folder / "run.h5.checkpoint") as state:
        assert len(state["solids/broken_springs"]) == 2


def test_a_parameter_turns_the_stirred_tank_the_other_way(springtide):
    currents = []
    for strength in (8, -8):
        words = ["--set", "simulation.spacing=0.025", "--set", f"parameters.strength={strength}"]
        scene = springtide.scenes / "stirred_tank.toml"
        springtide("run", scene, *words, "--until", 0.5, "--backend", "cpu", "--overwrite")
        with h5py.File(springtide.folder / "stirred_tank.h5") as run:
            currents.append(run["probes/current"][-1, 0])
    assert currents[0] < -0.3
    assert np.isclose(currents[1], -currents[0], rtol=0.2)


def test_check_lists_forces_and_parameters_and_validate_holds(springtide):
    scene = [springtide.scenes / "bungee.toml", "--set", "parameters.wind=9"]
    report = springtide.json("check", *scene)
    assert report["forces"] == [{"name": "air", "on": ["cord"]}]
    assert report["parameters"] == {"hardening": 0.5, "wind": 9, "terminal": 50}
    assert report["solids"][0]["spring_law"]
    assert report["warnings"] == []
    springtide("validate", *scene, "--backend", "cpu")


def test_nvrtc_is_needed_only_for_expressions_on_cuda(springtide):
    reason = springtide.json("devices")["unavailable"].get("cuda")
    if reason:
        pytest.skip(reason)
    without = {**os.environ, "SPRINGTIDE_NVRTC": str(springtide.folder / "missing.so")}
    springtide("run", *springtide.dam, "--backend", "cuda", "--steps", 1, env=without)
    message = springtide("run", EVERYTHING, "--backend", "cuda", status=1, env=without).stderr
    assert "need NVRTC" in message
    assert "--backend opencl" in message
