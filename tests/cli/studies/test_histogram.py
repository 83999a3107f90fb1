"""springtide histogram, against NumPy."""

import h5py
import numpy as np
import pytest


def assert_matches(report, values, weights, **options):
    count, edges = np.histogram(values, **options)
    total, _ = np.histogram(values, weights=weights, **options)
    assert report["edges"] == edges.tolist()
    assert report["count"] == count.tolist()
    assert report["sum"] == pytest.approx(total, rel=1e-6)
    means = [
        pytest.approx(s / n, rel=1e-6) if n else None for s, n in zip(total, count, strict=True)
    ]
    assert report["mean"] == means


def test_howell_matches_numpy(springtide, backend, data):
    path = data / "tables/Howell1.csv"
    height, weight, age, _ = np.loadtxt(path, delimiter=";", skiprows=1, unpack=True)
    words = ["histogram", path, "--weight", "weight", "--backend", backend]
    assert_matches(springtide.json(*words, "--by", "height"), height, weight, bins=10)
    # Many ages lie exactly on an edge.
    report = springtide.json(*words, "--by", "age", "--bins", 40, "--range", -20, 60)
    assert_matches(report, age, weight, bins=40, range=(-20, 60))


@pytest.mark.parametrize(
    "content",
    [
        b"x,w\n1.5,10\n2.5,20.25\n-3,30\n",
        b"\xef\xbb\xbfx;w\r\n1,5;10\r\n2,5;20,25\r\n-3;30\r\n",
        "x\tw\n1,5\t10\n2,5\t20,25\n\N{MINUS SIGN}3\t30".encode("utf-8-sig"),
        b'Survey 2024\n\n"name","X","w"\n"a, b",1.5,10\n"c\nd",2.5,20.25\n,,\n"""e""",-3,30\n',
        b"sep=;\nTitle;;\nx;w;\ncm;kg;\n1.5;10;\n2.5;20.25;\n-3;+30;\n;;\n",
        b"name,x,w\n,-,-\na,1.5,10\nb,2.5,20.25\nc,-3,30\nTotal,1,60.25\n",
        b"name,x,w\na,1.5,10\nb,2.5,20.25\nTotal,-3,30\n",
        b"# a comment\n  x    w\n 1.5  1e1\n 2.5  20.25\n-3.0  30\n",
        b"x, w\r1.5, 10\r2.5, 20.25\rNA, 5\r-3, 30\r7,\r",
    ],
)
def test_tables_as_people_save_them_give_one_result(springtide, content):
    (springtide.folder / "t é.CSV").write_bytes(content)
    report = springtide.json("histogram", "t é.CSV", "--by", "x", "--weight", "w", "--bins", 2)
    assert_matches(report, [1.5, 2.5, -3], [10, 20.25, 30], bins=2)


def test_a_single_column_may_have_decimal_commas_and_no_weights(springtide):
    (springtide.folder / "t.csv").write_text("x\n1,5\n2,25\n4\n")
    assert_matches(springtide.json("histogram", "t.csv", "--by", "x"), [1.5, 2.25, 4], [1, 1, 1])


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        ("height,w\n1,2\n", ["--by", "heigth"], 'Did you mean "height"?'),
        ("x,w\n1,2\n2,3\nten,4\n", ["--by", "x"], 't.csv:4: "ten" in column "x" is not a finite'),
        ("x,w\n1,2\n2,3\n1,5,4\n", ["--by", "x"], "t.csv:4: this row has 3 fields"),
        ('x,w\n"1,234",2\n5,3\n', ["--by", "x"], "t.csv:2: the comma in"),
        ("x,w\n", ["--by", "x"], "no rows"),
        ("", ["--by", "x"], "empty"),
        ("1,2\n3,4\n", ["--by", "x"], "no header"),
        ("x\n1\n", ["--by", "x", "--range", 2, 1], "must be below"),
        ("x\n1\n", ["--by", "x", "--bins", 0], "--bins"),
        ("x\n1\n", ["--by", "x", "--frame", 0], "for a run file"),
    ],
)
def test_bad_input_is_refused_with_its_place(springtide, content, words, message):
    (springtide.folder / "t.csv").write_text(content)
    assert message in springtide("histogram", "t.csv", *words, status=2).stderr


def test_a_run_gives_mean_speed_by_height(springtide):
    springtide("run", *springtide.dam, "--until", 0.1, "--backend", "cpu", "-o", "run.h5")
    with h5py.File(springtide.folder / "run.h5") as run:
        grid = run["VTKHDF"]
        last = slice(grid["Steps/PointOffsets"][-1], None)
        height = grid["Points"][:, 2].astype(float)
        speed = np.linalg.norm(grid["PointData/velocity"][:].astype(float), axis=1)
    words = ["histogram", "run.h5", "--by", "z", "--weight", "speed"]
    assert_matches(springtide.json(*words, "--object", "water"), height[last], speed[last])
    assert_matches(springtide.json(*words, "--frame", "all"), height, speed)
    assert "no frame 99" in springtide(*words, "--frame", 99, status=2).stderr
    assert '"speed"?' in springtide("histogram", "run.h5", "--by", "sped", status=2).stderr
