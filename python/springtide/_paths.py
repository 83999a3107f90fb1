"""The package holds a whole installation, with the program and the CMake package."""

import os
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

PREFIX = Path(__file__).parent
PROGRAM = PREFIX / "bin/springtide"
SCENES = PREFIX / "share/springtide/scenes"
