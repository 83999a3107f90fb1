"""The commands, their options and their exit statuses."""

import os
import pty
import subprocess
import sys

import h5py
import pytest


def test_an_existing_output_is_left_alone_unless_overwritten(springtide):
    output = springtide.folder / "dam_break_2d.h5"
    output.write_text("precious")
    assert "--overwrite" in springtide("run", *springtide.dam, status=2).stderr
    springtide("run", *springtide.dam, "--overwrite", "--set", "sph.cfl=-1", status=2)
    assert output.read_text() == "precious"
    assert springtide.json("run", *springtide.dam, "--overwrite", "--steps", 7)["steps"] == 7
    assert springtide.json("info", output)["steps"] == 7


def test_the_output_cannot_replace_the_scene(springtide):
    text = (springtide.scenes / "dam_break_2d.toml").read_text()
    (springtide.folder / "dam.toml").write_text(text)
    springtide("run", "dam.toml", "-o", "./dam.toml", "--overwrite", status=2)
    assert (springtide.folder / "dam.toml").read_text() == text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--backend", "metal"], "the choices are auto, cuda"),
        (["--backend", "cpu", "--accumulate", "atomic"], "no float atomics"),
        (["--backend", "cpu", "--device", "3"], "--device 3"),
        (["--accumulate", "cas", "--deterministic"], "no fixed order"),
        (["--threads", "0"], "--threads"),
        (["--until", "nan"], "--until"),
        (["--steps", "-1"], "--steps"),
        (["--set", "simulation.spacing=1e-8"], "particles"),
        (["-o", "nowhere/out.h5"], "there is no folder nowhere"),
        (["--colour"], "--colour"),
    ],
)
def test_bad_usage_exits_with_2_and_makes_no_file(springtide, words, cause):
    assert cause in springtide.json("run", *springtide.dam, *words, status=2)["error"]
    assert not list(springtide.folder.iterdir())


def test_a_bad_scene_is_refused_with_its_file_and_line(springtide):
    (springtide.folder / "bad.toml").write_text("[simulation]\nduration = 1\nspaceing = 0.1\n")
    for command in ("run", "check", "validate"):
        result = springtide(command, "bad.toml", status=2)
        assert result.stderr.startswith('bad.toml:3:1: unknown key "spaceing"')
        assert result.stdout == ""
    assert "missing.toml: cannot read it" in springtide("check", "missing.toml", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_scene_saved_on_windows_reads_the_same(springtide, encoding):
    text = (springtide.scenes / "dam_break_2d.toml").read_text().replace('"water"', '"café"')
    (springtide.folder / "clean.toml").write_text(text, encoding="utf-8")
    (springtide.folder / "mon été.TOML").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    report = springtide.json("check", "mon été.TOML")
    assert report == springtide.json("check", "clean.toml")
    assert report["fluids"][0]["name"] == "café"


def test_check_predicts_the_run(springtide):
    words = [*springtide.dam, "--set", "simulation.time_step=2e-4"]
    words += ["--set", "simulation.duration=0.1"]
    predicted = springtide.json("check", *words)
    found = springtide.json("run", *words)
    for key in ("particles", "wall_particles", "steps", "frames"):
        assert predicted[key] == found[key]


@pytest.mark.slow
def test_every_shipped_scene_checks_without_a_warning(springtide):
    scenes = list(springtide.scenes.glob("*.toml"))
    assert scenes
    for scene in scenes:
        assert springtide.json("check", scene)["warnings"] == []


def test_info_refuses_what_is_not_a_run_that_it_can_read(springtide):
    assert "cannot read it as a run" in springtide("info", springtide.dam[0], status=2).stderr
    with h5py.File(springtide.folder / "other.h5", "w"):
        pass
    assert "not a Springtide run" in springtide("info", "other.h5", status=2).stderr
    with h5py.File(springtide.folder / "other.h5", "w") as file:
        file.attrs["format_version"] = 99
    assert "format version 99" in springtide("info", "other.h5", status=2).stderr


def test_it_runs_with_no_gpu_driver_and_no_opencl_platform(springtide):
    bare = {**os.environ, "OCL_ICD_VENDORS": str(springtide.folder), "CUDA_VISIBLE_DEVICES": ""}
    assert "Using cpu" in springtide("run", *springtide.dam, "--steps", 1, env=bare).stderr
    for missing in ("cuda", "opencl"):
        words = ["run", *springtide.dam, "-o", "b.h5", "--backend", missing]
        assert "there is no device" in springtide(*words, status=2, env=bare).stderr


def test_progress_is_a_bar_on_a_terminal_and_plain_lines_elsewhere(springtide):
    words = ["run", *springtide.dam, "--steps", "40", "--overwrite"]
    plain = springtide(*words)
    assert "100%  t = " in plain.stderr
    assert "\033" not in plain.stderr
    assert plain.stdout == ""

    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    command = [springtide.path, *words]
    subprocess.run(command, cwd=springtide.folder, stderr=terminal, env=environment, check=True)
    assert "\r" + "█" * 12 in os.read(screen, 65536).decode()


def test_validate_passes_a_sound_scene_and_fails_an_unstable_one(springtide):
    report = springtide.json("validate", *springtide.dam)
    assert report["passed"]
    assert {"gather: forces", "cas: forces"} <= {check["name"] for check in report["checks"]}
    unstable = ["--set", "simulation.time_step=0.01"]
    assert not springtide.json("validate", *springtide.dam, *unstable, status=1)["passed"]


def test_bench_reports_each_size_and_kernel(springtide):
    report = springtide.json("bench", "--spacing", 0.1, 0.08, "--steps", 3, "--deterministic")
    assert [row["particles"] for row in report["sph_step"]] == [600, 1260]
    assert all(row["steps"] == 3 for row in report["sph_step"])
    for row in report["sph_step"]:
        assert {"sph_pressure", "sph_pressure_few"} & set(row["kernel_ms"])


def test_the_examples_in_the_docs_work(springtide):
    def example(page, language):
        text = (springtide.scenes.parent / "docs" / page).read_text()
        return text.split(f"```{language}\n")[1].split("```")[0]

    (springtide.folder / "example.toml").write_text(example("scenes.md", "toml"))
    assert springtide.json("run", "example.toml", "--steps", 2)["lost"] == 0
    springtide("run", *springtide.dam, "--steps", 2)
    script = [sys.executable, "-c", example("output.md", "python")]
    assert "(200, 3)" in subprocess.check_output(script, cwd=springtide.folder, text=True)


@pytest.mark.parametrize("steps", ["010", "1e1"])
def test_whole_numbers_are_decimal(springtide, steps):
    words = ["run", *springtide.dam, "--backend", "cpu", "--steps"]
    assert springtide.json(*words, steps)["steps"] == 10
    assert "needs a whole number" in springtide(*words, "2.5", status=2).stderr


def test_a_report_that_cannot_be_written_is_a_failure(springtide):
    with open("/dev/full", "w") as full:
        words = [springtide.path, "check", *springtide.dam, "--json"]
        result = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 1
    assert "standard output: No space left" in result.stderr
