import functools
from typing import Literal, TypeAlias

from . import _core

Backend: TypeAlias = Literal["auto", "cuda", "opencl", "cpu", "reference"]


class Device:
    """An open device, which serves any number of simulations. Calls on one device take turns.

    The arguments are the command line's options of the same names, and `index` is `--device`.
    """

    def __init__(
        self,
        backend: Backend = "auto",
        *,
        index: int | None = None,
        threads: int | None = None,
        precision: Literal["auto", "single", "double"] = "auto",
        accumulate: Literal["auto", "gather", "atomic", "cas", "fixed"] = "auto",
        deterministic: bool = False,
        portable: bool = False,
        fast_maths: bool = True,
    ) -> None:
        self._core = _core.Device(
            backend, index, threads, precision, accumulate, deterministic, portable, fast_maths
        )

    @property
    def backend(self) -> str:
        return self._core.backend()

    @property
    def name(self) -> str:
        return self._core.name()

    @property
    def precision(self) -> str:
        return self._core.precision()

    def __repr__(self) -> str:
        return f"<Device {self.backend}: {self.name}, {self.precision} precision>"


DeviceLike: TypeAlias = Device | Backend

_shared = functools.cache(Device)


def as_device(device: DeviceLike) -> Device:
    """A back end's name stands for one device, which is opened once."""
    return device if isinstance(device, Device) else _shared(device)
