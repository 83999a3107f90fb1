from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._device import DeviceLike, as_device
from ._paths import PathLike


class Image:
    """From a PNG, JPEG or HDF5 file, or an array of [height, width] or [height, width, channels].

    Samples are uint8, uint16, int32, or reals from 0 to 1. It shows inline in a notebook.
    """

    def __init__(self, source: PathLike | ArrayLike | _core.Image) -> None:
        if isinstance(source, _core.Image):
            self._core = source
        elif isinstance(source, str | os.PathLike):
            self._core = _core.Image.load(source)
        else:
            array = np.asarray(source)
            if array.ndim not in (2, 3) or array.dtype.kind not in "uif":
                raise _core.InputError(
                    "the image: it needs numbers in 2 or 3 dimensions, "
                    f"not {array.dtype} in {array.ndim}."
                )
            kind = np.float32 if array.dtype.kind == "f" else array.dtype.newbyteorder("=")
            self._core = _core.Image.of(np.ascontiguousarray(np.atleast_3d(array), kind))

    def apply(self, *passes: str, device: DeviceLike = "auto") -> Image:
        """Runs the passes of `springtide post`, such as "gaussian:sigma=2", from left to right."""
        return Image(self._core.apply(passes, as_device(device)._core))

    @property
    def array(self) -> NDArray[Any]:
        """The samples, read-only. With one channel they have two dimensions."""
        array = self._core.array()
        return array[:, :, 0] if array.shape[2] == 1 else array

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        self._core.save(path, overwrite)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    def _repr_png_(self) -> bytes | None:
        return self._core.png() if self._core.is_picture() else None

    def __repr__(self) -> str:
        array = self._core.array()
        return f"<Image {array.shape[1]}×{array.shape[0]}, {array.shape[2]} of {array.dtype}>"
