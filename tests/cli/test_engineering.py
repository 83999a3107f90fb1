"""Scenes with meshes, motion and flows, run as a user would run them."""

import h5py
import numpy as np
import pytest

TANK = """
[simulation]
dimensions = 2
spacing = 0.02
duration = 0.3
[output]
interval = 0.1
[[fluid]]
name = "water"
box = { min = [0, 0, 0], max = [0.2, 0, 0.1] }
[[wall]]
name = "tank"
box = { min = [0, 0, 0], max = [0.2, 0, 0.3] }
container = true
"""


def frames(run, *fields):
    grid = run["VTKHDF"]
    for first, count in zip(grid["Steps/PointOffsets"], grid["NumberOfPoints"], strict=True):
        yield [grid[field][first : first + count] for field in fields]


def turned_back(quaternion, points):
    axis, real = -quaternion[:3], quaternion[3]
    twice = 2 * np.cross(axis, points)
    return points + real * twice + np.cross(axis, twice)


@pytest.mark.parametrize(
    "table",
    [
        "time,x,ry\n0,1,0\n0.4,1.2,40\n",
        "Time (ms),X [mm],ry (rad)\n0,1000,0\n400,1200,0.6981317\n",
        "\ufeffTank path\r\n\r\nRY;T;X\r\n0;0;1\r\n40;0,4;1,2\r\n",
    ],
)
def test_a_wall_follows_a_table_and_the_run_file_holds_its_pose(springtide, table):
    (springtide.folder / "the path.csv").write_bytes(table.encode())
    (springtide.folder / "s.toml").write_text(TANK + 'motion = { table = "the path.csv" }')
    assert springtide.json("run", "s.toml", "--backend", "cpu", "-o", "r.h5")["lost"] == 0
    with h5py.File(springtide.folder / "r.h5") as run:
        rotation, translation = run["wall_poses/rotation"][-1], run["wall_poses/translation"][-1]
        points = list(frames(run, "Points"))[-1][0]
    half = np.radians(30) / 2
    assert rotation == pytest.approx([0, np.sin(half), 0, np.cos(half)])
    centre = turned_back(rotation, np.array([0.25, 0, 0.15]) - translation)
    assert centre == pytest.approx([0.1, 0, 0.15])
    inside = turned_back(rotation, points - translation)[:, [0, 2]]
    assert ((inside > 0) & (inside < [0.2, 0.3])).all()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("time,x\n0,0\n1,1\n1,2\n", "p.csv:4: times must rise"),
        ("time,x\n0,0\n1,\n2,1\n", "p.csv:3: a value is missing"),
        ("time,x\n#DIV/0!,0\n1,1\n2,1\n", 'p.csv:2: "#DIV/0!"'),
        ("time,x (kPa)\n0,0\n1,1\n", "cannot be turned into m"),
        ("time,x\n0,0\n", "at least two rows"),
        ("time,shift\n0,0\n1,1\n", "needs a column headed x, y or z"),
        ("when,x\n0,0\n1,1\n", '"time"'),
    ],
)
def test_a_bad_table_of_motion_is_refused_with_its_place(springtide, table, message):
    (springtide.folder / "p.csv").write_text(table)
    (springtide.folder / "s.toml").write_text(TANK + 'motion = { table = "p.csv" }')
    assert message in springtide("run", "s.toml", "-o", "r.h5", status=2).stderr
    assert not (springtide.folder / "r.h5").exists()


def test_gravity_follows_a_table(springtide):
    (springtide.folder / "g.csv").write_text("time,x\n0,2\n1,8\n")
    (springtide.folder / "s.toml").write_text(
        "[simulation]\nduration = 1\ngravity = { table = 'g.csv' }\n"
        "[[network]]\nname = 'bead'\npoints = [[0, 0, 0]]\nmass = 1\n"
    )
    springtide("run", "s.toml", "--backend", "cpu", "-o", "r.h5")
    with h5py.File(springtide.folder / "r.h5") as run:
        assert run["VTKHDF/Points"][-1] == pytest.approx([2, 0, -9.81 / 2], rel=1e-3)


@pytest.mark.slow
def test_no_particle_leaves_a_shaken_mesh(springtide):
    scene = springtide.scenes / "shaken_tank.toml"
    options = ["--set", "simulation.spacing=0.035", "--set", "output.interval=0.03", "--until", 1.2]
    assert springtide.json("run", scene, *options, "--backend", "cpu", "-o", "r.h5")["lost"] == 0
    lines = [
        line.split() for line in (springtide.scenes / "meshes/tank.obj").read_text().splitlines()
    ]
    corners = np.array([line[1:] for line in lines if line[0] == "v"], float) / 1000
    a, b, c = corners[np.array([line[1:4] for line in lines if line[0] == "f"], int).T - 1]
    normals = np.cross(b - a, c - a)
    with h5py.File(springtide.folder / "r.h5") as run:
        poses = zip(run["wall_poses/rotation"], run["wall_poses/translation"], strict=True)
        for (points,), (rotation, translation) in zip(frames(run, "Points"), poses, strict=True):
            at_rest = turned_back(rotation, points - translation)
            assert (at_rest @ normals.T < (a * normals).sum(axis=1)).all()  # The tank is convex.


@pytest.mark.slow
def test_a_jet_turns_a_wheel_and_frames_grow_past_the_duration(springtide):
    scene = springtide.scenes / "water_wheel.toml"
    options = ["--set", "simulation.spacing=0.025", "--set", "simulation.duration=0.1"]
    report = springtide.json(
        "run", scene, *options, "--until", 0.51, "--backend", "cpu", "-o", "r.h5"
    )
    assert (report["let_in"], report["lost"]) == (2 * 4 * 20, 0)
    with h5py.File(springtide.folder / "r.h5") as run:
        ids, objects = list(frames(run, "PointData/id", "PointData/object"))[-1]
        assert (
            len(set(ids)) == len(ids) == report["particles"] + report["let_in"] - report["let_out"]
        )
        assert (np.diff(objects.astype(int)) >= 0).all()
        assert run["VTKHDF/Connectivity"][:].tolist() == list(
            range(run["VTKHDF/NumberOfPoints"][:].max())
        )
        x, _, z = (run["probes/paddle"][:] - [0, 0, 0.32]).T
    assert np.hypot(x, z) == pytest.approx(0.2, abs=1e-5)
    assert np.unwrap(np.arctan2(z, x))[-1] < -0.3


@pytest.mark.slow
def test_a_coarse_cavity_follows_ghia(springtide, data):
    scene = springtide.scenes / "cavity.toml"
    springtide("run", scene, "--set", "simulation.spacing=0.02", "--backend", "cpu", "-o", "r.h5")
    for table, along, field in [("ghia_u.csv", "z", "vx"), ("ghia_v.csv", "x", "vz")]:
        profile = [
            "--along",
            along,
            "--at",
            0.5,
            0,
            0.5,
            "--column",
            f"Re100={field}",
            "--average",
            30,
        ]
        report = springtide.json("compare", "r.h5", data / "experiments" / table, *profile)
        assert report["probes"][0]["max_error"] < 0.02
    with h5py.File(springtide.folder / "r.h5") as run:
        means = [pressure.mean() for (pressure,) in frames(run, "PointData/pressure")]
    assert abs(means[-1]) < 100  # A fifth of the dynamic pressure of the lid.


DRIFTING = """
simulation = { dimensions = 2, spacing = 0.05, duration = 0.1, gravity = [0, 0, 0] }
fluid = [{ name = "drop", box = { min = [0, 0, 0], max = [0.2, 0, 0.2] }, velocity = [1, 0, 0] }]
[[wall]]
name = "far"
box = { min = [-0.4, 0, 0], max = [-0.2, 0, 0.2] }
"""


def test_until_plans_for_what_comes_after_the_duration(springtide):
    scene = springtide.folder / "s.toml"
    scene.write_text(DRIFTING)
    words = ["run", "s.toml", "--backend", "cpu", "--overwrite"]
    assert springtide.json(*words, "--until", 1.5)["lost"] == 0
    scene.write_text(DRIFTING + "motion = { displacement = '[0, 0, 0.1 * (t > 0.5)]' }")
    springtide(*words)
    assert "jumps at t = 0.5 s" in springtide(*words, "--until", 1, status=2).stderr


def test_a_wave_maker_cannot_push_out_of_the_plane(springtide):
    wave = "motion = { wave = { height = 0.1, period = 1, direction = '+y' } }"
    (springtide.folder / "s.toml").write_text(DRIFTING + wave)
    words = ["check", "s.toml", "--set", "simulation.gravity=[0, 0, -9.81]"]
    assert "cannot lie along y" in springtide(*words, status=2).stderr


def test_a_network_lands_on_a_flat_mesh_with_no_spacing_given(springtide):
    (springtide.folder / "floor.obj").write_text(
        "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4"
    )
    (springtide.folder / "s.toml").write_text("""
simulation = { duration = 0.5 }
wall = [{ name = "floor", mesh = { file = "floor.obj" } }]
probes = { rod = { kind = "position", of = "rod" } }
[[network]]
name = "rod"
points = [[-0.2, 0, 0.1], [0.2, 0, 0.1]]
springs = [[0, 1]]
mass = 1
stiffness = 100
""")
    springtide("run", "s.toml", "--backend", "cpu")
    with h5py.File(springtide.folder / "s.h5") as run:
        assert -0.01 < run["probes/rod"][:, 2].min() < 0.02
