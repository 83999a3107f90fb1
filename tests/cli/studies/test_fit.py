"""springtide fit, as a user runs it."""

import csv
import re
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

# A mass on a spring, let go from rest. It swings between 0 and -2 m g / k.
SPRING = """
[simulation]
duration = 1.0
time_step = 0.002
[output]
interval = 1.0
probe_interval = 0.01
[[network]]
name = "bob"
points = [[0, 0, 1], [0, 0, 0]]
springs = [[0, 1]]
mass = 1
stiffness = 100
pinned = [0]
[probes]
bob = { kind = "position", of = "bob", at = [0, 0, 0] }
"""
STIFFNESS = '[parameters]\nk = { key = "network.bob.stiffness", min = 50, max = 200 }\n'
MATCH = f'{STIFFNESS}[data]\nfile = "swing.csv"\n'
CPU = ["--backend", "cpu", "--threads", "2"]


@pytest.fixture
def write_fit(tmp_path):
    (tmp_path / "spring.toml").write_text(SPRING)
    times = np.linspace(0, 1, 51)
    drop = 9.81 / 120 * (np.cos(np.sqrt(120) * times) - 1)
    rows = "".join(f"{t:.6g},{1000 * z:.6g}\n" for t, z in zip(times, drop, strict=True))
    (tmp_path / "swing.csv").write_text("time,bob_z (mm)\n" + rows)

    def write(text):
        (tmp_path / "my.toml").write_text('scene = "spring.toml"\n' + text)
        return "my.toml"

    return write


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()[1:]))


def record_with_noise(springtide, name, columns, values):
    """Puts the shipped fit in the test's folder, with new data from other values."""
    for file in (f"{name}.toml", f"{name}.fit.toml"):
        shutil.copy(springtide.scenes / "fit" / file, springtide.folder)
    springtide("run", f"{name}.toml", *CPU, *(f"--set={key}={value}" for key, value in values))
    springtide("export", f"{name}.h5", "-o", "exact.csv")
    exact = np.genfromtxt(springtide.folder / "exact.csv", delimiter=",", names=True)
    random = np.random.default_rng(7)
    noisy = [exact[c] + random.normal(0, 0.01 * abs(exact[c]).max(), len(exact)) for c in columns]
    table = np.transpose([exact["time"], *noisy])
    header = ",".join(["time", *columns])
    np.savetxt(springtide.folder / f"{name}.csv", table, delimiter=",", header=header, comments="")
    return f"{name}.fit.toml"


@pytest.mark.slow
def test_a_beams_modulus_and_damping_come_back_to_2_percent(springtide):
    values = [("body.beam.youngs_modulus", 2.7e5), ("body.beam.damping", 420)]
    fit = record_with_noise(springtide, "beam", ["tip_z"], values)
    result = springtide.json("fit", fit)
    assert result["parameters"] == pytest.approx({"modulus": 2.7e5, "damping": 420}, rel=0.02)
    assert result["status"] == "converged"


@pytest.mark.slow
def test_a_fluids_viscosity_comes_back_to_2_percent(springtide):
    values = [("fluid.oil.viscosity", 7e-4)]
    fit = record_with_noise(springtide, "oil", ["near_x", "centre_x"], values)
    result = springtide.json("fit", fit)
    assert result["parameters"] == pytest.approx({"viscosity": 7e-4}, rel=0.02)
    assert result["status"] == "converged"


@pytest.mark.slow
def test_the_shipped_fits_find_what_they_say_by_gradients(springtide):
    def fit(name):
        path = springtide.scenes / "fit" / f"{name}.fit.toml"
        return springtide.json("fit", path, "--method", "l-bfgs")

    assert fit("beam")["parameters"] == pytest.approx({"modulus": 2e5, "damping": 500}, rel=0.02)
    assert fit("oil")["parameters"] == pytest.approx({"viscosity": 1e-3}, rel=0.02)
    assert -1e-4 < fit("softest")["constraints"][0]["gap"] <= 0


def test_it_matches_an_exact_solution_and_plots_it(springtide, write_fit, backend, tmp_path):
    result = springtide.json("fit", write_fit(MATCH), "--backend", backend, "--method", "l-bfgs")
    assert result["parameters"]["k"] == pytest.approx(120, rel=2e-3)
    assert 0 < result["objective"] < 1e-4
    assert result["overrides"] == [f"network.bob.stiffness={result['parameters']['k']}"]
    rows = rows_of(tmp_path / "my.fit.csv")
    assert len(rows) == result["simulated"] <= result["evaluations"]
    assert min(float(row["objective"]) for row in rows) == result["objective"]
    texts = set(ElementTree.parse(tmp_path / "my.fit.svg").getroot().itertext())
    assert {"bob_z", "measured", "best fit", "The search"} <= texts


@pytest.mark.parametrize("method", ["cma-es", "l-bfgs"])
def test_an_expression_is_minimised_within_its_constraints(springtide, write_fit, method):
    # 2 m g / k <= 0.15 and k <= 160 leave room for at most m = 0.15 * 160 / (2 g).
    fit = write_fit("""
minimise = "-m"
constraints = ["bob_z.peak <= 0.15", "k < 160 and m > 0.6"]
set = ["network.bob.mass=[1, {m}]", "output.probe_interval=0.002", "simulation.duration=0.6"]
[parameters]
k = { key = "network.bob.stiffness", min = 50, max = 200 }
m = { min = 0.5, max = 1.5 }
""")
    result = springtide.json("fit", fit, *CPU, "--method", method)
    assert result["parameters"] == pytest.approx({"k": 160, "m": 24 / 19.62}, rel=0.01)
    assert [constraint["holds"] for constraint in result["constraints"]] == [True, True]


@pytest.mark.parametrize(
    ("statistic", "of"),
    [
        ("final", lambda z: z[-1]),
        ("min", np.min),
        ("max", np.max),
        ("peak", lambda z: abs(z).max()),
        ("mean", np.mean),
        ("rms", lambda z: np.sqrt(np.mean(z**2))),
        ("integral", lambda z: 0.395 * z.mean()),
    ],
)
def test_statistics_are_of_the_range(springtide, write_fit, statistic, of):
    fit = write_fit(f'range = [0.105, 0.5]\nminimise = "bob_z.{statistic}"\n{STIFFNESS}')
    result = springtide.json("fit", fit, *CPU, "--evaluations", 1)
    k = result["parameters"]["k"]
    exact = 9.81 / k * (np.cos(np.sqrt(k) * np.linspace(0.105, 0.5, 10001)) - 1)
    assert result["objective"] == pytest.approx(of(exact), abs=3e-4)
    assert (result["status"], result["evaluations"]) == ("stopped", 1)


def test_a_constraint_may_test_for_equality_within_a_side(springtide, write_fit):
    fit = write_fit('constraints = ["if(k == 0, 0, k) >= 150"]\n' + MATCH)
    result = springtide.json("fit", fit, *CPU, "--method", "l-bfgs")
    assert result["parameters"]["k"] >= 150


@pytest.mark.parametrize("method", ["cma-es", "l-bfgs"])
def test_a_parameter_that_has_no_effect_is_not_called_converged(springtide, write_fit, method):
    idle = 'idle = { key = "simulation.spacing", min = 0.01, max = 0.02 }\n'
    fit = write_fit(f'{STIFFNESS}{idle}[data]\nfile = "swing.csv"\n')
    result = springtide.json("fit", fit, *CPU, "--method", method)
    assert result["status"] == "stalled"
    assert result["parameters"]["k"] == pytest.approx(120, rel=2e-3)


def test_constraints_that_cannot_hold_fail_the_fit(springtide, write_fit):
    fit = write_fit('constraints = ["k > 300"]\n' + MATCH)
    result = springtide.json("fit", fit, *CPU, status=1)
    assert (result["status"], result["parameters"]["k"]) == ("infeasible", 200)


def test_variants_that_diverge_are_noted_and_passed_over(springtide, write_fit, tmp_path):
    fit = write_fit(MATCH.replace("max = 200", "max = 1e9, start = 1e3"))
    result = springtide.json("fit", fit, *CPU, "--population", 100)
    assert result["parameters"]["k"] == pytest.approx(120, rel=0.01)
    failed = [row for row in rows_of(tmp_path / "my.fit.csv") if row["failure"]]
    assert failed
    assert all(float(row["k"]) > 1e4 and not row["objective"] for row in failed)
    again = springtide.json("fit", fit, *CPU, "--resume")
    assert (again["simulated"], again["failed"]) == (0, result["failed"])


def test_a_fit_in_which_all_diverge_says_why(springtide, write_fit):
    fit = write_fit(MATCH.replace("min = 50, max = 200", "min = 1e8, max = 1e9"))
    assert "No variant could be run" in springtide("fit", fit, *CPU, status=1).stderr


@pytest.mark.parametrize("method", ["cma-es", "l-bfgs"])
def test_a_resumed_fit_ends_as_an_unbroken_one(springtide, write_fit, tmp_path, method):
    command = ["fit", write_fit(MATCH), *CPU, "--method", method]
    whole = springtide.json(*command, "-o", "whole.csv")
    part = springtide.json(*command, "--evaluations", 11)
    assert "--resume" in springtide(*command, status=2).stderr
    rest = springtide.json(*command, "--resume")
    assert rest["simulated"] == whole["simulated"] - part["simulated"] > 0
    assert (rest["parameters"], rest["evaluations"]) == (whole["parameters"], whole["evaluations"])
    assert (tmp_path / "my.fit.csv").read_text() == (tmp_path / "whole.csv").read_text()


def test_a_signal_stops_it_with_nothing_lost(springtide, tmp_path):
    command = ["fit", springtide.scenes / "fit/beam.fit.toml", *CPU, "--population", "4"]
    with subprocess.Popen(
        [springtide.path, *command], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as process:
        assert any(line.startswith("generation 1:") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.stderr.read()
    assert process.returncode == 1
    done = len(rows_of(tmp_path / "beam.fit.csv"))
    assert done >= 4
    assert springtide.json(*command, "--resume", "--evaluations", 4)["simulated"] == 0


def test_other_data_or_another_file_is_not_resumed(springtide, write_fit, tmp_path):
    command = ["fit", write_fit(MATCH), *CPU, "--evaluations", 2]
    springtide(*command)
    before = (tmp_path / "my.fit.csv").read_text()
    changed = springtide(*command, "--resume", "--set", "network.bob.mass=2", status=2)
    assert "has changed" in changed.stderr
    finer = springtide(*command, "--resume", "--precision", "double", status=2)
    assert "another precision" in finer.stderr
    (tmp_path / "swing.csv").write_text("time,bob_z\n0,0\n0.5,-0.1\n")
    assert "has changed" in springtide(*command, "--resume", status=2).stderr
    assert (tmp_path / "my.fit.csv").read_text() == before
    over_the_data = springtide(*command, "-o", "swing.csv", "--overwrite", status=2)
    assert "would replace the input" in over_the_data.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STIFFNESS, r'my.toml:1:1: .* \[data\] table to match, or "minimise"'),
        ("minimize = 'k'\n" + STIFFNESS, r'my.toml:2:1: .* Did you mean "minimise"'),
        ("minimise = 'k + bob_z.mx'\n" + STIFFNESS, r'my.toml:2:17: .* "bob_z.max"'),
        ("minimise = 'misfit'\n" + STIFFNESS, r'my.toml:2:13: .*"misfit"'),
        ("minimise = 'k > 1'\n" + STIFFNESS, r"my.toml:2:12: .* one number"),
        ("constraints = ['k + 1']\n" + MATCH, r"my.toml:2:16: a constraint must compare"),
        ("constraints = ['k == 99']\n" + MATCH, r"my.toml:2:16: .*abs\(a - b\)"),
        ("constraints = ['k > 60 or k != 99']\n" + MATCH, r"my.toml:2:16: .*compares with <"),
        ("constraints = ['not (k < 99)']\n" + MATCH, r"my.toml:2:16: .*compares with <"),
        ("range = [2, 3]\n" + MATCH, r"the scene ends at 1 s"),
        ("range = [1]\n" + MATCH, r"my.toml:2:9: .* two times"),
        (MATCH.replace("stiffness", "stifness"), r'my.toml:3:5: .* Did you mean "stiffness"'),
        (MATCH.replace("min = 50", "min = -5"), r"my.toml:3:5: .* not -5"),
        (MATCH.replace("min = 50", "min = 500"), r'my.toml:3:\d+: "max" .* above "min"'),
        (MATCH.replace("200", "200, start = 1"), r'my.toml:3:\d+: "start" .* at least 50'),
        (MATCH.replace('key = "network.bob.stiffness", ', ""), r'my.toml:3:5: .* no "k" in'),
        (MATCH.replace("k =", "sin ="), r"my.toml:3:7: .* cannot be a parameter's name"),
        (MATCH + "weights = { bob_w = 2 }", r'my.toml:6:21: the scene has no probe "bob_w"'),
        (MATCH + "columns = { depth = 'bob_z' }", r"my.toml:4:1: .*depth"),
        (MATCH + "[search]\npopulation = 2", r"my.toml:7:14: .* at least 4"),
    ],
)
def test_a_mistake_is_told_at_its_place(springtide, write_fit, tmp_path, text, message):
    assert re.search(message, springtide("fit", write_fit(text), *CPU, status=2).stderr)
    assert not list(tmp_path.glob("my.fit*"))
