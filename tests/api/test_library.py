"""The shared library, its headers and its examples, as another project meets them."""

import os
import re
import subprocess
from pathlib import Path

import h5py
import pytest
from conftest import ROOT


@pytest.fixture
def build(springtide):
    folder = Path(springtide.path).parent
    if not (folder / "examples/dam_break").exists():
        pytest.skip("this build has no examples")
    return folder


def output_of(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.slow
def test_the_headers_include_the_standard_library_alone(tmp_path):
    headers = sorted((ROOT / "include/springtide").glob("*.hpp"))
    compiler = os.environ.get("CXX", "c++")
    assert len(headers) > 5
    for header in headers:
        # With an empty folder to search, every header from elsewhere is listed as missing.
        words = output_of(
            compiler, "-xc++", "-nostdinc", "-I", tmp_path, "-M", "-MG", header
        ).split()[1:]
        included = {word for word in words if word != "\\"}
        ours = {Path(word).resolve() for word in included if word.startswith(str(ROOT))}
        assert ours <= set(headers)
        others = {word for word in included if not word.startswith(str(ROOT))}
        assert all(re.fullmatch("[a-z_]+", word) for word in others), others
    strict = ["-std=c++17", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror"]
    output_of(
        compiler, "-fsyntax-only", *strict, "-I", ROOT / "include", ROOT / "examples/read_run.cpp"
    )


def test_the_library_exports_the_api_alone(build):
    lines = output_of("nm", "-DC", "--defined-only", build / "libspringtide.so").splitlines()
    names = [line.split(maxsplit=2)[2] for line in lines]
    assert "springtide::api::Simulation::state() const" in names
    assert [name for name in names if not name.startswith("springtide::api::")] == []


def test_the_examples_run(build, tmp_path):
    printed = output_of(build / "examples/dam_break", cwd=tmp_path)
    fronts = [float(front) for front in re.findall(r"front at (\S+) m", printed)]
    assert fronts[0] == pytest.approx(0.146)
    assert fronts[0] < fronts[1] < fronts[2] < 0.584
    with h5py.File(tmp_path / "dam_break.h5") as run:
        assert run["probes/time"][0] == 0.2
        last = run["probes/front"][-1]
    assert last == pytest.approx(0.584, abs=0.0073)

    assert f"front: {last:g}\n" in output_of(build / "examples/read_run", cwd=tmp_path)
    assert (tmp_path / "last.png").read_bytes().startswith(b"\x89PNG")
    went = re.search(r"went (\S+) m", output_of(build / "examples/throw_ball"))[1]
    assert float(went) == pytest.approx(3, abs=1e-4)

    printed = output_of(build / "examples/resume", ROOT / "scenes/dam_break_2d.toml", cwd=tmp_path)
    assert re.findall(r"up to t = (\S+) s\n", printed) == ["0.1", "0.2"]
    with h5py.File(tmp_path / "resumed.h5") as run:
        assert run.attrs["history"].startswith("up to t = 0.1 s")


@pytest.mark.parametrize(("page", "language"), [("cpp-api.md", "cpp"), ("install.md", "cmake")])
def test_the_manual_quotes_the_examples(page, language):
    def lines_of(text):
        return [line.strip() for line in text.splitlines() if line.strip()]

    sources = [lines_of(path.read_text()) for path in (ROOT / "examples").iterdir()]
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        # Each `in` goes on from where the last one stopped.
        assert any(all(line in rest for line in lines_of(block)) for rest in map(iter, sources)), (
            block
        )
