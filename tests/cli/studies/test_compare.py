"""`compare` and `export`, against NumPy."""

import csv
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import h5py
import numpy as np
import pytest
from conftest import Program

SCENE = """
simulation = { dimensions = 2, spacing = 0.05, duration = 0.2 }
output = { interval = 0.1, probe_interval = 0.005 }
fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.5, 0, 0.5] } }]
wall = [{ name = "tank", container = true, box = { min = [0, 0, 0], max = [1, 0, 1] } }]
[probes]
H1 = { kind = "height", at = [0.4, 0, 0] }
P1 = { kind = "pressure", at = [0.1, 0, 0] }
load = { kind = "force", of = "tank" }
'=<b>"a", b' = { kind = "front", of = "water", direction = "+x" }
load_y = { kind = "height", at = [0.1, 0, 0] }
"""
ODD = '=<b>"a", b'
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("made"))
    (program.folder / "run.toml").write_text(SCENE)
    program("run", "run.toml", "--backend", "cpu", "--threads", 1, "--deterministic")
    return program.folder / "run.h5"


@pytest.fixture
def probes(made, tmp_path):
    """Puts run.h5 in the test's folder, and gives its probes."""
    with h5py.File(shutil.copy(made, tmp_path)) as run:
        return {name: data[:] for name, data in run["probes"].items()}


def save(springtide, header, *columns, **how):
    how = {"delimiter": ",", "comments": "", **how}
    np.savetxt(springtide.folder / "data.csv", np.transpose(columns), header=header, **how)


def scores(springtide, *words, status=0):
    report = springtide.json("compare", "run.h5", "data.csv", *words, status=status)
    return {probe["name"]: probe for probe in report["probes"]}


def replace_probes(springtide, **series):
    with h5py.File(springtide.folder / "run.h5", "r+") as run:
        for name, values in series.items():
            run["probes"][name].resize(len(values), axis=0)
            run["probes"][name][:] = values


def test_the_scores_are_numpys_over_the_overlap_without_missing_cells(springtide, probes):
    random = np.random.default_rng(1)
    time, height = random.uniform(-0.05, 0.3, 200), random.normal(0.4, 0.1, 200)
    height[::7] = np.nan
    save(springtide, "h1,time", height, time)
    for words, low, high in (([], 0, 0.2), (["--range", 0.05, 0.1], 0.05, 0.1)):
        used = (time >= low) & (time <= high) & ~np.isnan(height)
        errors = np.interp(time[used], probes["time"], probes["H1"]) - height[used]
        expected = {
            "rms": np.sqrt(np.mean(errors**2)),
            "relative_l2": np.linalg.norm(errors) / np.linalg.norm(height[used]),
            "max_error": abs(errors).max(),
            "max_error_at": time[used][abs(errors).argmax()],
            "bias": errors.mean(),
            "samples": used.sum(),
        }
        found = scores(springtide, *words)["H1"]
        assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-12)


def test_both_curves_are_averaged_over_the_same_seconds_at_any_rate(springtide, probes):
    time = np.arange(301) / 1000
    pressure = np.random.default_rng(2).normal(3000, 500, len(time))
    save(springtide, "t,P1", time, pressure)

    def averaged(x, y):
        # Every corner of either curve is on the grid, so midpoints integrate them exactly.
        middles = np.interp(np.arange(200) / 1000 + 0.0005, x, y)
        return np.array([middles[max(0, k - 10) : k + 10].mean() for k in range(201)])

    measured = averaged(time, pressure)
    errors = averaged(probes["time"], probes["P1"]) - measured
    found = scores(springtide, "--smooth", 0.02)["P1"]["relative_l2"]
    assert found == pytest.approx(np.linalg.norm(errors) / np.linalg.norm(measured), rel=1e-9)


def test_a_limit_sets_the_exit_status(springtide, probes):
    save(springtide, "time,H1,P1", probes["time"], probes["H1"] + 0.002, probes["P1"] / 1.2)
    found = scores(springtide, "--limit", "10%", status=1)
    assert (found["H1"]["passed"], found["P1"]["passed"]) == (True, False)
    scores(springtide, "--limit", 0.21)
    assert list(scores(springtide, "--probes", "h1", "--rms-limit", 0.0021)) == ["H1"]
    scores(springtide, "--probes", "h1", "--rms-limit", 0.0019, status=1)


def test_an_export_is_exact_and_compares_with_no_error(springtide, probes):
    springtide("export", "run.h5", "-o", "data.csv")
    header, *rows = csv.reader((springtide.folder / "data.csv").read_text().splitlines())
    assert header == ["time", "H1", "P1", "load_x", "load__y", "load_z", "'" + ODD, "load_y"]
    assert np.array_equal(np.array(rows, float), np.column_stack(list(probes.values())))
    found = scores(springtide, "--limit", 0, "--plot", "plot.svg")
    assert [(it["max_error"], it["samples"]) for it in found.values()] == [(0, 41)] * 7
    texts = {text.text for text in ET.parse(springtide.folder / "plot.svg").iter(SVG + "text")}
    assert {ODD, "P1 (Pa)", "time (s)"} <= texts

    springtide("export", "run.h5", "--probes", "p1,load.z")
    assert (springtide.folder / "run.csv").read_text().startswith("time,P1,load_z\n")


@pytest.mark.parametrize(
    ("header", "how"),
    [
        ("Time (ms),H1 [mm],load.z (kN/m)", {}),
        ("t_ms;h1_mm;LOAD Z / kN/m", {"delimiter": ";", "encoding": "utf-8-sig"}),
        ("Tank 3\n\ntime\tH1\tload[z]\nms\t(mm)\tkN/m", {"delimiter": "\t", "newline": "\r\n"}),
        ("t (ms) H1 [mm] load_z (kN/m)", {"delimiter": " "}),
        ("```\nt（ms）,H1（mm）,load_z（kN/m）", {"footer": "```", "encoding": "utf-8"}),
        ("Tank 3\nt (ms) H1(mm) load_z(kN/m)", {"delimiter": " ", "comments": "# "}),
    ],
)
def test_names_and_units_are_read_as_people_write_them(springtide, probes, header, how):
    columns = probes["time"] * 1e3, probes["H1"] * 1e3, probes["load"][:, 2] / 1e3
    save(springtide, header, *columns, **how)
    found = scores(springtide, "--limit", 1e-12)
    assert {name: it["samples"] for name, it in found.items()} == {"H1": 41, "load_z": 41}


def test_columns_can_be_paired_scaled_and_taken_as_displacements(springtide, probes):
    save(springtide, "tau,Z", probes["time"] / 4, (probes["H1"] - probes["H1"][0]) * 2)
    words = ["--by", "tau", "--scale", "tau=4", "--column", "Z=H1", "--scale", "Z=0.5"]
    assert scores(springtide, *words, "--displacement", "--limit", 0)["H1"]["samples"] == 41


def test_the_size_of_a_displacement_is_the_length_of_the_change(springtide, probes):
    moved = np.linalg.norm(probes["load"] - probes["load"][0], axis=1)
    save(springtide, "time,load_magnitude", probes["time"], moved)
    assert scores(springtide, "--displacement")["load_magnitude"]["relative_l2"] < 1e-12


def test_what_has_no_match_is_named(springtide, probes):
    save(springtide, "time,H1,P 1,load", probes["time"], *[probes["H1"]] * 3)
    told = springtide("compare", "run.h5", "data.csv").stderr
    assert '"P 1" matches nothing in the run. Did you mean "P1"?' in told
    assert "load is a vector" in told
    assert "No column matches P1, load_x" in told


@pytest.mark.parametrize(
    ("table", "words", "cause"),
    [
        ("time,H_1\n0,1\n", [], 'Did you mean "H1"?'),
        ("time,H1\n5,1\n6,1\n", [], "from 5 to 6 s, and the run from 0 to 0.2 s"),
        ("time,H1,P1\n0,1,\n0.1,1,\n", ["--limit", "9"], '"P1" has no overlap'),
        ("time,H1\n0,1\n0.1,1\n0.2,high\n", [], 'data.csv:4: "high" in column "H1"'),
        ("time,H1\n", [], "no rows"),
        ("time;H1\n0;1\n0,1;1.200,5\n", [], "thousands"),
        ("time\tH1\n0\t12,500\n1\t-123,456\n", [], "may group thousands"),
        ("time,H1 (kPa)\n0,1\n", [], "is in kPa"),
        ("time,H1,h1\n0,1,2\n", [], "columns 2 and 3 both match"),
        ("y,H1\n0,1\n", [], "--by"),
        ("0,1\n0.1,1\n", [], "no header"),
        ("time,H1\n0,1\n", ["--probes", "H1,P1"], 'no column matches "P1"'),
        ("time,H1\n0,1\n", ["--probes", "lod_x"], 'Did you mean "load_x"?'),
        ("time,H1\n0,1\n", ["--limit", "nan"], "--limit"),
        ("time,H1\n0,1\n", ["--range", "1", "0"], "--range"),
        ("z,vx\n0,1\n", ["--along", "z"], "--at"),
        ("z,vx\n0,1\n", ["--along", "z", "--at", 0, 0, 0, "--average", 4], "only 3 frames up to"),
        ("z,vx\n0,1\n", ["--along", "y", "--at", "0", "0", "0"], "2-D"),
        ("z,vx\n0,1\n", ["--along", "z", "--at", "5", "0", "0"], "no overlap"),
    ],
)
def test_bad_input_exits_with_2_and_makes_no_plot(springtide, probes, table, words, cause):
    (springtide.folder / "data.csv").write_text(table)
    told = springtide("compare", "run.h5", "data.csv", "--plot", "plot.svg", *words, status=2)
    assert cause in told.stderr
    assert not (springtide.folder / "plot.svg").exists()


def test_outputs_replace_nothing_unless_asked_and_never_an_input(springtide, probes):
    springtide("export", "run.h5")
    (springtide.folder / "plot.svg").write_text("precious")
    plot = ["compare", "run.h5", "run.csv", "--plot"]
    assert "--overwrite" in springtide("export", "run.h5", status=2).stderr
    assert "--overwrite" in springtide(*plot, "plot.svg", status=2).stderr
    assert (springtide.folder / "plot.svg").read_text() == "precious"
    assert "the input" in springtide(*plot, "run.csv", "--overwrite", status=2).stderr
    assert ".svg" in springtide(*plot, "plot.png", status=2).stderr
    springtide(*plot, "plot.svg", "--overwrite")


def test_a_long_series_makes_a_small_plot_that_keeps_its_peaks(springtide, probes):
    time = np.linspace(0, 1, 50001)
    noise = np.random.default_rng(3).uniform(-1, 1, len(time))
    noise[[12345, 40000]] = 100, -50
    replace_probes(springtide, time=time, P1=noise)
    save(springtide, "time,P1", time, noise)
    scores(springtide, "--plot", "plot.svg")
    svg = (springtide.folder / "plot.svg").read_text()
    assert len(svg) < 15000
    lines = re.findall(r'd="M\d+ \d+l([^M]+)M', svg)
    assert len(lines) == 2
    for line in lines:
        x, y = np.array(re.findall(r"-?\d+", line), int).reshape(-1, 2).cumsum(axis=0).T
        assert x[[y.argmin(), y.argmax()]] / x[-1] == pytest.approx([0.2469, 0.8], abs=0.001)
        assert y.min() / y.max() == pytest.approx(-2, rel=0.05)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_profile_of_a_linear_field_is_exact_up_to_the_walls(springtide, dimensions):
    (springtide.folder / "run.toml").write_text(re.sub(r"0, (0.5|1)\] }", r"0.3, \1] }", SCENE))
    words = ["--set", f"simulation.dimensions={dimensions}", "--precision", "double"]
    springtide("run", "run.toml", "--steps", 1, "--backend", "cpu", "--threads", 1, *words)
    slope = np.array([2, 3 * (dimensions - 2), -5])
    with h5py.File(springtide.folder / "run.h5", "r+") as run:
        grid = run["VTKHDF"]
        first = grid["Steps/PointOffsets"][-1]
        points = grid["Points"][first:]
        points += np.random.default_rng(4).uniform(-0.008, 0.008, points.shape)
        grid["Points"][first:] = points
        grid["PointData/velocity"][first:, 0] = 1 + points @ slope
    z = np.array([0, 0.01, 0.2, 0.33, 0.5, 0.9])
    save(springtide, "y,Re100,Re1000", z, 1 + 0.1 * slope[1] - 5 * z, z)
    line = ["--along", "z", "--at", 0, 0.1, 0, "--column", "re100=velocity_x"]
    found = scores(springtide, *line)["vx"]
    assert found["samples"] == 5  # The last is in the air.
    assert found["max_error"] < 1e-12
    assert scores(springtide, *line, "--frame", 0)["vx"]["relative_l2"] == 1


def test_kleefsmans_measurements_are_read_whole(springtide, probes, data):
    path = data / "experiments/kleefsman.csv"
    measured = np.genfromtxt(path, delimiter=",", names=True)
    replace_probes(springtide, time=[0, 7], P1=[0, 0], H1=[0, 0])
    found = springtide.json("compare", "run.h5", path)["probes"]
    assert [(it["name"], it["samples"]) for it in found] == [
        ("P1", len(measured)),
        ("H1", len(measured)),
    ]
    for probe in found:
        assert probe["rms"] == pytest.approx(np.sqrt(np.mean(measured[probe["name"]] ** 2)))


def test_the_first_example_in_the_docs_works(springtide):
    page = (springtide.scenes.parent / "docs/compare.md").read_text()
    (springtide.folder / "scenes").symlink_to(springtide.scenes)
    script = f'springtide() {{ "{springtide.path}" "$@"; }}\n'
    script += page.split("```sh\n")[1].split("```")[0]
    subprocess.run(["sh", "-ec", script], cwd=springtide.folder, check=True, capture_output=True)
    assert "front (m)" in (springtide.folder / "front.svg").read_text()
