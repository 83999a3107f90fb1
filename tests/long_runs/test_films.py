"""A run leaves one film that plays, however it ends and however often it is resumed."""

import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from run_files import ON_CPU, started

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


def filming(springtide, film, until):
    table = f'render={{size=[64,48],quality="draft",output="{film}"}}'
    return ["run", *springtide.dam, *ON_CPU, "--set", table, "--resume", "--until", str(until)]


def pictures_in(film):
    words = ["-v", "error", "-i", film, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    played = subprocess.run(["ffmpeg", *words], capture_output=True, check=True)
    return np.frombuffer(played.stdout, np.uint8).reshape(-1, 48, 64).astype(float)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm", "gif"])
def test_a_film_that_was_resumed_has_the_pictures_of_an_unbroken_one(springtide, kind):
    whole, parts = (springtide.folder / f"{name}.{kind}" for name in ("whole", "it's in parts"))
    springtide(*filming(springtide, whole, 0.12), "-o", "whole.h5")
    for until in (0.025, 0.07, 0.12):
        springtide(*filming(springtide, parts, until), "-o", "parts.h5")
    assert sorted(springtide.folder.glob(f"*.{kind}")) == [parts, whole]
    found, expected = pictures_in(parts), pictures_in(whole)
    assert len(found) == len(expected) == 13
    assert np.abs(found - expected).mean() < 2


@pytest.mark.parametrize("blow", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_every_process_leaves_a_film_that_goes_on(springtide, blow):
    film = springtide.folder / "dam.mp4"
    words = filming(springtide, film, 1000)
    with started(springtide, *words, "--checkpoint-interval", "0.5", start_new_session=True) as run:
        while not (springtide.folder / "run.h5.checkpoint").exists():
            time.sleep(0.01)
        time.sleep(0.3)
        os.killpg(run.pid, blow)
        told = run.communicate()[1]
    count = len(pictures_in(film))
    assert count > 0
    if blow == signal.SIGTERM:
        assert f"The {count} pictures" in told
    frames = springtide.json("info", "run.h5")["frames"] + 2
    springtide(*filming(springtide, film, (frames - 1) / 100), "-o", "run.h5")
    assert len(pictures_in(film)) == frames
    assert list(springtide.folder.glob("*.mp4")) == [film]


def test_a_film_that_could_not_be_made_is_not_said_to_be_there(springtide):
    broken = springtide.folder / "ffmpeg"
    broken.write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    words = filming(springtide, springtide.folder / "dam.mp4", 0.03)
    told = springtide(*words, status=1, env=os.environ | {"PATH": str(springtide.folder)}).stderr
    assert "ffmpeg could not make the film" in told
    assert "64×48" not in told
