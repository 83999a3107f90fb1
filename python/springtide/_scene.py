from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _core
from ._paths import PathLike


class Scene:
    """A scene that has been read and checked, from a file or a dictionary of the file's tables.

    It never changes. Paths in a dictionary start from `folder`, which by default is the current
    one. A mistake raises InputError.
    """

    def __init__(self, source: PathLike | Mapping[str, Any], *, folder: PathLike = "") -> None:
        if isinstance(source, Mapping):
            self._core = _core.Scene.build(source, os.path.join(folder, "scene"))
        else:
            self._core = _core.Scene.load(source)
        self._from_file = not isinstance(source, Mapping)
        self._path = os.path.abspath(self.name)

    @classmethod
    def parse(cls, text: str, *, folder: PathLike = "") -> Scene:
        """From the TOML that a file would hold."""
        return _restored(text, os.path.join(folder, "scene"), [], False)

    def with_values(self, values: Mapping[str, Any]) -> Scene:
        """A copy with other values, by the keys of `--set`: `{"body.raft.density": 700}`."""
        return _wrapped(self._anchored()._core.changed(values), self._from_file)

    def _anchored(self) -> Scene:
        """Itself, by a name that still finds its files if the current folder has changed."""
        if os.path.abspath(self.name) == self._path:
            return self
        return _restored(self.text, self._path, self.overrides, self._from_file)

    @property
    def name(self) -> str:
        """The file's path, or what stands for it in messages."""
        return self._core.name()

    @property
    def text(self) -> str:
        """The TOML, without the overrides."""
        return self._core.text()

    @property
    def overrides(self) -> list[str]:
        return self._core.overrides()

    @property
    def duration(self) -> float:
        return self._core.duration()

    @property
    def objects(self) -> list[str]:
        """The names of what moves, in the order that `State.object` counts."""
        return self._core.objects()

    @property
    def probes(self) -> list[str]:
        return self._core.probes()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.text, self._path, self.overrides, self._from_file)

    def __repr__(self) -> str:
        return f"<Scene {self.name}: {', '.join(self.objects)}; {self.duration:g} s>"


SceneLike: TypeAlias = Scene | PathLike | Mapping[str, Any]


def _wrapped(core: _core.Scene, from_file: bool) -> Scene:
    scene = Scene.__new__(Scene)
    scene._core, scene._from_file = core, from_file
    scene._path = os.path.abspath(scene.name)
    return scene


def _restored(text: str, name: str, overrides: list[str], from_file: bool) -> Scene:
    return _wrapped(_core.Scene.parse(text, name, overrides), from_file)


def as_scene(scene: SceneLike) -> Scene:
    return scene if isinstance(scene, Scene) else Scene(scene)
