"""Bodies and networks through the program, and the A/B of the strategies."""

from html.parser import HTMLParser

import h5py
import numpy as np
import pytest

KEYS = {"name", "supported", "ms_per_step", "ms_forces", "error", "repeatable", "bytes"}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_two_masses_are_written_with_their_energy_and_probes(springtide, backend):
    probes = "probes={c={kind='position',of='pair'},b={kind='position',of='pair',at=[1.2,0,0]}}"
    scene = springtide.scenes / "two_masses.toml"
    springtide("run", scene, "--until", 0.3, "--set", probes, "--backend", backend, "-o", "r.h5")
    with h5py.File(springtide.folder / "r.h5") as run:
        assert run["objects/name"].asstr()[:].tolist() == ["pair"]
        assert set(run["VTKHDF/PointData"]) == {"id", "object", "mass", "velocity"}
        energy = run["diagnostics/kinetic_energy"][:] + run["diagnostics/elastic_energy"][:]
        assert energy == pytest.approx(2, rel=1e-4)
        assert run["probes/c"][:, 0] == pytest.approx(0.9, abs=1e-5)
        swing = 0.05 * np.cos(np.sqrt(400 / 3) * run["probes/time"][:])
        assert run["probes/b"][:, 0] == pytest.approx(1.15 + swing, abs=1e-5)


@pytest.mark.parametrize("name", ["jelly_drop", "cantilever", "cloth_on_sphere", "pile", "hubs"])
def test_shipped_scenes_start_cleanly(springtide, name):
    scene = springtide.scenes / f"{name}.toml"
    checked = springtide.json("check", scene)
    assert checked["warnings"] == []
    # With no output due, no step is shortened to land on it.
    no_output = ["--set", "output={interval=100}"]
    report = springtide.json("run", scene, "--steps", 20, "--backend", "cpu", *no_output)
    assert report["lost"] == 0
    assert report["particles"] == sum(solid["particles"] for solid in checked["solids"])
    # The steps still divide the duration evenly, which takes up to one of them off.
    slack = 1 / checked["steps"] + 2e-5
    assert report["time"] == pytest.approx(20 * checked["time_step"], rel=slack)


def test_a_network_loads_its_lists_from_files_beside_the_scene(springtide):
    folder = springtide.folder / "my net"
    folder.mkdir()
    (folder / "points.csv").write_text("mass;z;y;x\n1;0;0;0\n3;0;0;1,2\n")
    (folder / "springs.txt").write_text("0 1\n")
    scene = folder / "net.toml"
    scene.write_text(
        "[simulation]\nduration = 0\n[[network]]\nname = 'n'\npoints = 'points.csv'\n"
        "mass = 'points.csv'\nsprings = 'springs.txt'\nstiffness = 100\nrest_length = 1\n"
    )
    springtide("run", scene, "--backend", "cpu", "-o", "r.h5")
    with h5py.File(springtide.folder / "r.h5") as run:
        assert run["VTKHDF/PointData/mass"][:].tolist() == [1, 3]
        assert run["diagnostics/elastic_energy"][0] == pytest.approx(2, rel=1e-5)
    (folder / "springs.txt").write_text("0 1\n\n1 2\n")
    assert "springs.txt:3: entry 1" in springtide("check", scene, status=2).stderr


def test_fluid_and_solids_share_a_file(springtide):
    bead = "network=[{name='bead',points=[[0.4,0,0.2]],mass=1}]"
    result = springtide("run", *springtide.dam, "--set", bead, "--until", 0.1, "-o", "r.h5")
    assert "networks do not feel fluid" in result.stderr
    with h5py.File(springtide.folder / "r.h5") as run:
        assert run["objects/name"].asstr()[:].tolist() == ["water", "bead"]
        assert run["VTKHDF/PointData/object"][-1] == 1
        assert run["VTKHDF/PointData/pressure"][-1] == 0
        assert run["VTKHDF/Points"][-1, 2] == pytest.approx(0.2 - 9.81 * 0.01 / 2, abs=1e-5)


def test_ab_measures_every_strategy_that_the_device_has(springtide, backend):
    words = ["ab", springtide.scenes / "hubs.toml", "--set", "network.web.hubs.points=500"]
    if backend == "reference":
        assert "only gathers" in springtide(*words, "--backend", backend, status=2).stderr
        return
    report = springtide.json(*words, "--backend", backend)
    strategies = {one["name"]: one for one in report["strategies"]}
    assert list(strategies) == ["gather", "atomic", "cas", "fixed"]
    assert all(set(one) >= KEYS for one in strategies.values())
    ran = [one for one in strategies.values() if one["supported"]]
    listed = [one for one in springtide.json("devices")["devices"] if one["backend"] == backend]
    assert [one["name"] for one in ran] in [one["accumulate"] for one in listed]
    # An error of zero would mean a state at rest, with no forces to get wrong.
    assert all(0 < one["error"] < 1e-4 and one["bytes"] > 0 for one in ran)
    assert strategies["gather"]["repeatable"]
    assert strategies["fixed"]["repeatable"]
    assert report["fastest"] == min(ran, key=lambda one: one["ms_per_step"])["name"]
    assert sum(one["particles"] for one in report["degrees"]) == 500

    standings = report["standings"]
    assert standings["rounds"] >= 11
    assert len(standings["rivals"]) == len(ran) - 1
    assert all(one["least"] <= one["ratio"] <= one["most"] for one in standings["rivals"])
    words_for = {"fastest": "is fastest", "level": "is level with", "too_noisy": "too noisy"}
    assert words_for[standings["outcome"]] in report["verdict"]
    assert report["least_bytes"] == 36 * 500 + 4 * report["springs"]
    for one in ran:
        rate = report["least_bytes"] / one["ms_forces"] / 1e6
        assert one["share_of_peak"] == pytest.approx(rate / report["peak"]["gb_per_second"])
        assert all(report["kernels"][name].endswith(".") for name in one["kernel_ms"])


def test_ab_writes_a_page_that_stands_alone_and_keeps_names_as_text(springtide):
    scene = springtide.folder / "<script>&.toml"
    scene.write_text((springtide.scenes / "hubs.toml").read_text().replace("20000", "200"))
    words = ["ab", scene, "--backend", "cpu", "--accumulate", "gather", "--report", "ab.html"]
    report = springtide.json(*words, "--vary", "precision,maths,layout", "--until", 0.01)
    labels = [one["label"] for one in report["variations"]]
    assert labels == [
        "double precision",
        "fast maths off",
        "structure of arrays",
        "array of structures",
    ]
    assert report["variations"][0]["strategies"][0]["error"] < 1e-10

    text = (springtide.folder / "ab.html").read_text()
    page = Page(text)
    assert "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    assert page.tags.count("svg") >= 4
    assert all(part in page.text for part in [scene.name, "Degree", "transfers", *labels])
    assert "of peak bandwidth" in page.text
    assert report["kernels"]["drift_solids"] in page.text
    assert "already exists" in springtide(*words, status=2).stderr
    assert (springtide.folder / "ab.html").read_text() == text


def test_ab_sweeps_a_fluid_over_sizes(springtide):
    words = ["--backend", "cpu", "--accumulate", "gather", "--vary", "size"]
    report = springtide.json("ab", *springtide.dam, *words)
    sizes = [one["particles"] for one in report["sweep"]["sizes"]]
    assert sizes == sorted(sizes)
    assert 200 in sizes
    assert len(sizes) >= 3
    assert max(one["to"] for one in report["degrees"]) > 20


def test_bench_times_the_lattice_and_the_hubs(springtide):
    lattice, hubs, mesh = springtide.json("bench", "--lattice", 8, "--backend", "cpu")["springs"]
    assert (lattice["points"], lattice["largest_degree"]) == (512, 26)
    assert lattice["springs"] == 3 * 7 * 64 + 6 * 49 * 8 + 4 * 343
    assert hubs["largest_degree"] > 64
    assert (mesh["points"], mesh["springs"]) == (125, 3 * 4 * 25 + 6 * 16 * 5 + 4 * 64)
    assert lattice["ms_forces"] > 0


def test_check_says_what_limits_each_step(springtide):
    report = springtide.json("check", springtide.scenes / "plate_under_water.toml")
    limits = report["step_limits"]
    assert [limit["part"] for limit in limits] == ["fluid", "solids"]
    assert limits[1]["cause"].endswith(' of "plate"')
    assert limits[1]["time_step"] < limits[0]["time_step"] == report["time_step"]
    assert report["substeps"] >= limits[0]["time_step"] / limits[1]["time_step"]


def test_steel_runs_and_resumes_in_double_precision_unless_told_otherwise(springtide):
    words = ["run", springtide.scenes / "cases/steel_beam.toml", "--backend", "cpu"]
    assert springtide.json(*words, "--until", 1e-5)["precision"] == "double"
    assert springtide.json(*words, "--until", 2e-5, "--resume")["precision"] == "double"
    single = ["--until", 1e-5, "--precision", "single", "--overwrite"]
    assert springtide.json(*words, *single)["precision"] == "single"


def test_a_run_stops_and_says_where_when_one_sheet_has_gone_through_another(springtide, backend):
    # A fixed step keeps contact from hardening, so it cannot hold this blow.
    (springtide.folder / "cut.toml").write_text("""
        simulation = { dimensions = 2, spacing = 0.02, duration = 0.004, time_step = 1e-5 }
        output = { interval = 1e-4 }
        [[body]]
        name = "sheet"
        model = "cloth"
        box = { min = [0, 0, 0], max = [0.1, 0, 0.001] }
        pin = { box = { min = [-1, -1, -1], max = [1, 1, 1] } }
        [[body]]
        name = "blade"
        model = "cloth"
        density = 1e6
        velocity = [0, 0, -20]
        box = { min = [0.05, 0, 0.02], max = [0.051, 0, 0.12] }""")
    message = springtide("run", "cut.toml", "--backend", backend, status=1).stderr
    assert "could not be held: by t = 0.001" in message
    assert '"sheet" has gone into "blade" near (0.0505, 0, 0.0005)' in message
    with h5py.File(springtide.folder / "cut.h5") as run:
        assert run.attrs["status"] == "failed"
        assert run["diagnostics/time"][-1] == pytest.approx(0.001)
