"""H-Anim characters, with answers worked out from the standard's own formulas."""

import base64
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from motiondb import MotiondbWarning
from motiondb.errors import held_warnings
from motiondb.formats.x3d import document_of_x3d
from motiondb.motion import rotations as rot

QUARTER = np.pi / 2
POINTS = "<Coordinate point='0 0 0, 1 0 0, 1 1 0, 0 1 0'/>"
SQUARE = f"<IndexedFaceSet coordIndex='0 1 2 3'>{POINTS}</IndexedFaceSet>"
SKIN = """<Shape containerField='skin'><IndexedFaceSet coordIndex='0 1 2 3'>
<Coordinate DEF='P' point='0 0 0, 1 0 0, 1 1 0, 0 1 0'/></IndexedFaceSet></Shape>
<Coordinate USE='P' containerField='skinCoord'/>"""
KINDS = {"POSITION": "VEC3", "NORMAL": "VEC3", "TEXCOORD_0": "VEC2"}


def x3d(inside, head="", version="4.0"):
    return f"<X3D version='{version}'><head>{head}</head><Scene>\n{inside}\n</Scene></X3D>"


def humanoid(inside, fields=""):
    return f"<HAnimHumanoid name='Doll' {fields}>{inside}</HAnimHumanoid>"


def joint(name, inside="", **fields):
    text = " ".join(f"{key}='{value}'" for key, value in fields.items())
    return f"<HAnimJoint DEF='doll_{name}' name='{name}' {text}>{inside}</HAnimJoint>"


def holding(inside, **options):
    return x3d(humanoid(joint("root", f"<HAnimSegment>{inside}</HAnimSegment>")), **options)


def shape(geometry=SQUARE, appearance=""):
    return f"<Shape><Appearance>{appearance}</Appearance>{geometry}</Shape>"


def read(text, folder=Path("nowhere")):
    return document_of_x3d(text.encode(), folder / "doll.x3d")


def corners(document, name="POSITION", mesh=0):
    """(triangles, 3, width)"""
    (primitive,) = document.all("meshes")[mesh]["primitives"]
    indices = document.array(primitive["indices"], "SCALAR").astype(int).reshape(-1, 3)
    return document.array(primitive["attributes"][name], KINDS.get(name, "VEC4"))[indices]


def areas(document):
    places = corners(document)
    return np.cross(places[:, 1] - places[:, 0], places[:, 2] - places[:, 0]) / 2


def by_point(document, name):
    return corners(document, name).reshape(6, -1)[[0, 1, 2, 5]]


def close(actual, wanted, tolerance=1e-5):
    np.testing.assert_allclose(actual, np.broadcast_to(wanted, np.shape(actual)), atol=tolerance)


def picture(kind="PNG", mode="RGB", colour="red"):
    Image.new(mode, (2, 2), colour).save(stream := io.BytesIO(), kind)
    return stream.getvalue()


def textured(url, more="", geometry=SQUARE, **options):
    return holding(shape(geometry, f"<ImageTexture url='{url}'/>{more}"), **options)


def test_transforms_above_and_below_are_applied_in_the_standards_order():
    turned = f"translation='0 0 5' center='1 0 0' rotation='0 0 1 {QUARTER}' scale='2 1 1'"
    inside = joint("root", f"<HAnimSite {turned}>{shape()}</HAnimSite>", center="0 1 0")
    scaled = humanoid(inside, "scale='3 3 3'")
    document = read(x3d(f"<Transform translation='10 0 0'>{scaled}</Transform>"))
    close(by_point(document, "POSITION"), [[13, -6, 15], [13, 0, 15], [10, 0, 15], [10, -6, 15]])
    close(document.all("nodes")[0]["translation"], [10, 3, 0])


def test_units_apply_to_lengths_and_angles():
    units = "<unit category='length' conversionFactor='0.01'/>"
    units += f"<unit category='angle' conversionFactor='{np.pi / 180}'/>"
    inside = f"<Transform translation='100 0 0' rotation='0 0 1 90'>{shape()}</Transform>"
    close(by_point(read(holding(inside, head=units)), "POSITION")[1], [1, 0.01, 0])


def test_a_saved_pose_is_undone_unless_rotations_lay_out_the_rig():
    def tip(**place):
        inside = joint("root", joint("tip", **place), rotation=f"0 0 1 {QUARTER}")
        return read(x3d(humanoid(inside))).all("nodes")[1]["translation"]

    close(tip(center="1 0 0"), [1, 0, 0])
    close(tip(translation="1 0 0"), [0, 1, 0])


@pytest.mark.parametrize("positions", ["0 0 0 1 0 0", "0 0 0 0 1 0"], ids=["own", "inverse"])
def test_binding_fields_are_read_in_either_sense(positions):
    angle = QUARTER if positions == "0 0 0 1 0 0" else -QUARTER
    tip = joint("tip", translation="1 0 0", skinCoordIndex="1 2", skinCoordWeight="1 1")
    root = joint("root", tip, skinCoordIndex="0 3", skinCoordWeight="1 1")
    listed = "".join(
        f"<HAnimJoint USE='doll_{n}' containerField='joints'/>" for n in ("root", "tip")
    )
    fields = f"jointBindingPositions='{positions}' jointBindingRotations='0 0 1 0 0 0 1 {angle}'"
    document = read(x3d(humanoid(listed + root + SKIN, fields)))
    close(by_point(document, "POSITION"), [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    close(document.all("nodes")[1]["translation"], [1, 0, 0])


def test_the_four_heaviest_weights_are_kept_and_every_point_is_moved():
    joints = "".join(
        joint(f"j{n}", skinCoordIndex="0", skinCoordWeight=f"{n} 7") for n in range(1, 6)
    )
    root = joint("root", joints, skinCoordIndex="1 2", skinCoordWeight="0.2")
    with held_warnings() as said:
        document = read(x3d(humanoid(root + SKIN.replace("0 1 0'", "0 0.1 0'"))))
    close(by_point(document, "JOINTS_0")[[0, 3]], [5, 4, 3, 2])
    close(by_point(document, "WEIGHTS_0")[[0, 3]], np.array([5, 4, 3, 2]) / 14)
    close(by_point(document, "WEIGHTS_0")[1:3], [1, 0, 0, 0])
    assert "1 weights for 2 points" in said[0]
    assert "1 points that no joint moves" in said[1]


def test_displacers_of_skins_and_segments_are_named_morph_targets():
    moving = "<HAnimDisplacer name='{}' coordIndex='2' displacements='0 0 1' weight='0.5'/>".format
    own = shape(SQUARE.replace("<Coordinate", "<Coordinate DEF='Q'"))
    segment = f"<HAnimSegment>{own}<Coordinate USE='Q'/>{moving('blink')}</HAnimSegment>"
    root = joint(
        "root", segment + moving("smile"), skinCoordIndex="0 1 2 3", skinCoordWeight="1 " * 4
    )
    document = read(x3d(humanoid(root + SKIN, "scale='2 2 2'")))
    for mesh, name in zip(document.all("meshes"), ("blink", "smile"), strict=True):
        assert (mesh["extras"]["targetNames"], mesh["weights"]) == ([name], [0.5])
        shifts = document.array(mesh["primitives"][0]["targets"][0]["POSITION"], "VEC3")
        places = document.array(mesh["primitives"][0]["attributes"]["POSITION"], "VEC3")
        close(shifts, (places == [2, 2, 0]).all(axis=1)[:, None] * [0, 0, 2])


def test_only_what_is_shown_in_the_humanoid_is_read():
    box, lines = (
        shape("<Box/>"),
        shape(f"<IndexedLineSet coordIndex='0 1'>{POINTS}</IndexedLineSet>"),
    )
    inside = f"<Switch whichChoice='1'><MetadataSet/>{box}{shape()}</Switch><Switch>{box}</Switch>"
    inside += f"<LOD>{shape()}{box}</LOD><Group visible='false'>{box}</Group>{lines}<PointLight/>"
    with pytest.warns(MotiondbWarning, match="doll.x3d:2: Extrusion is not supported"):
        document = read(holding(inside + shape("<Extrusion/>")).replace("<Scene>", f"<Scene>{box}"))
    close(areas(document).sum(axis=0), [0, 0, 2])


@given(st.lists(st.floats(0.2, 2), min_size=4, max_size=16), st.booleans())
def test_triangles_cover_a_concave_polygon_once(radii, ccw):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), 0 * angles])
    fields = f"coordIndex='{' '.join(map(str, range(len(radii))))}' ccw='{ccw}' convex='false'"
    coordinate = f"<Coordinate point='{' '.join(map(str, points.ravel()))}'/>"
    document = read(holding(shape(f"<IndexedFaceSet {fields}>{coordinate}</IndexedFaceSet>")))
    whole, side = np.cross(points, np.roll(points, -1, axis=0)).sum() / 2, 1 if ccw else -1
    close([np.abs(areas(document)).sum(), side * areas(document).sum()], whole)
    close(corners(document, "NORMAL"), [0, 0, side])


@pytest.mark.parametrize(
    ("tag", "fields", "order"),
    [
        ("IndexedTriangleSet", "index='0 1 2 0 2 3'", "0123"),
        ("IndexedTriangleStripSet", "index='0 1 3 2 -1'", "0123"),
        ("IndexedTriangleFanSet", "index='0 1 -1 0 1 2 3'", "0123"),
        ("IndexedQuadSet", "index='0 1 2 3'", "0123"),
        ("TriangleSet", "", "0120231"),
        ("TriangleStripSet", "stripCount='4'", "0132"),
        ("TriangleFanSet", "fanCount='3 3'", "012023"),
    ],
)
def test_every_triangle_set_gives_the_same_square(tag, fields, order):
    points = " ".join(("0 0 0", "1 0 0", "1 1 0", "0 1 0")[int(at)] for at in order)
    document = read(holding(shape(f"<{tag} {fields}><Coordinate point='{points}'/></{tag}>")))
    np.testing.assert_allclose(areas(document), [[0, 0, 0.5]] * 2)


@pytest.mark.parametrize("scale", ["1 1 1", "-1 2 0.5"])
@pytest.mark.parametrize(
    ("solid", "volume"),
    [("Box size='1 2 3'", 6), ("Sphere", 4.189), ("Cylinder", 6.283), ("Cone", 2.094)],
)
def test_solids_are_closed_and_face_outwards_also_in_a_mirror(solid, volume, scale):
    document = read(holding(f"<Transform scale='{scale}'>{shape(f'<{solid}/>')}</Transform>"))
    assert (areas(document) * corners(document)[:, 0]).sum() / 3 == pytest.approx(volume, rel=0.03)
    faces = rot.length(areas(document)) > 1e-9
    normals = corners(document, "NORMAL")[faces]
    assert rot.dot(normals, rot.normalized(areas(document))[faces, None]).min() > 0.85


@pytest.mark.parametrize(("crease", "normal"), [(1.5, [0, 0, 1]), (1.6, [0, 0.5**0.5, 0.5**0.5])])
def test_an_edge_is_smooth_only_within_the_crease_angle(crease, normal):
    points = "<Coordinate point='0 0 0 1 0 0 0 1 0 0 0 1'/>"
    fold = f"<IndexedFaceSet coordIndex='0 1 2 -1 1 0 3' creaseAngle='{crease}'>{points}"
    close(corners(read(holding(shape(fold + "</IndexedFaceSet>"))), "NORMAL")[0, 0], normal)


def test_colours_and_normals_go_by_face_or_by_their_own_indices():
    fields = "coordIndex='0 1 2 -1 0 2 3' colorPerVertex='false' colorIndex='1 0' solid='false'"
    inside = f"{POINTS}<Color color='1 0 0 0 0.5 0'/><Normal vector='2 0 0 0 1 0'/>"
    faces = f"<IndexedFaceSet {fields} normalIndex='0 0 1 -1 1 1 0'>{inside}</IndexedFaceSet>"
    document = read(holding(shape(faces, "<Material diffuseColor='0 0 1'/>")))
    close(corners(document, "COLOR_0"), [[[0, 0.21404, 0, 1]], [[1, 0, 0, 1]]])
    close(corners(document, "NORMAL")[..., 0], [[1, 1, 0], [0, 0, 1]])
    (material,) = document.all("materials")
    assert material["doubleSided"]
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("node", "colour"),
    [
        ("Material diffuseColor='0.5 0 1' transparency='0.25'", [0.21404, 0, 1, 0.75]),
        ("Material diffuseColor='0.5 0 1' emissiveColor='0.5 0 1'", [0.21404, 0, 1, 1]),
        ("PhysicalMaterial baseColor='0.5 0 1' emissiveColor='1 1 1'", [0.5, 0, 1, 1]),
        ("UnlitMaterial emissiveColor='0.5 0 1'", [0.21404, 0, 1, 1]),
    ],
)
def test_materials_are_linear_and_barely_glow(node, colour):
    (material,) = read(holding(shape(appearance=f"<{node}/>"))).all("materials")
    close(material["pbrMetallicRoughness"]["baseColorFactor"], colour)
    assert max(material.get("emissiveFactor", [0])) <= 0.1
    assert (material["alphaMode"] == "BLEND") == (colour[3] < 1)


def test_a_texture_is_the_first_alternative_in_the_folder_and_is_transformed(tmp_path):
    (folder := tmp_path / "doll").mkdir()
    (tmp_path / "a.png").write_bytes(picture(colour="blue"))
    (folder / "my skin.gif").write_bytes(picture("GIF"))
    moved = f"<TextureTransform translation='1 0' rotation='{QUARTER}' scale='1 2'/>"
    document = read(textured('"../a.png" "gone.png" "my%20skin.gif"', moved), folder)
    image = Image.open(io.BytesIO(document.view(document.all("images")[0]["bufferView"])))
    assert (image.format, image.getpixel((0, 0))) == ("PNG", (255, 0, 0, 255))
    close(by_point(document, "TEXCOORD_0"), [[0, -1], [0, -3], [-1, -3], [-1, -1]])


@pytest.mark.parametrize(("version", "green"), [("3.3", 1), ("4.0", 0)])
def test_a_texture_replaces_the_colour_before_x3d_4_and_too_few_places_are_told(version, green):
    url = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    geometry = SQUARE.replace(POINTS, POINTS + "<TextureCoordinate point='0 0 1 1'/>")
    with pytest.warns(MotiondbWarning, match="too few texCoord"):
        document = read(
            textured(url, "<Material diffuseColor='1 0 0'/>", geometry, version=version)
        )
    assert document.all("materials")[0]["pbrMetallicRoughness"]["baseColorFactor"][1] == green
