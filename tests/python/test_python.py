"""What Python adds to the C++ API, which tests/api holds to the physics."""

import gc
import importlib
import io
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ROOT, Program

BUILT = Path(Program(None).path).parent / "python"
if not list(BUILT.glob("springtide/_core.*so")):
    pytest.skip("this build has no Python module", allow_module_level=True)
sys.path.insert(0, str(BUILT))
st = importlib.import_module("springtide")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def dam():
    return st.Scene(st.SCENES / "dam_break_2d.toml").with_values({"simulation.spacing": 0.0146})


def test_the_examples_in_the_manual_run():
    blocks = re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    for block in blocks:
        if "import torch" not in block:
            exec(block, names)
    assert names["study"]["fastest"] in {"gather", "atomic", "cas", "fixed"}
    assert names["heights"][0] > names["heights"][-1]
    assert names["swing"].probes()["end"][1] > 0


def test_the_example_for_gpus_runs(dam):
    pytest.importorskip("torch")
    pytest.importorskip("cupy")
    if "cuda" not in [device["backend"] for device in st.devices()]:
        pytest.skip("there is no CUDA device")
    page = (ROOT / "docs/python.md").read_text()
    names = {"springtide": st, "scene": dam}
    exec(re.search("```python\n(import cupy.*?)```", page, re.DOTALL)[1], names)
    state = names["on_gpu"].state()
    assert state.velocity[state.position[:, 2] > 0.22, 0].mean() > 0.25


def test_every_shipped_scene_is_the_same_as_a_dictionary():
    tomllib = pytest.importorskip("tomllib")
    paths = list(st.SCENES.glob("*.toml"))
    assert paths
    for path in paths:
        tables = tomllib.loads(path.read_text())
        assert tomllib.loads(st.Scene(tables, folder=st.SCENES).text) == tables


def test_a_dictionary_finds_its_files_from_a_command_too(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/points.csv").write_text("0,0,0\n1,0,0\n")
    network = {"name": '-é"', "points": Path("points.csv"), "mass": np.float32(2), "damping": None}
    scene = st.Scene({"simulation": {"duration": np.int64(1)}, "network": [network]}, folder="in")
    scene = pickle.loads(pickle.dumps(scene.with_values({"output.interval": 0.5})))
    run = st.run(scene, backend="cpu", set={"simulation.gravity": (0, 0, -2)})
    assert (run.path.name, run.objects, list(run.times)) == ("scene.h5", ['-é"'], [0, 0.5, 1])
    assert run[-1].position == pytest.approx(np.array([[0, 0, -1], [1, 0, -1]]), abs=1e-5)
    assert os.listdir("in") == ["points.csv"]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda dam: st.Scene({"simulation": {"durashun": 1}}), 'Did you mean "duration"'),
        (lambda dam: st.Scene({"simulation": {"duration": {1}}}), "simulation.duration: .* a set"),
        (lambda dam: st.Scene({"simulation": {1: 2}}), "simulation.1: a key must be a string"),
        (lambda dam: st.Scene({"a": (loop := []), "b": loop.append(loop)}), "holds itself"),
        (lambda dam: st.Scene("absent.toml"), "absent.toml"),
        (lambda dam: st.Simulation(dam, "gpu"), "the choices are"),
        (lambda dam: st.Simulation(dam, "cpu").step(-1), "only goes on"),
        (lambda dam: st.Simulation(dam, "cpu").set_state(velocity=[1, 2]), r"shape \(200, 3\)"),
        (lambda dam: st.Simulation(dam, "cpu").set_state(id=[-1]), "particle -1"),
        (lambda dam: st.Simulation(dam, "cpu").set_state(id=[True]), "whole numbers"),
        (lambda dam: st.Simulation(dam, "cpu").picture(feild="vx"), 'Did you mean "field"'),
        (lambda dam: st.Image(np.zeros((2, 2), np.int64)), "uint8, uint16, int32 or real"),
        (lambda dam: st.Image(np.zeros((2, 2, 5))), "1 to 4 channels"),
        (lambda dam: st.Image(np.zeros((0, 2))), "the image"),
        (lambda dam: st.run(dam, untill=1), "--untill"),
        (lambda dam: st.Run(dam.name), "not an HDF5 file"),
    ],
)
def test_a_mistake_raises_input_error(dam, mistake, words):
    with pytest.raises(st.InputError, match=words):
        mistake(dam)


def test_a_run_that_diverges_raises_run_error(dam):
    rash = dam.with_values({"simulation.time_step": 0.01, "output.probe_interval": 0.01})
    with pytest.warns(UserWarning, match="time_step"), pytest.raises(st.RunError, match="diverged"):
        st.Simulation(rash, "cpu").advance_to(1)
    with pytest.warns(UserWarning, match="time_step"), pytest.raises(st.RunError) as failure:
        st.run(rash, backend="cpu")
    assert failure.value.report["status"] == "failed"


def test_a_run_reads_as_h5py_reads_it_and_can_be_resumed_while_open(dam):
    first = st.run(dam, "a.h5", until=0.02, backend="cpu")
    run = st.run(dam, "a.h5", until=0.04, resume=True, backend="cpu")
    assert (len(first), len(run), len(list(run))) == (3, 5, 5)
    with h5py.File("a.h5") as file:
        assert np.array_equal(run.probes["front"].values, file["probes/front"])
        assert np.array_equal(run.diagnostics["momentum"].values, file["diagnostics/momentum"])
        assert np.array_equal(run[-1].position, file["VTKHDF/Points"][-200:])
        assert np.array_equal(first.at(1).pressure, file["VTKHDF/PointData/pressure"][400:600])


def test_a_frame_shows_as_render_draws_it(dam):
    pillow = pytest.importorskip("PIL.Image")
    simulation = st.Simulation(dam.with_values({"render.size": [320, 180]}))
    frame = simulation.record("a.h5", 0.05)[-1]
    st.command("render", "a.h5", output="a.png")
    drawn = np.asarray(pillow.open("a.png"))
    assert drawn.std() > 10
    assert np.array_equal(np.asarray(pillow.open(io.BytesIO(frame._repr_png_()))), drawn)
    live = np.asarray(pillow.open(io.BytesIO(simulation._repr_png_())))
    assert np.abs(live - drawn.astype(int)).mean() < 0.1


@pytest.mark.parametrize("backend", ["auto", "reference"])
def test_passes_give_what_post_gives(backend):
    pixels = np.random.default_rng(1).integers(0, 256, (20, 30, 3), np.uint8)
    image = st.Image(pixels[:, ::-1])
    image.save("in.png")
    st.command("post", "in.png", "gaussian:sigma=1", "grey", output="out.h5", backend=backend)
    soft = image.apply("gaussian:sigma=1", "grey", device=backend)
    assert np.array_equal(soft, st.Image("out.h5"))
    assert soft.array.shape == (20, 30)
    assert soft._repr_png_().startswith(b"\x89PNG")
    bands = image.apply("rct", "wavelet", device=backend)
    assert bands._repr_png_() is None
    same = bands.apply("wavelet-inverse", "rct-inverse", device=backend)
    assert np.array_equal(same, pixels[:, ::-1])


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("library", ["numpy", "torch", "cupy"])
def test_views_are_the_simulations_own_memory(dam, library, precision):
    arrays = pytest.importorskip(library)
    backend = "cpu" if library == "numpy" else "cuda"
    if backend not in [device["backend"] for device in st.devices()]:
        pytest.skip("there is no CUDA device")
    simulation = st.Simulation(dam, st.Device(backend, precision=precision))
    simulation.step(30)
    views, state = simulation.views(), simulation.state()
    assert views.fluid.id.__dlpack_device__() == (1 if backend == "cpu" else 2, 0)
    assert arrays.from_dlpack(views.solids.position).shape == (0, 3)
    ids = arrays.from_dlpack(views.fluid.id).tolist()
    assert ids != sorted(ids)
    position = arrays.from_dlpack(views.fluid.position)
    assert np.abs(position.tolist() - state.position[ids]).max() < 1e-7
    assert arrays.from_dlpack(views.fluid.mass).tolist() == state.mass[ids].tolist()

    velocity = arrays.from_dlpack(views.fluid.velocity)
    velocity[:, 0] = position[:, 2]
    assert simulation.state().velocity[ids, 0].tolist() == position[:, 2].tolist()
    simulation.step()
    with pytest.raises(BufferError, match="call views"):
        arrays.from_dlpack(views.fluid.velocity)

    before = velocity.tolist()
    del simulation, views, position
    gc.collect()
    st.Simulation(dam, backend).step()
    assert velocity.tolist() == before


def test_a_step_waits_for_what_any_stream_writes(dam):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    simulation = st.Simulation(dam, "cuda")
    simulation.step()
    with torch.cuda.stream(torch.cuda.Stream()):
        velocity = torch.from_dlpack(simulation.views().fluid.velocity)
        velocity[:, 2] = 0
        torch.cuda._sleep(10**8)
        velocity[:, 2] = 1
    start = simulation.state().position
    simulation.step()
    assert np.median(simulation.state().position[:, 2] - start[:, 2]) > 0.9 * simulation.time / 2


@pytest.mark.parametrize("call", ["step", "advance_to", "record", "run"])
def test_other_threads_run_meanwhile_and_ctrl_c_stops_it(dam, call):
    endless = dam.with_values({"simulation.duration": 1e4, "output.interval": 100})
    simulation = st.Simulation(endless)

    # With the GIL held, this would never see a step.
    def interrupt():
        while simulation.steps == 0 and not Path("a.h5").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    calls = {
        "step": lambda: simulation.step(10**6),
        "advance_to": lambda: simulation.advance_to(300),
        "record": lambda: simulation.record("a.h5", 300),
        "run": lambda: st.run(endless, "a.h5", until=300),
    }
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        threading.Thread(target=interrupt, daemon=True).start()
        calls[call]()
    steps = simulation.steps
    assert steps < 10**6
    assert simulation.time < 300
    simulation.step(2)
    assert simulation.steps == steps + 2
    if call in ("record", "run"):
        assert st.Run("a.h5").attributes["status"] == "interrupted"


def test_commands_need_no_other_process(dam, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert st.run(dam, "a.h5", until=0.02, backend="cpu").attributes["status"] == "finished"
    assert st.run(dam, "a.h5", until=0.04, backend="cpu", resume=True).times[-1] == 0.04
    swept = st.command("run", dam, output="b.h5", until=0.01, sweep="sph.cfl=0.4,0.8")
    assert swept["status"] == "finished"


def test_false_arrays_and_slices_mean_what_they_do_elsewhere(dam):
    run = st.run(dam, "a.h5", until=0.04, backend="cpu", checkpoint=False, fast_maths=True)
    assert not Path("a.h5.checkpoint").exists()
    assert [frame.index for frame in run[::2]] == [0, 2, 4]
    found = st.command("histogram", "a.h5", by="speed", bins=np.int64(2), range=np.array([0.0, 3]))
    assert found["edges"] == [0, 1.5, 3]
    with pytest.raises(st.InputError, match="many runs"):
        st.run(dam, "b.h5", sweep="sph.cfl=0.4,0.5")
    assert not list(Path().glob("b*"))


def test_a_scene_keeps_its_files_when_the_current_folder_changes(monkeypatch):
    Path("a.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4"
    )
    fluid = {"name": "f", "mesh": {"file": "a.obj"}}
    scene = st.Scene(
        {"simulation": {"duration": 1, "spacing": 0.1, "gravity": [0, 0, 0]}, "fluid": [fluid]}
    )
    pickled = pickle.dumps(scene)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for one in (scene, scene.with_values({"simulation.duration": 2}), pickle.loads(pickled)):
        assert st.check(one)["fluids"][0]["volume"] == pytest.approx(1 / 6)
