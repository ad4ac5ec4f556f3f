"""Broken and hostile X3D, and what it may refer to."""

import pytest

from formats.test_x3d import (
    SKIN,
    SQUARE,
    areas,
    close,
    holding,
    humanoid,
    joint,
    picture,
    read,
    shape,
    textured,
    x3d,
)
from motiondb import MotiondbError, MotiondbWarning


@pytest.mark.parametrize(("name", "said"), [("gone.png", "is missing"), ("cut.png", "no readable")])
def test_a_missing_or_broken_texture_is_done_without(name, said, tmp_path):
    (tmp_path / "cut.png").write_bytes(picture()[:40])
    with pytest.warns(MotiondbWarning, match=f"doll.x3d:2: ImageTexture '{name}' .*{said}"):
        assert not read(textured(f'"{name}" "../{name}"'), tmp_path).all("textures")


@pytest.mark.parametrize("tag", ["ImageTexture", "Inline"])
@pytest.mark.parametrize("url", ["../a", "..\\a", "%2e%2e/a", "{}/a", "file://{}/a", "link"])
def test_a_file_that_refers_outside_its_folder_is_refused(tag, url, tmp_path):
    (folder := tmp_path / "doll").mkdir()
    (tmp_path / "a").write_bytes(picture())
    (folder / "link").symlink_to(tmp_path / "a")
    with pytest.raises(MotiondbError, match=r"doll.x3d:2: .* outside its own folder"):
        read(holding(f"<{tag} url='\"{url.format(tmp_path)}\"'/>"), folder)


def test_an_inline_is_loaded_with_its_own_units_and_may_not_hold_itself(tmp_path):
    (tmp_path / "parts").mkdir()
    unit = "<unit category='length' conversionFactor='2'/>"
    (tmp_path / "parts/a.x3d").write_text(x3d("<Inline url='../b.x3d'/>"))
    (tmp_path / "b.x3d").write_text(x3d(shape(), unit))
    close(areas(read(holding("<Inline url='parts/a.x3d'/>"), tmp_path)), [0, 0, 2])
    (tmp_path / "b.x3d").write_text(x3d("<Inline url='parts/a.x3d'/>"))
    with pytest.raises(MotiondbError, match=r"b.x3d:2: Inline makes a.x3d a part of itself"):
        read(holding("<Inline url='parts/a.x3d'/>"), tmp_path)


def test_a_dtd_is_not_read(tmp_path):
    (tmp_path / "own.dtd").write_text("<!ATTLIST Shape visible CDATA 'false'> not a DTD")
    assert read(f"<!DOCTYPE X3D SYSTEM '{tmp_path}/own.dtd'>{holding(shape())}").all("meshes")


DOUBLING = "".join(
    f"<Group DEF='g{n + 1}'><Group USE='g{n}'/><Group USE='g{n}'/></Group>" for n in range(60)
)
CHAINED = "".join(f"<Group DEF='g{n + 1}'><Group USE='g{n}'/></Group>" for n in range(2000))
FAULTS = {
    ": this is no X3D file": "",
    ": classic VRML is not supported": "#VRML V2.0 utf8\nGroup {}",
    ":1: it holds no X3D scene": "<html/>",
    ":4: its XML is broken": "\n\n" + holding(shape())[:150],
    ":1: it declares an XML entity": "<!DOCTYPE X3D [<!ENTITY a 'b'>]>" + holding(""),
    ":1: Scene shows no HAnimHumanoid": x3d(shape()),
    ":2: HAnimHumanoid has no HAnimJoint": x3d(humanoid(shape())),
    ":2: .*made of prototypes": x3d("<ProtoInstance name='Humanoid'/>"),
    ":2: Group has USE='g', but nothing": holding("<Group USE='g'/>"),
    ":2: Group holds a USE of itself": holding("<Group DEF='g'><Group USE='g'/></Group>"),
    ":2: Group grows by USE": holding("<Group DEF='g0'/>" + DOUBLING),
    ":2: Group grows .* 200 deep": holding(
        f"<Switch><Group DEF='g0'/>{CHAINED}</Switch><Group USE='g2000'/>"
    ),
    ":2: Group is past the limit": holding("<Group>" * 5000 + "</Group>" * 5000),
    ":2: HAnimJoint is in the skeleton twice": holding(joint("a") + "<HAnimJoint USE='doll_a'/>"),
    ":2: HAnimJoint has 'nan' in center": holding(joint("a", center="0 nan 0")),
    ":2: HAnimJoint has 6 numbers in center": holding(joint("a", center="0,1 0,9 0,0")),
    ":2: IndexedFaceSet has 4 in coordIndex": holding(shape(SQUARE.replace("2 3", "2 4"))),
    ":2: Shape is a skin that no joint moves": x3d(humanoid(joint("a") + SKIN)),
    ": its transforms are out of all range": holding(
        "<Transform scale='1e9 1e9 1e9'>" * 50 + shape() + "</Transform>" * 50
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_told_with_its_line(message):
    with pytest.raises(MotiondbError, match=f"doll.x3d{message}"):
        read(FAULTS[message])
