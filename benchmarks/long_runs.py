"""Measures what long runs cost. docs/long-runs.md has the results.

    long_runs.py determinism [--backend NAME] [--scale S]   the time of --deterministic
    long_runs.py memory [--backend NAME] [--steps N]        memory through a million steps

The exit status is 1 if --deterministic takes over 15% longer, or memory grows by over 2 MB.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# What each stands for, its scene, and its spacing at a scale of 1, which suits a GPU.
SCENES = [
    ("fluid", "kleefsman", 0.0088),
    ("springs", "hubs", None),
    ("contact", "pile", 0.004),
    ("elements", "jelly_drop", 0.002),
    ("coupling", "jelly_in_water", 0.004),
]


def run(options: argparse.Namespace, folder: str, *words: str) -> list[str]:
    output = ["-o", f"{folder}/run.h5", "--overwrite", "--json"]
    output += ["--threads", options.threads] if options.threads else []
    return [options.program, "run", *words, "--backend", options.backend, *output]


def report_of(command: list[str]) -> Any:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return json.loads(result.stdout)


def determinism(options: argparse.Namespace, folder: str) -> bool:
    print("            particles  auto takes  ms/step  deterministic   cost")
    worst = 0.0
    for kind, scene, spacing in SCENES:
        if options.only and kind not in options.only:
            continue
        size = f"network.web.hubs.points={int(500_000 / options.scale**3)}"
        if spacing:
            size = f"simulation.spacing={spacing * options.scale}"
        words = [f"{ROOT}/scenes/{scene}.toml", "--set", size, "--steps", str(options.steps or 500)]
        words += ["--set", "output={interval=100}", "--set", "probes={}", "--no-checkpoint"]
        # They take turns, so that a drift in the machine's speed falls on both.
        reports = [
            report_of(run(options, folder, *words, *flag))
            for _ in range(options.rounds)
            for flag in ([], ["--deterministic"])
        ]
        free, repeatable = (
            min(
                (1e3 * one["seconds"]["stepping"] / one["steps"], one["accumulate"]) for one in half
            )
            for half in (reports[::2], reports[1::2])
        )
        cost = repeatable[0] / free[0] - 1
        worst = max(worst, cost)
        row = f"{kind:<10}{reports[0]['particles']:>11,}{free[1]:>12}"
        print(f"{row}{free[0]:9.3f}{repeatable[0]:15.3f}{cost:+7.0%}", flush=True)
    return worst <= 0.15


def memory(options: argparse.Namespace, folder: str) -> bool:
    """Every kind of term is at work, with frames, probes and a checkpoint every second."""
    words = [f"{ROOT}/tests/long_runs/everything.toml", "--until", "1000"]
    words += ["--steps", str(options.steps or 1_000_000), "--checkpoint-interval", "1"]
    sizes = []
    with subprocess.Popen(run(options, folder, *words), stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            sizes += [int(kb) / 1e3 for kb in re.findall(r"VmRSS:\s*(\d+)", status)]
            time.sleep(0.2)
        report = json.loads(process.communicate()[0])
    tenths = [max(sizes[k * len(sizes) // 10 : (k + 1) * len(sizes) // 10 + 1]) for k in range(10)]
    print(f"{report['status']} after {report['steps']:,} steps and {report['frames']:,} frames")
    print("Most resident MB in each tenth:", *(f"{size:.1f}" for size in tenths))
    return report["status"] == "finished" and max(tenths[2:]) <= max(tenths[:2]) + 2


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["determinism", "memory"])
    parser.add_argument("--program", default=str(ROOT / "build/springtide"))
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--threads")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--scale", type=float, default=1, help="of spacings; 3 suits a CPU")
    parser.add_argument("--rounds", type=int, default=3, help="the least time of them counts")
    parser.add_argument("--only", nargs="+", choices=[kind for kind, _, _ in SCENES])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        holds = (memory if options.what == "memory" else determinism)(options, folder)
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
