"""scripts/check_includes.py, on small trees. scripts/lint runs it on the project's."""

import subprocess
import sys

import pytest
from conftest import ROOT

SOUND = {
    "kernels/grid.h": "",
    "engine/base/errors.hpp": "#include <vector>",
    "engine/model/model.hpp": '#include "../base/errors.hpp"',
    "engine/model/setup/build.hpp": '#include "engine/model/model.hpp"',
    "engine/compute/device.hpp": '#include "engine/base/errors.hpp"',
    "engine/io/file.hpp": '#include "kernels/grid.h"',
    "engine/io/hdf5/hdf5_encoding.hpp": "",
    "cli/main.cpp": '#include "api/commands/run/run.hpp"',
    "engine/image/image.hpp": '#include "engine/io/file.hpp"',
    "solvers/solver.hpp": '#include "solvers/sph/term.hpp"',
    "solvers/sph/term.hpp": '#include "solvers/motion/track.hpp"',
    "solvers/motion/track.hpp": '// #include "api/commands/run/run.hpp"',
    "solvers/reference/pairs.hpp": '#include "engine/model/model.hpp"',
    "studies/fit/fit.hpp": '#include "solvers/solver.hpp"',
    "include/springtide/scene.hpp": "",
    "api/commands/run/run.hpp": '#include <springtide/scene.hpp>\n#include "solvers/solver.hpp"',
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/check_includes.py", *files]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return result.returncode, result.stderr


def test_includes_that_point_one_way_pass(tmp_path):
    assert check(tmp_path, SOUND) == (0, "")


@pytest.mark.parametrize(
    ("source", "header", "fault"),
    [
        ("engine/io/new.cpp", '"engine/image/image.hpp"', "engine/io may not"),
        ("engine/io/new.cpp", '"../image/image.hpp"', "engine/io may not"),
        ("engine/model/new.cpp", "<kernels/grid.h>", "engine/model may not"),
        ("engine/compute/new.cpp", '"engine/model/model.hpp"', "engine/compute may not"),
        ("solvers/reference/new.cpp", '"kernels/grid.h"', "solvers/reference may not"),
        ("solvers/reference/new.cpp", '"solvers/sph/term.hpp"', "solvers/reference may not"),
        ("solvers/new.cpp", "<springtide/scene.hpp>", "solvers may not"),
        ("include/springtide/new.hpp", '"engine/model/model.hpp"', "include may not"),
        ("solvers/motion/new.cpp", '"solvers/sph/term.hpp"', "closes the cycle"),
        ("solvers/motion/new.cpp", '"solvers/solver.hpp"', "closes the cycle"),
        ("engine/model/new.cpp", '"engine/model/setup/build.hpp"', "closes the cycle"),
        ("solvers/sph/new.cpp", '"studies/fit/fit.hpp"', "solvers may not"),
        ("cli/new.cpp", '"engine/model/model.hpp"', "cli may not"),
        ("viewer/new.cpp", '"solvers/solver.hpp"', "viewer may not"),
        ("python/new.cpp", '"api/commands/run/run.hpp"', "python may not"),
        ("engine/io/new.cpp", '"engine/io/hdf5/hdf5_encoding.hpp"', "private to its folder"),
        ("elsewhere/new.cpp", "<vector>", "no rule"),
    ],
)
def test_a_wrong_include_is_named(tmp_path, source, header, fault):
    status, message = check(tmp_path, SOUND | {source: f"\n#  include {header}"})
    assert status == 1
    assert fault in message
    assert len(message.splitlines()) == 1
    if "may not" in fault:
        assert message.startswith(f"{source}:2:")
