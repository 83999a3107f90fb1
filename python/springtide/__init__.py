"""Particle physics for CUDA, OpenCL and the CPU: fluid, rigid and soft bodies, cloth and springs.

import springtide

simulation = springtide.Simulation(springtide.SCENES / "dam_break_2d.toml")
simulation.advance_to(0.2)
simulation.state().position
"""

from ._commands import ab, check, command, devices, run
from ._core import InputError, RunError
from ._core import version as _version
from ._device import Device
from ._image import Image
from ._paths import PREFIX, SCENES
from ._run import Frame, Run, Series
from ._scene import Scene
from ._simulation import Simulation
from ._state import State
from ._views import ArrayView, ParticleViews, StateViews

__version__: str = _version()
__all__ = [
    "PREFIX",
    "SCENES",
    "ArrayView",
    "Device",
    "Frame",
    "Image",
    "InputError",
    "ParticleViews",
    "Run",
    "RunError",
    "Scene",
    "Series",
    "Simulation",
    "State",
    "StateViews",
    "ab",
    "check",
    "command",
    "devices",
    "run",
]
