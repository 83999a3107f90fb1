"""Tables, meshes and other files that are damaged, mistaken, very long or saved in another way."""

import gzip
import struct
import zipfile

import h5py
import numpy as np
import pytest

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
OBJ = "v 0 0 0\nv 1 0 0\n\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def stl():
    facet = "facet normal 0 0 0\nouter loop\n" + "vertex {} {} {}\n" * 3 + "endloop\nendfacet\n"
    facets = [facet.format(*np.take(CORNERS, face, 0).flat) for face in FACES]
    return "solid outer loop\n" + "".join(facets) + "endsolid\n"


def ply(form="ascii", kind="face", lists=FACES):
    header = f"ply\nformat {form} 1.0\nelement vertex 4\n"
    header += "property uchar red\nproperty double x\nproperty float y\nproperty short z\n"
    header += f"element {kind} {len(lists)}\nproperty list uchar int vertex_indices\nend_header\n"
    # The first byte of binary values is a line feed.
    rows = [("Bdfh", (10, *corner)) for corner in CORNERS]
    rows += [("B" + "i" * len(row), (len(row), *row)) for row in lists]
    if form == "ascii":
        return header + "".join(" ".join(map(str, values)) + "\n" for _, values in rows)
    order = ">" if "big" in form else "<"
    return header.encode() + b"".join(struct.pack(order + how, *values) for how, values in rows)


def check_mesh(springtide, name, content, status=0):
    data = content if isinstance(content, bytes) else content.encode()
    (springtide.folder / name).write_bytes(data)
    (springtide.folder / "s.toml").write_text(
        "simulation = { duration = 1, spacing = 0.05 }\n"
        f"fluid = [{{ name = 'f', mesh.file = '{name}' }}]",
        encoding="utf-8",
    )
    return springtide.json("check", "s.toml", status=status)


MESHES = {
    "colours.obj": OBJ.replace("v 1 0 0", "v 1 0 0 0.5 0.5 0.5 1 # red"),
    "stray vertex é.OBJ": OBJ + "v 1e9 1e9 1e9\nl 1 5\n",
    "faces_first.obj": "f 2 3 \\\r\n 4\r\n" + OBJ.replace("f 2 3 4", ""),
    "commas.obj": OBJ.replace("v 1 0 0", "v 1,0 0,0 0,0").encode("utf-8-sig"),
    "no_zeros.obj": OBJ.replace("v 1 0 0", "v .1e1 -.0 +0.") + "v 7 7 7\n",
    "no_zeros.stl": stl().replace("vertex 1 0 0", "vertex .1e1 -.0 +0."),
    "named_vertex.stl": stl().replace("endsolid", "endsolid vertex_test"),
    "one_line.STL": stl().replace("\n", " ").upper(),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
    "text.ply": ply(),
}


@pytest.mark.parametrize("name", MESHES)
def test_a_tetrahedron_has_its_volume_however_it_was_saved(springtide, name):
    report = check_mesh(springtide, name, MESHES[name])
    assert report["fluids"][0]["volume"] == pytest.approx(1 / 6, rel=1e-6)


# Outlines and their areas: a U with corners in line, a dart, a comb, and a square with a hole that
# one face reaches by a slit.
OUTLINES = {
    "u": ([(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 3), (2, 3),
           (2, 1), (1, 1), (1, 3), (0, 3), (0, 1)], 7),
    "dart": ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
    "comb": ([(0, 0), (5, 0), *((5 - (k + 1) // 2, 3 if k % 4 < 2 else 1) for k in range(10))], 11),
    "slit": ([(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], 8),
}  # fmt: skip


@pytest.mark.parametrize("name", OUTLINES)
@pytest.mark.parametrize("start", [0, 1, 2])
def test_a_concave_face_covers_its_own_area_and_no_more(springtide, name, start):
    outline, area = OUTLINES[name]
    ring = outline[start:] + outline[:start]
    n = len(ring)
    # The prism stands along another axis each time. Far out, single precision would lose its shape.
    points = [np.roll([x, y, z], start) / 10 + 1e5 for z in (0, 2) for x, y in ring]
    faces = [list(range(n))[::-1], list(range(n, 2 * n))]
    faces += [
        [k, (k + 1) % n, n + (k + 1) % n, n + k]
        for k in range(n)
        if {ring[k], ring[(k + 1) % n]} != {(0, 0), (1, 1)}
    ]
    vertices = ["{} {} {}\n".format(*point) for point in points]
    obj = "v " + "v ".join(vertices)
    obj += "".join("f " + " ".join(str(k + 1) for k in face) + "\n" for face in faces)
    text = f"ply\nformat ascii 1.0\nelement vertex {2 * n}\n"
    text += "".join(f"property double {axis}\n" for axis in "xyz")
    text += f"element face {len(faces)}\nproperty list uchar int vertex_index\nend_header\n"
    text += "".join(vertices + [" ".join(map(str, [len(face), *face])) + "\n" for face in faces])
    for file, content in (("a.obj", obj), ("a.ply", text)):
        volume = check_mesh(springtide, file, content)["fluids"][0]["volume"]
        assert volume == pytest.approx(area * 2e-3, rel=1e-6)


def test_crossed_drums_of_long_thin_triangles_have_the_volume_of_their_union(springtide):
    sides, lines = 400, []
    for drum in range(2):
        for k in range(2 * sides):
            angle = 2 * np.pi * (k // 2 + drum / 3) / sides
            point = [k % 2 - 0.5, 0.2 * np.cos(angle), 0.2 * np.sin(angle)]
            x, y, z = np.roll(point, drum)
            lines.append(f"v {0.6 * x - 0.8 * y} {0.8 * x + 0.6 * y} {z}")
        ring = 1 + 2 * sides * drum + 2 * np.arange(sides)
        lines += [
            f"f {a} {b} {b + 1} {a + 1}" for a, b in zip(ring, np.roll(ring, -1), strict=True)
        ]
        lines += ["f " + " ".join(map(str, end)) for end in (ring[::-1], ring + 1)]
    volume = check_mesh(springtide, "a.obj", "\n".join(lines))["fluids"][0]["volume"]
    # What they share is Steinmetz's solid.
    assert volume == pytest.approx(2 * np.pi * 0.2**2 - 16 / 3 * 0.2**3, rel=2e-4)


BAD_MESHES = {
    "a.obj:4: a vertex needs three numbers": OBJ.replace("v 0 1 0", "v 0 1"),
    'a.obj:2: "nan" in this vertex': OBJ.replace("v 1 0 0", "v nan 0 0"),
    "a.obj:9: vertex -5 is out of range": OBJ.replace("f 2 3 4", "f 2 3 -5"),
    "a.obj:10: a face has 30000 corners": OBJ + "f" + " 1 2 3" * 10_000,
    'a.stl:6: this facet needs "vertex"': stl().replace("vertex 1 0 0\n", "", 1),
    'a.stl:4: "0x" in this vertex': stl().replace("vertex 0", "vertex 0x"),
    'a.ply:6: "flaot" is not a type': ply().replace("float", "flaot"),
    "a.ply: its vertices have no property z": ply().replace("short z", "short w"),
    'a.ply:12: "l" is not a number': ply().replace("10 1 0 0", "10 l 0 0"),
    'a.ply, "face" 3: it is cut short': ply("binary_big_endian")[:-1],
    "a.ply: its faces are strips": ply("ascii", "tristrips", [(0, 2, 1, 3, -1, 1, 3, 0, 2)]),
    "a.ply:3: this property belongs to no": ply().replace("element vertex 4\n", ""),
}


@pytest.mark.parametrize("message", BAD_MESHES)
def test_a_damaged_mesh_is_refused_with_its_line(springtide, message):
    assert message in check_mesh(springtide, message[:5], BAD_MESHES[message], status=2)["error"]


def test_the_tables_of_a_network_may_give_units(springtide):
    (springtide.folder / "p.csv").write_text("Z [cm];y;x\n;-;(mm)\n0;0;0\n50;0;1200\n")
    (springtide.folder / "m.csv").write_text("Weighed in May\nmass\ng\n1000\n3000\n")
    (springtide.folder / "s.toml").write_text(
        "simulation.duration = 0\nnetwork = [{ name = 'n', points = 'p.csv', mass = 'm.csv' }]"
    )
    springtide("run", "s.toml", "--backend", "reference")
    with h5py.File(springtide.folder / "s.h5") as run:
        assert run["VTKHDF/Points"][1] == pytest.approx([1.2, 0, 0.5])
        assert run["VTKHDF/PointData/mass"][:].tolist() == [1, 3]
    (springtide.folder / "m.csv").write_text("mass (lb)\n1\n3\n")
    assert '"lb", which cannot be turned into kg' in springtide("check", "s.toml", status=2).stderr


@pytest.mark.parametrize("words", [["check"], ["layout"], ["histogram", "--by", "x"]])
def test_a_file_that_is_not_text_is_named_for_what_it_is(springtide, words):
    with zipfile.ZipFile(springtide.folder / "book.xlsx", "w") as book:
        book.writestr("sheet.xml", "<x/>")
    (springtide.folder / "packed").write_bytes(gzip.compress(b"x\n1\n", mtime=0))
    with (springtide.folder / "long").open("w") as file:
        file.write("1 2\n" * 20_000)
        file.truncate(9_000_000_000)  # It takes no room on the disk.
    causes = {
        "book.xlsx": "Save the sheet as CSV",
        "packed": "Unpack it",
        "long": "longer than the limit",
        "/dev/zero": "not a text file",
    }
    for name, cause in causes.items():
        told = springtide(words[0], name, *words[1:], status=2).stderr
        assert told.startswith(name + ":")
        assert cause in told
    assert len(list(springtide.folder.iterdir())) == 3


def test_a_message_quotes_little_of_a_long_cell(springtide):
    (springtide.folder / "t.csv").write_text("x\n1\n2\n3\n" + "a" * 100_000)
    told = springtide("histogram", "t.csv", "--by", "x", status=2).stderr
    assert told.startswith('t.csv:5: "aaa')
    assert len(told) < 200


def test_a_frame_is_read_from_past_row_2_to_the_32(springtide):
    springtide("run", *springtide.dam, "--backend", "cpu", "--steps", 5, "-o", "r.h5")
    words = ["histogram", "r.h5", "--by", "z", "--weight", "speed", "--backend", "reference"]
    expected = springtide.json(*words)
    gap = 2**32 + 1
    with h5py.File(springtide.folder / "r.h5", "r+") as run:
        grid = run["VTKHDF"]
        fields = list(grid["PointData"])
        for name in ["Points", *(f"PointData/{field}" for field in fields)]:
            rows, attributes = grid[name][:], dict(grid[name].attrs)
            del grid[name]
            shape = (gap + len(rows), *rows.shape[1:])
            moved = grid.create_dataset(name, shape, rows.dtype, chunks=rows.shape)
            moved[gap:] = rows
            moved.attrs.update(attributes)
        for name in ["PointOffsets", *(f"PointDataOffsets/{field}" for field in fields)]:
            grid["Steps"][name][:] += gap
    assert springtide.json(*words) == expected
