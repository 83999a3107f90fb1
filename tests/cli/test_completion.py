"""Shell completion follows the program's own options."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

SCRIPTS = ROOT / "packaging/completion"


def offers(springtide, *words):
    return [line.split("\t")[0] for line in springtide("--complete", *words).stdout.splitlines()]


def test_every_command_and_option_in_the_help_is_offered(springtide):
    commands = re.findall(r"^  (\w+) ", springtide("--help").stdout, re.MULTILINE)
    assert "run" in commands
    assert offers(springtide, "") == commands
    for command in commands:
        heads = re.findall(
            r"^ {2,10}(-\S+(?: +--\S+)?)", springtide(command, "--help").stdout, re.M
        )
        assert set(offers(springtide, command, "--")) == set(
            re.findall(r"--[\w-]+", " ".join(heads))
        )


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        (["run", "--backend", "c"], ["cuda", "cpu"]),
        (["run", "--precision=d"], ["--precision=double"]),
        (["ab", "--vary", "pr"], ["precision"]),
        (["histogram", "--frame", ""], ["all"]),
        (["run", "--overwrite", "--js"], ["--json"]),
        (["run", "--until", "-"], []),
        (["run", ""], []),
        (["nonsense", "x", ""], []),
    ],
)
def test_values_are_offered_where_there_are_choices(springtide, words, wanted):
    assert offers(springtide, *words) == wanted


SHELLS = {
    "bash": (["--norc", "-i"], f"source {SCRIPTS}/springtide.bash"),
    "zsh": (["-f", "-i"], "fpath+=($PWD); autoload -U compinit; compinit -u -D"),
    "fish": (["--no-config", "-i"], f"source {SCRIPTS}/springtide.fish"),
}


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_a_command_line(springtide, shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    shutil.copy(SCRIPTS / "springtide.zsh", tmp_path / "_springtide")
    shutil.copy(springtide.scenes / "two_masses.toml", tmp_path)
    path = f"{Path(springtide.path).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb"}
    options, set_up = SHELLS[shell]
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    process = subprocess.Popen(
        ["setsid", "--ctty", shell, *options], cwd=tmp_path, env=environment, **streams
    )

    def enter(line, answer):
        os.write(keyboard, f"{line}\r".encode())
        seen = b""
        while answer not in seen:
            assert select.select([keyboard], [], [], 20)[0], seen
            seen += os.read(keyboard, 4096)

    try:
        enter(f"{set_up}; printf '%s-%s' all set", b"all-set")
        enter("springtide ru\ttwo_m\t--back\tcp\t--precision=d\t--steps 1", b"Finished")
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)
    assert (
        springtide.json("info", "two_masses.h5")["command"]
        == "springtide run two_masses.toml --backend cpu --precision=double --steps 1"
    )
