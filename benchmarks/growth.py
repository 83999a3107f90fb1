"""Times four jobs at a usual size and at ten times that, to show that each costs what it needs."""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

INLET = """
simulation = {{ spacing = 0.01, duration = {duration}, gravity = [0, 0, 0], domain = {{ min = [0, 0, 0], max = [0.04, 0.3, 0.3] }} }}
output.interval = 0.1
inlet = [{{ name = "in", box = {{ min = [0.01, 0.05, 0.05], max = [0.01, 0.25, 0.25] }}, velocity = [10, 0, 0] }}]
sph.sound_speed = 10
"""  # noqa: E501
PIPE = """
simulation = {{ spacing = 0.01, duration = 1, gravity = [0, 0, 0] }}
fluid = [{{ name = "water", cylinder = {{ from = [0, 0, 0], to = [{end}, {end}, {end}], radius = {radius} }} }}]
wall = [{{ name = "pipe", cylinder = {{ from = [0, 0, 0], to = [{end}, {end}, {end}], radius = {radius} }}, container = true }}]
"""  # noqa: E501
MESH = """
simulation = { spacing = 0.02, duration = 1 }
fluid = [{ name = "water", mesh = { file = "drums.obj", rotate = [30, 40, 0] } }]
"""
TANK = """
simulation = {{ spacing = {spacing}, duration = 1 }}
output = {{ interval = 1, probe_interval = 1e-5 }}
fluid = [{{ name = "water", box = {{ min = [0, 0, 0], max = [1, 1, 0.5] }} }}]
wall = [{{ name = "tank", box = {{ min = [0, 0, 0], max = [1, 1, 1] }}, container = true }}]
"""


class Jobs:
    def __init__(self, program: str, backend: str, folder: Path) -> None:
        self.program, self.backend, self.folder = program, backend, folder

    def run(self, command: str, scene: str, *words: str) -> dict[str, Any]:
        """The command's JSON, with its wall-clock seconds and its peak of resident bytes."""
        (self.folder / "s.toml").write_text(scene)
        if command == "run":
            words += ("--backend", self.backend, "--overwrite", "--no-checkpoint")
        start = time.monotonic()
        line = [self.program, command, "s.toml", "--json", *words]
        with subprocess.Popen(
            line, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as job:
            assert job.stdout is not None
            report: dict[str, Any] = json.load(job.stdout)
            peak = 1024 * os.wait4(job.pid, 0)[2].ru_maxrss
        if "error" in report:
            raise SystemExit(report["error"])
        return report | {"wall": time.monotonic() - start, "peak": peak}

    def inlet(self, scale: int) -> str:
        report = self.run("run", INLET.format(duration=7.5 * scale))
        each = 1e9 * (report["wall"] - report["seconds"]["setup"]) / report["let_in"]
        return f"{report['let_in']:,} ids: {each:.0f} ns for each"

    def pipe(self, scale: int) -> str:
        report = self.run(
            "run",
            PIPE.format(end=50 * scale ** (1 / 3), radius=0.02 * scale ** (1 / 3)),
            "--steps",
            "2",
        )
        count = report["particles"] + report["wall_particles"]
        return f"{count:,} particles: {report['peak'] / 1e6:.0f} MB, {report['wall']:.1f} s"

    def mesh(self, scale: int) -> str:
        """Two drums that cross, with the long thin triangles that CAD programs make."""
        sides = 5_400 * scale
        lines = []
        for drum in range(2):
            for k in range(2 * sides + 2):
                radius, angle = 0.2 * (k < 2 * sides) / (1 + drum / 3), math.tau * (k // 2) / sides
                point = [k % 2 - 0.5, radius * math.cos(angle), radius * math.sin(angle)]
                lines.append("v {} {} {}".format(*point[drum:], *point[:drum]))
            first = 1 + drum * (2 * sides + 2)
            for k in range(sides):
                a, b, hub = first + 2 * k, first + 2 * ((k + 1) % sides), first + 2 * sides
                lines += [
                    f"f {a} {b} {b + 1} {a + 1}",
                    f"f {hub} {b} {a}",
                    f"f {hub + 1} {a + 1} {b + 1}",
                ]
        (self.folder / "drums.obj").write_text("\n".join(lines))
        report = self.run("check", MESH)
        volume = report["fluids"][0]["volume"]
        return f"{8 * sides:,} triangles: {report['wall']:.1f} s, {volume:.5f} m³"

    def probe(self, scale: int) -> str:
        scene = TANK.format(spacing=0.017 / scale ** (1 / 3))
        costs = []
        for kind in ("front", "position"):
            extra = ', direction = "+x"' * (kind == "front")
            probe = f'probes.p = {{ kind = "{kind}", of = "water"{extra} }}'
            report = self.run("run", scene + probe, "--steps", "20")
            costs.append(f"{50 * report['seconds']['stepping']:.2f} ms with a {kind} probe")
        return f"{report['particles']:,} particles: a step takes " + " and ".join(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=["inlet", "pipe", "mesh", "probe"])
    parser.add_argument("--program", default="build/springtide")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        jobs = Jobs(str(Path(asked.program).resolve()), asked.backend, Path(folder))
        for name in asked.jobs:
            for scale in asked.scales:
                print(f"{name:6}{getattr(jobs, name)(scale)}", flush=True)


if __name__ == "__main__":
    main()
