"""The manual holds: each page of README.md and docs/ is followed from top to bottom in one folder.

`sh` blocks
    Every `springtide` command must pass the program's parser, and then runs on one CPU thread. A
    comment gives its "exit status N" if that is not 0. It is cut short by the options in CUTS, by a
    spacing 1.5 times its scene's own, and by 0 for any `--time`. One that times (`ab`, `bench`),
    opens a window, names a GPU's back end or reads a published table is not run, and its scene goes
    through `check`. A file with no folder in its name stands for the reader's own, and gets a small
    stand-in; a run does not, once the page has made one. `cp` runs. What is in scripts/ must exist;
    CI runs those, and the ways to install, as steps of their own.
`text` blocks
    Each line must be in the output of the last `sh` block.
`toml` blocks
    One is completed to a scene, which must pass `check`. Lines that all set one key are choices,
    and are taken one at a time. One whose first line is `# scenes/NAME` must quote that file. One
    that names a `scene` is a fit, and runs beside the shipped scene of that name.
`python` blocks
    They run, and those of one page share their names.

A line `<!-- not run: REASON -->` above a block leaves it out, and it is reported as skipped.
"""

import re
from pathlib import Path

import pytest
from manual import PAGES, blocks_of, broken_links, spans_of
from manual_reader import Reader, options_of

pytestmark = pytest.mark.slow

# Their examples are run by test_python.py, test_library.py and scripts/test-packages.
TESTED_ELSEWHERE = {"python.md", "cpp-api.md", "install.md"}
FOLLOWED = [page for page in PAGES if page.name not in TESTED_ELSEWHERE]


@pytest.fixture
def follow(springtide, monkeypatch):
    monkeypatch.chdir(springtide.folder)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.syspath_prepend(Path(springtide.path).parent / "python")

    def follow(page):
        reader = Reader(springtide)
        left_out = []
        for block in blocks_of(page):
            try:
                reader.follow(block)
            except Exception as error:
                raise AssertionError(f"{block.place}: {error}") from error
            left_out += [f"{block.place}: {block.reason}"] if block.reason else []
        return left_out

    return follow


def unknown_options(springtide, page):
    """Of those in the prose. One that follows no command's name may be of any."""
    commands = re.findall(r"^  (\w+)  ", springtide("--help").stdout, re.MULTILINE)
    for span in spans_of(page):
        first = span.removeprefix("springtide ").split()[0]
        if first in commands or span.startswith("--"):
            meant = [first] if first in commands else commands
            known = set().union(*(options_of(springtide.path, command) for command in meant))
            yield from set(re.findall(r"--[\w-]+", span)) - known


@pytest.mark.parametrize("page", FOLLOWED, ids=lambda page: page.name)
def test_the_examples_work(follow, page):
    if left_out := follow(page):
        pytest.skip("the page holds, but for what is not run: " + "; ".join(left_out))


def test_every_link_leads_somewhere():
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []


def test_every_option_in_the_prose_exists(springtide):
    assert [(page.name, one) for page in PAGES for one in unknown_options(springtide, page)] == []


@pytest.mark.parametrize(
    ("language", "text", "fault"),
    [
        ("sh", "springtide run scenes/two_masses.toml --untill 1", "--untill"),
        ("sh", "springtide run scenes/two_mases.toml", "two_mases.toml"),
        ("sh", "springtide run scenes/two_masses.toml --set simulation.sapcing=1", "sapcing"),
        ("sh", "springtide run scenes/two_masses.toml -o a.h5 && springtide info b.h5", "b.h5"),
        ("sh", "springtide check scenes/two_masses.toml  # exit status 2", "page.md:1"),
        ("sh", "springtide view --pause", "--pause"),
        ("sh", "springtide bench --backend vulkan", "vulkan"),
        ("sh", "springtide ab scenes/two_masses.toml --set network.none.mass=1", "none"),
        ("sh", "springtide post a.png -o b.png gausian", "gausian"),
        ("sh", "scripts/bild", "no script"),
        ("sh", "springtyde devices", "no rule"),
        ("text", "Finished", "do not say"),
        ("toml", "motion = { velocity = [0, 0, 1] }\nmotion = { speed = 1 }", "speed"),
        ("toml", "[render]\nqality = 'high'", "qality"),
        ("toml", "[simulation]\nspacing = 0.1", "duration"),
        ("toml", "# scenes/pier.toml\nspacing = 7", "does not have"),
        ("python", 'import h5py\nh5py.File("run.h5")["probes/fronts"]', "fronts"),
    ],
)
def test_a_wrong_example_fails(follow, tmp_path, language, text, fault):
    page = tmp_path / "page.md"
    page.write_text(f"```{language}\n{text}\n```\n")
    with pytest.raises(AssertionError, match=fault):
        follow(page)


def test_a_block_that_is_not_run_needs_a_reason_and_sound_options(follow, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("<!-- not run: it needs a cluster -->\n```sh\nsbatch job\n```\n")
    assert follow(page) == ["page.md:2: it needs a cluster"]
    page.write_text("<!-- not run: it is long -->\n```sh\nspringtide run a.toml --fast\n```\n")
    with pytest.raises(AssertionError, match="--fast"):
        follow(page)


def test_a_wrong_link_or_option_is_found(springtide, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A wall's `motion`\n[a](#a-walls-motion) [b](page.md#walls) ![c](none.png)\n"
        "`--until 1`, `--untill 1`, `springtide info --steps 1`"
    )
    assert list(broken_links(page)) == ["page.md#walls", "none.png"]
    assert list(unknown_options(springtide, page)) == ["--untill", "--steps"]
