"""A simulation's state where it is, for other libraries to take by DLPack."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


class ArrayView:
    """For `torch.from_dlpack`, `cupy.from_dlpack`, or on the CPU `numpy.from_dlpack`."""

    def __init__(
        self, lent: Any, shape: tuple[int, ...], dtype: str, current: Callable[[], bool]
    ) -> None:
        self._lent = lent
        self._current = current
        self.shape = shape
        self.dtype = dtype

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        # The simulation's own work is over before a view is made, so any stream may read it.
        if not self._current():
            raise BufferError("the simulation has changed since this view was made; call views()")
        return self._lent.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, index = self._lent.__dlpack_device__()
        return kind, index

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<ArrayView {self.shape} of {self.dtype}>"


@dataclass(frozen=True)
class ParticleViews:
    """All but `position` are the simulation's own arrays. Only `velocity` may be written."""

    position: ArrayView
    velocity: ArrayView
    id: ArrayView
    object: ArrayView
    mass: ArrayView


@dataclass(frozen=True)
class StateViews:
    """The fluid is in the grid's order, which each step changes. The solids are in order of id."""

    fluid: ParticleViews
    solids: ParticleViews
