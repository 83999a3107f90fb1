"""The report, the plots and the choice of cases of `validate`."""

import re
import xml.etree.ElementTree as ET

import pytest

SPRING = ["validate", "--backend", "cpu", "--threads", 1, "--only", "TWO MASSES"]
SVG = "{http://www.w3.org/2000/svg}"


def test_the_report_holds_every_check_and_its_plot_and_needs_no_other_file(springtide):
    words = [*SPRING, "--only", "poiseuille", "--report", "report.html", "--plots", "plots/"]
    report = springtide.json(*words)
    page = (springtide.folder / "report.html").read_text()
    assert "Passed: 2 of 2 checks hold." in page
    assert report["device"] in page
    assert not re.search(r"src=|href=|url\(|<script", page)
    assert report["checks"][0]["resolution"] == "spacing 0.04 m, 250 particles"

    plots = sorted((springtide.folder / "plots").iterdir())
    assert [plot.stem for plot in plots] == [
        "poiseuille-flow-profile",
        "two-masses-on-a-spring-period",
    ]
    for check, plot in zip(report["checks"], plots, strict=True):
        assert f"<td>{check['name']}</td><td>{check['error']:.2e}</td>" in page
        assert plot.read_text() in page
        texts = [text.text for text in ET.parse(plot).iter(SVG + "text")]
        assert texts[0] == check["name"]
        assert check["resolution"] in texts[1]
        assert "exact" in texts


def test_a_failed_check_is_in_the_report_and_a_scenes_name_stays_text(springtide):
    (springtide.folder / "<b>.toml").symlink_to(springtide.dam[0])
    words = ["validate", "<b>.toml", *springtide.dam[1:], "--set", "simulation.time_step=0.01"]
    words += ["--backend", "cpu", "--accumulate", "gather", "--report", "report.html"]
    springtide(*words, status=1)
    page = (springtide.folder / "report.html").read_text()
    assert "FAILED: 2 of 3 checks hold. Beyond the limit: gather: velocities" in page
    assert "&#60;b&#62;.toml" in page
    assert "<b>" not in page


@pytest.mark.parametrize(("option", "name"), [("--report", "old/a.svg"), ("--plots", "old")])
def test_earlier_output_is_left_alone_unless_overwritten(springtide, option, name):
    (springtide.folder / "old").mkdir()
    (springtide.folder / "old/a.svg").write_text("precious")
    assert "--overwrite" in springtide(*SPRING, option, name, status=2).stderr
    springtide(*SPRING, option, name, "--overwrite")
    kept = (springtide.folder / "old/a.svg").read_text() == "precious"
    assert kept == (option == "--plots")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--only", "teapot"], "Poiseuille flow; Taylor-Green"),
        (["--plots", "no/where"], "there is no folder no"),
        (["scene.toml", "--fine"], "excludes"),
    ],
)
def test_bad_usage_is_refused_before_any_case_runs(springtide, words, cause):
    told = springtide("validate", "--report", "report.html", *words, status=2).stderr
    assert cause in told
    assert "Running" not in told
    assert not list(springtide.folder.iterdir())
