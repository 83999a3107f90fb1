"""springtide layout, as a user meets it."""

import csv
import os
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"
BANNER = "%%MatrixMarket matrix "


def draw(springtide, content, *options, name="graph.txt", output="out.h5", status=0):
    (springtide.folder / name).write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    words = ["layout", name, "-o", output, "--backend", "cpu", "--overwrite", *options]
    return springtide.json(*words, status=status)


def read_drawing(springtide):
    with h5py.File(springtide.folder / "out.h5") as file:
        return list(file["node"].asstr()), file["edges"][:], file["position"][:]


def read_table(springtide):
    with open(springtide.folder / "out.csv", newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def named_edges(springtide):
    names, edges, _ = read_drawing(springtide)
    return sorted(tuple(sorted((names[a], names[b]))) for a, b in edges)


# Each is the path 1-2-3-4.
PATHS = {
    "spaces": "1 2\n  2   3\n3 4",
    "comments": "# made by hand\n% and so on\n\n1\t2 # first\n2\t3\n\n3\t4\n",
    "mixed": "1,2\n2\t3\n3 4\n",
    "loose_commas": "1, 2\n2 3\n3 , 4\n4 3\n3 2\n2 1\n2 3\n",
    "repeats": "1 2\n2 1\n2 2\n2 3\n3 4\n1 2\n",
    "header": "Source,Target\n1,2\n2,3\n3,4\n",
    "unknown_header": "left right\n1 2\n2 3\n3 4\n",
    "joined_files": "from,to\n1,2\nfrom,to\n2,3\n3,4\n",
    "other_columns": ",kind,target,source\n0,a,2,1\n1,b,3,2\n2,c,4,3\n",
    "spreadsheet": 'My graph;;\r\n;;\r\n"from";"to";"w"\r\n1;2;0,5\r\n2;3;1,5\r\n3;4;2\r\n;;\r\n',
    "title": "sep=,\nRoads of 1990\n1,2\n2,3\n3,4\n",
    "units_and_total": "source,target,weight\n,,kg\n1,2,1\n2,3,1\n3,4,1\nTotal,,3\n",
    "indented": ",1,2\n,2,3\n,3,4\n",
    "decimal_commas": "1 2 0,5\n2 3 1,5\n3 4 2,5\n",
    "networkx": "1 2 {'weight': 2, 'kind': 'a'}\n2 3 {}\n3 4 {'kind': 'b', 'weight': 1}\n",
    "utf_8_mark": "1 2\r\n2 3\r\n3 4\r\n".encode("utf-8-sig"),
    "pattern": BANNER + "coordinate pattern symmetric\n%\n4 4 3\n2 1\n3 2\n4 3\n",
    "general": BANNER + "coordinate real general\n4 4 5\n1 1 4\n1 2 -1e0\n2 1 -1\n2 3 .5\n4 3 1\n",
    "complex": BANNER.upper() + "COORDINATE COMPLEX HERMITIAN\n4 4 3\n2 1 0 1\n3 2 1 1\n4 3 1 0\n",
    "array": BANNER + "array integer skew-symmetric\n4 4\n1\n0\n0\n2\n0\n3\n",
}


@pytest.mark.parametrize("form", PATHS)
def test_every_form_gives_the_same_graph(springtide, form):
    report = draw(springtide, PATHS[form])
    assert (report["nodes"], report["edges"]) == (4, 3)
    assert named_edges(springtide) == [("1", "2"), ("2", "3"), ("3", "4")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            'New York,Los Angeles\n"Paris, Texas",New York\nSan Juan\n',
            "New York|Los Angeles|Paris, Texas|San Juan",
        ),
        ('"Jean Valjean" Cosette\nCosette Zoë\n', "Jean Valjean|Cosette|Zoë"),
        ("a b\nb 007\n007 7\n", "a|b|007|7"),
        ("from to\nto be\nbe from\n", "from|to|be"),
        ("start go\nstart end\ngo stop\n", "start|go|end|stop"),
        ("hero,friend,times\nann,bob,2\nbob,cy,3\n", "ann|bob|cy"),
    ],
)
def test_nodes_are_named_as_in_the_input(springtide, text, names):
    draw(springtide, text, output="out.csv")
    header, *rows = read_table(springtide)
    assert header == ["node", "x", "y"]
    assert [row[0] for row in rows] == names.split("|")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "# nothing\n", "a.txt: there are no edges"),
        ("a.txt", "1-2\n2-3\n", "a.txt:1: there are no edges"),
        ("a.csv", "a,b\nb,c\n,d\n", "a.csv:3: the edge's first node is missing"),
        ("a.csv", "a,b,1\nb,,2\n", "a.csv:2: the edge's second node is missing"),
        ("a.csv", 'a,b\nb,"c\nc,d\n', "a.csv:2: a double quote"),
        ("a.txt", b"\x89PNG\0\0", "not a text file"),
        ("a.txt", "digraph G {\n a -> b\n}\n", "format is not supported"),
        ("a.csv", "1;2;0,5\n2;3;1.200\n", 'a.csv:2: the point in "1.200" may group thousands'),
        ("a.txt", "1\t2\t1,200\n2\t3\t5\n", 'a.txt:1: the comma in "1,200"'),
        ("a.txt.gz", b"\x1f\x8b\0", "compressed"),
        (
            "a.MTX",
            "3 3 2\n1 2\n2 4\n",
            'a.MTX:3: the column must be a whole number from 1 to 3, not "4"',
        ),
        (
            "a.mtx",
            BANNER + "coordinate pattern general\n3 3 2\n1 2\n",
            "a.mtx:2: this line gives 2",
        ),
        (
            "a.mtx",
            BANNER + "coordinate pattern general\n3 3 1\n1 2\n2 3\n",
            "a.mtx:4: there are more",
        ),
        ("a.mtx", BANNER + "coordinate real general\n3 3 1\n1 2\n", "a.mtx:3: an entry"),
        ("a.mtx", BANNER + "coordinate pattern general\n3 4 0\n", "needs a square one"),
        ("a.mtx", BANNER + "coordinate text general\n", 'a.mtx:1: the banner has "text"'),
        ("a.mtx", "2000000000 2000000000 1\n1 2\n", "too many to draw"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(springtide, name, content, message):
    assert message in draw(springtide, content, name=name, status=2)["error"]
    assert [path.name for path in springtide.folder.iterdir()] == [name]


def test_what_cannot_be_done_is_refused_by_name(springtide):
    (springtide.folder / "g.txt").write_text("1 2\n")
    (springtide.folder / "old.svg").write_text("mine")
    for words, message in [
        (["-o", "old.svg"], "--overwrite"),
        (["-o", "g.png"], ".svg, .csv or .h5"),
        (["--backend", "reference"], "--backend reference"),
        (["--backend", "cpu", "--accumulate", "atomic"], "--accumulate atomic"),
        (["--backend", "cpu", "--accumulate", "cas", "--deterministic"], "--deterministic"),
    ]:
        assert message in springtide("layout", "g.txt", *words, status=2).stderr
    assert sorted(path.name for path in springtide.folder.iterdir()) == ["g.txt", "old.svg"]
    assert (springtide.folder / "old.svg").read_text() == "mine"


def test_nodes_with_no_edge_are_drawn_apart(springtide):
    for text, edges in [("5 5 0\n", 0), ("5 5 2\n1 1\n4 2\n", 1)]:
        report = draw(springtide, text, name="a.mtx")
        assert (report["nodes"], report["edges"], report["components"]) == (5, edges, 5 - edges)
        points = read_drawing(springtide)[2]
        assert np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(5, 1)].min() > 0.3


def test_a_heavy_edge_is_short_and_signs_are_not_weights(springtide):
    def lengths(weights):
        draw(springtide, "".join(f"{k} {(k + 1) % 8} {w}\n" for k, w in enumerate(weights)))
        points = read_drawing(springtide)[2]
        return np.linalg.norm(points - np.roll(points, -1, axis=0), axis=1)

    weighted = lengths([8] + [1] * 7)
    assert weighted[0] < 0.8 * weighted[1:].min()
    signed = lengths([8, -1] + [1] * 6)
    assert signed.min() > 0.98 * signed.max()


def test_names_stay_text(springtide):
    text = '<script>&,=1+1\n=1+1,"say ""hi"""\n'
    draw(springtide, text, output="out.SVG")
    picture = ElementTree.parse(springtide.folder / "out.SVG")
    assert [label.text for label in picture.iter(SVG + "text")] == ["<script>&", "=1+1", 'say "hi"']
    assert len(list(picture.iter(SVG + "circle"))) == 3
    assert len(list(picture.iter(SVG + "line"))) == 2
    draw(springtide, text, output="out.csv")
    assert [row[0] for row in read_table(springtide)[1:]] == ["<script>&", "'=1+1", 'say "hi"']


def test_a_large_picture_holds_every_mark_in_few_elements(springtide):
    draw(springtide, "250000 250000 1\n1 2\n", name="a.mtx", output="out.svg")
    paths = list(ElementTree.parse(springtide.folder / "out.svg").iter(SVG + "path"))
    assert len(paths) < 1000
    assert sum(path.get("d").count("M") for path in paths) == 250000


def test_a_cube_is_solid_in_3d_and_the_files_agree(springtide):
    cube = "".join(f"{k} {k | bit}\n" for k in range(8) for bit in (1, 2, 4))
    options = ["--dimensions", "3", "--precision", "double", "--accumulate", "fixed"]
    report = draw(springtide, cube, *options)
    assert (report["precision"], report["accumulate"]) == ("double", "fixed")
    names, edges, points = read_drawing(springtide)
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    assert spread[2] > 0.98 * spread[0]
    with h5py.File(springtide.folder / "out.h5") as file:
        assert np.array_equal(file["VTKHDF/Points"], points)
        assert np.array_equal(file["VTKHDF/Connectivity"], edges.ravel())
    draw(springtide, cube, *options, output="out.csv")
    header, *rows = read_table(springtide)
    assert header == ["node", "x", "y", "z"]
    assert [row[0] for row in rows] == names
    assert np.array_equal(np.array(rows)[:, 1:].astype(float), points)


def test_threads_do_not_change_a_deterministic_drawing(springtide):
    tree = "".join(f"{k} {k // 3}\n" for k in range(1, 600))
    drawings = []
    for threads in (1, 3):
        draw(springtide, tree, "--deterministic", "--threads", threads)
        drawings.append(read_drawing(springtide)[2])
    assert np.array_equal(*drawings)


def hops_from(node, edges, nodes):
    ends, others = np.concatenate([edges, edges[:, ::-1]]).T
    hops = np.full(nodes, -1)
    hops[node] = 0
    while hops.min() < 0:
        hops[others[(hops[ends] == hops.max()) & (hops[others] < 0)]] = hops.max() + 1
    return hops


def ranks(values):
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[places]


def published(name):
    if "SPRINGTIDE_TEST_DATA" not in os.environ:
        pytest.skip("SPRINGTIDE_TEST_DATA is not set")
    return Path(os.environ["SPRINGTIDE_TEST_DATA"]).resolve() / "graphs" / name


@pytest.mark.parametrize("backend", ["cpu", "opencl", "cuda"], indirect=True)
def test_drawn_distance_follows_graph_distance_on_an_aerofoil_mesh(springtide, backend):
    report = springtide.json("layout", published("3elt.mtx"), "-o", "out.h5", "--backend", backend)
    assert (report["nodes"], report["edges"]) == (4720, 13722)
    _, edges, points = read_drawing(springtide)
    sources = np.random.default_rng(1).choice(len(points), 100, replace=False)
    hops = np.concatenate([hops_from(node, edges, len(points)) for node in sources])
    drawn = np.linalg.norm(points[sources, None] - points, axis=2).ravel()
    assert np.corrcoef(ranks(hops), ranks(drawn))[0, 1] >= 0.85


@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("facebook_combined.txt", 4039, 88234),
        ("USPowerGrid.txt", 4941, 6594),
        ("lesmis.txt", 77, 254),
    ],
)
def test_published_graphs_have_their_counts(springtide, name, nodes, edges):
    report = springtide.json("layout", published(name), "--backend", "cpu")
    assert (report["nodes"], report["edges"]) == (nodes, edges)
    picture = ElementTree.parse(springtide.folder / Path(name).with_suffix(".svg"))
    assert len(list(picture.iter(SVG + "line"))) == edges
