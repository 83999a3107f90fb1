"""springtide bench, at sizes that say nothing of speed."""

import json
import math
import os

import pytest

TINY = ["bench", "--size", "tiny", "--backend", "cpu"]


def test_every_row_of_the_summary_has_a_figure_or_a_reason(springtide):
    # The gauge in the reservoir is told 0.1 m too high, and the wave reaches H1 later than this.
    (springtide.folder / "heights.csv").write_text("time,H1,H4\n0,0,0.65\n0.02,0,0.65\n")
    scratch = springtide.folder / "scratch"
    scratch.mkdir()
    words = [*TINY, "--only", "targets", "--data", "heights.csv", "--json"]
    report = json.loads(springtide(*words, env={**os.environ, "TMPDIR": str(scratch)}).stdout)
    assert not list(scratch.iterdir())
    assert report["size"] == "tiny"
    assert report["failures"] == {}

    targets = {row["name"]: row for row in report["targets"]}
    assert len(targets) == 34
    assert {row["part"] for row in targets.values()} == set(report["seconds"]) - {"total"}
    skipped = {name for name, row in targets.items() if row["skipped"]}
    expected = {"step_4m", "step_1m", "step_82k", "bytes_4m", "opencl", "error_H2", "error_H3"}
    expected.add("sort_opencl")
    assert skipped - {"two_threads"} == expected
    for name, row in targets.items():
        assert set(row) == {"name", "part", "what", "value", "unit", "size", "skipped"}, name
        assert row["value"] is None if name in skipped else math.isfinite(row["value"]), name
    value = {name: row["value"] for name, row in targets.items()}

    run = report["kleefsman"]
    assert (run["particles"], run["frames"], run["time"]) == (600, 5, 0.2)
    assert value["error_H1"] == 0
    assert value["error_H4"] == pytest.approx(100, abs=15)

    frames = report["frames"]
    assert (frames["steps"], frames["frames"], frames["steps_a_frame"]) == (10, 3, 5)
    assert report["setup"]["first_step_seconds"] < value["setup"]
    assert value["capacity"] == 600e-6
    assert 8 < report["cpu"]["tenfold"]["particles"] / report["cpu"]["step"]["particles"] < 12

    for model in ("springs", "elastic"):
        soft = report["soft"][model]
        assert soft["solid_points"] == 6**3
        assert soft["ms_per_step"] == value[f"soft_{model}"]
        assert {"touch_shapes", "touch_bodies"} < set(soft["kernel_ms"])
        assert any("springs" in name for name in soft["kernel_ms"]) == (model == "springs")

    features = report["features"]
    for name, kernel in [
        ("second_fluid", "sph_mixture_pressure"),
        ("shifting", "sph_shift"),
        ("tension", "sph_tension"),
        ("non_newtonian", "sph_shear"),
    ]:
        assert kernel in features[name]["kernel_ms"]
        assert kernel not in features["plain"]["kernel_ms"]
        ratio = features[name]["ms_per_step"] / features["plain"]["ms_per_step"]
        assert value[f"with_{name}"] == pytest.approx(ratio)
    assert features["periodic"]["wall_particles"] < features["plain"]["wall_particles"]
    assert features["double"]["device_bytes"] > 1.5 * features["plain"]["device_bytes"]
    assert [scene["particles"] for scene in report["small"].values()] == [7200, 12777]
    assert report["sort"]["ms"] == {"cpu": value["sort"]}

    for name, stiff in report["stiff"].items():
        seconds = stiff["ms_per_step"] * (stiff["steps"] + 1) / 1e3
        assert value[f"stiff_{name}"] == pytest.approx(seconds)
    assert "choose_substep" in report["stiff"]["plate"]["kernel_ms"]

    coupled = report["coupled"]
    for model in ("elastic", "rigid"):
        fluid, body, both = coupled["fluid"], coupled[model], coupled[f"{model}_in_fluid"]
        assert (fluid["solid_points"], body["particles"]) == (0, 0)
        assert both["solid_points"] == body["solid_points"] == 5**3
        assert both["particles"] == pytest.approx(fluid["particles"], rel=0.1)
        assert "sph_boundary_pressure" in both["kernel_ms"]
        apart = fluid["ms_per_step"] + body["ms_per_step"]
        assert value[f"coupled_{model}"] == pytest.approx(both["ms_per_step"] / apart)


@pytest.mark.parametrize(("sound_speed", "least", "most"), [(100, 1, 1), (5, 0, 0.5)])
def test_soft_water_strays_from_its_rest_density(springtide, sound_speed, least, most):
    # At rest the compression is g × depth / c², which is 1% at 10 m and at 25 mm.
    words = ["--only", "kleefsman", "--set", f"sph.sound_speed={sound_speed}"]
    report = springtide.json(*TINY, *words, "--set", "simulation.duration=0.05")
    run = report["kleefsman"]
    assert least <= run["share_near_rest_density"] <= most
    assert least <= 1 - run["share_compressed"] <= most
    assert set(report["seconds"]) == {"kleefsman", "total"}


def test_what_no_machine_can_hold_is_skipped_with_its_reason(springtide):
    text = springtide(*TINY, "--only", "capacity", "--set", "simulation.spacing=1e-4").stdout
    assert "skipped" in text
    assert "TB of the host's memory" in text


def test_a_part_that_fails_loses_none_of_the_others(springtide):
    words = [*TINY, "--only", "frames,capacity", "--json"]
    result = springtide(*words, status=1, env={**os.environ, "TMPDIR": "no_such_folder"})
    report = json.loads(result.stdout)
    assert "TMPDIR" in report["failures"]["frames"]
    assert report["capacity"]["particles"] == 600


def test_a_size_that_is_refused_loses_none_of_the_other_parts(springtide):
    report = springtide.json(*TINY, "--only", "sph,capacity", "--spacing", 1e-4, status=1)
    assert "particles" in report["failures"]["sph"]
    assert report["capacity"]["particles"] == 600


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "sph,couple"], 'Did you mean "coupled"'),
        (["--size", "huge"], "full, small, tiny"),
        (["--data", "missing.csv"], "missing.csv"),
        (["--only", "soft", "--set", "sph.clf=1"], "clf"),
    ],
)
def test_bad_input_is_refused_before_anything_is_timed(springtide, words, message):
    errors = springtide("bench", *words, status=2).stderr
    assert message in errors
    assert "Using" not in errors


def test_scaling_times_each_scene_of_many_parts(springtide):
    rows = springtide.json(*TINY, "--only", "scaling")["scaling"]
    assert [(row["count"], row["solid_points"]) for row in rows] == [(4, 100), (4, 0), (4, 108)]
    assert all(row["ms_per_step"] > 0 for row in rows)
