"""A glTF that is broken, unsupported or reaches outside its folder gets a clear error."""

import gzip
import json
import os
import random
import struct
import warnings
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem

import numpy as np
import pytest

import motiondb
from formats.foreign_gltf import glb, hero, swinging, unpacked
from motiondb.formats.bodies import load_body
from motiondb.formats.gltf.writer import glb_bytes

MUTATIONS = int(os.environ.get("MOTIONDB_MUTATIONS", "24"))
VALUES = [
    *(0, 1, 2, -1, 0.5, 99, 5121, 1e-320, 1e11, 1e308, 2**31, 10**400, None, True, "", "x"),
    *("\ud800", "\0", [], [0], [0, 0, 0], [1e11] * 3, [[]], [None], {}, {"x": 1}, "MAT4"),
]


@pytest.fixture(scope="module")
def walk(clips):
    return clips["walk"].motion[:4]


def assert_refused(path, message):
    with pytest.raises(motiondb.MotiondbError, match=message) as caught:
        motiondb.load(path)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


def put(content, keys, value):
    reduce(getitem, keys[:-1], content)[keys[-1]] = value


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["extensionsRequired"], ["KHR_draco_mesh_compression"], "compressed with Draco"),
        (["extensionsUsed"], ["EXT_meshopt_compression"], "compressed with meshopt"),
        (["extensionsRequired"], ["ACME_bones"], "requires the extension ACME_bones"),
        (["asset", "version"], "1.0", "version 1.0 is not supported"),
        (["asset", "version"], "20.0", "version 20.0 is not supported"),
        (["asset", "minVersion"], "2.9", "version 2.9 is not supported"),
        (["nodes", 3, "children"], [0], "its own ancestor"),
        (["nodes", 0, "children"], [1, 2], r"nodes\[2\] has two parents"),
        (["nodes", 1, "rotation"], [0, 0, 0, 0], "rotation is all zeros"),
        (["skins", 0, "joints", 0], 9, r"nodes\[9\], which is not there"),
        (["accessors", 1, "count"], 2**40, "runs past the end"),
        (["accessors", 1, "count"], 1, "1 values for 2 times"),
        (["accessors", 1, "type"], "VEC3", "holds no VEC4"),
        (["bufferViews", 1, "byteLength"], 999, "runs past the end of its buffer"),
        (["animations", 0, "samplers", 0, "interpolation"], "BEZIER", "'BEZIER' is .* unknown"),
    ],
)
def test_a_fault_in_the_json_is_named(tmp_path, keys, value, message):
    put((file := swinging()).content, keys, value)
    assert_refused(file.write(tmp_path / "in.glb"), message)


@pytest.mark.parametrize(
    ("times", "degrees", "message"),
    [
        ([1, 0], [0, 9], "run backwards"),
        ([0, 1], [0, np.nan], "not finite"),
        ([0, 1e9], [0, 9], "frames, the limit"),
    ],
)
def test_a_fault_in_the_keys_is_named(tmp_path, times, degrees, message):
    assert_refused(swinging(times, degrees).write(tmp_path / "in.glb"), message)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (gzip.compress, "compressed archive"),
        (lambda data: data[:4] + struct.pack("<I", 1) + data[8:], "version 1 is not supported"),
        (lambda data: data.replace(b'"nodes":', b'"nodes";'), "JSON is broken"),
        (lambda data: b"HIERARCHY", "no glTF file"),
        (lambda data: b'{"a": 1}', "no glTF file"),
        (lambda data: b'{"a":' * 9999, "JSON is broken"),
        *((lambda data, at=at: data[:at], "cut short") for at in (4, 11, 12, 19, 200, -40, -1)),
    ],
)
def test_a_fault_in_the_bytes_is_named(tmp_path, edit, message):
    path = swinging().write(tmp_path / "in.glb")
    path.write_bytes(edit(path.read_bytes()))
    assert_refused(path, message)


@pytest.fixture
def parts(walk, tmp_path):
    """own/hero.gltf, as a function of its edits. A good buffer lies outside, in `tmp_path`."""
    (tmp_path / "own").mkdir()
    path = hero(walk).write_text(tmp_path / "own/hero.gltf")
    (tmp_path / "data.bin").write_bytes((tmp_path / "own/the data.bin").read_bytes())

    def edited(keys, value):
        put(content := json.loads(path.read_text()), keys, value)
        path.write_text(json.dumps(content))
        return path

    return edited


@pytest.mark.parametrize("kind", ["buffers", "images"])
@pytest.mark.parametrize(
    "uri",
    [
        *("../data.bin", "maps/../../data.bin", "..\\data.bin", "%2e%2e%2Fdata.bin"),
        *("{}/data.bin", "file://{}/data.bin", "C:\\data.bin", "link.bin", "up/data.bin"),
        *("http://127.0.0.1:9/data.bin", "//127.0.0.1/data.bin"),
    ],
)
def test_a_reference_to_anything_outside_the_folder_is_refused(parts, tmp_path, kind, uri):
    (tmp_path / "own/link.bin").symlink_to(tmp_path / "data.bin")
    (tmp_path / "own/up").symlink_to(tmp_path)
    assert_refused(parts([kind, 0, "uri"], uri.format(tmp_path)), "outside its own folder")


def test_an_extension_may_not_refer_to_anything_outside_either(parts):
    lights = {"EXT_lights_ies": {"lights": [{"uri": "../data.bin"}]}}
    assert_refused(parts(["extensions"], lights), "outside its own folder")


def test_an_address_in_a_note_is_no_reference(parts, walk):
    notes = {"ACME_credits": {"extras": {"uri": "http://127.0.0.1:9/licence"}}}
    assert len(motiondb.load(parts(["extensions"], notes))) == len(walk)


def test_a_path_that_stays_in_the_folder_is_followed(parts, walk):
    assert len(motiondb.load(parts(["buffers", 0, "uri"], "./maps/../the data.bin"))) == len(walk)


@pytest.mark.parametrize("uri", ["gone.bin", "maps", "", "x" * 300])
def test_a_missing_buffer_is_named(parts, uri):
    assert_refused(parts(["buffers", 0, "uri"], uri), "is missing. Put that beside it")


def test_a_missing_image_stops_only_writing_into_the_character(parts, walk, tmp_path):
    source = parts(["images", 0, "uri"], "gone.png")
    assert len(motiondb.load(source)) == len(walk)
    with pytest.raises(motiondb.MotiondbError, match=r"needs 'gone\.png'"):
        motiondb.save(walk, tmp_path / "out.glb", skeleton=source)
    assert not (tmp_path / "out.glb").exists()


def test_notes_that_nest_too_deeply_to_copy_are_an_error(parts, walk, tmp_path):
    source = parts(["extras"], reduce(lambda inner, _: [inner], range(600), 0))
    with pytest.raises(motiondb.MotiondbError, match="the glTF is broken"):
        motiondb.save(walk, tmp_path / "out.glb", skeleton=source)


def use(path, walk, number):
    """As a motion, and as a character."""
    with warnings.catch_warnings(action="ignore", category=motiondb.MotiondbWarning):
        with suppress(motiondb.MotiondbError):
            assert np.isfinite(motiondb.load(path).world_positions).all()
        with suppress(motiondb.MotiondbError):
            if number % 5 == 0:
                motiondb.save(walk, path.with_name("out.glb"), skeleton=path, root_motion="bake")
            else:
                body = load_body(path, None, root_bone=number % 5 == 1)
                glb_bytes(body.character, {"pose": body.motion})


def places(value, chance, above=()):
    """The keys that lead to each value, with one item of each list."""
    if isinstance(value, dict | list) and value:
        for key in value if isinstance(value, dict) else [chance.randrange(len(value))]:
            yield (*above, key)
            yield from places(value[key], chance, (*above, key))


def mutate(content, chance):
    *above, key = keys = chance.choice(list(places(content, chance)))
    if chance.random() < 0.15:
        del reduce(getitem, above, content)[key]
    else:
        put(content, keys, deepcopy(chance.choice(VALUES)))
    return content


@pytest.fixture(params=["foreign", "ours"])
def valid(request, walk, tmp_path):
    if request.param == "ours":
        motiondb.save(walk, tmp_path / "in.glb")
        return tmp_path / "in.glb"
    return hero(walk).write(tmp_path / "in.glb")


def test_any_value_anywhere_in_the_json_gives_a_result_or_an_error(valid, walk):
    content, binary = unpacked(valid)
    for number in range(MUTATIONS):
        chance, edited = random.Random(number), json.loads(json.dumps(content))
        notes = [node["extras"] for node in edited["nodes"] if "extras" in node]
        if notes and number % 2:
            notes[0]["motiondb"] = json.dumps(mutate(json.loads(notes[0]["motiondb"]), chance))
        else:
            mutate(edited, chance)
        valid.write_bytes(glb(edited, binary))
        use(valid, walk, number)


def test_damaged_bytes_give_a_result_or_an_error(valid, walk):
    data, binary = valid.read_bytes(), unpacked(valid)[1]
    regions = [(0, 28), (0, len(data)), (len(data) - len(binary), len(data))]
    for number in range(MUTATIONS // 2):
        chance, damaged = random.Random(number), bytearray(data)
        for _ in range(chance.choice([1, 4, 30])):
            damaged[chance.randrange(*regions[number % 3])] = chance.randrange(256)
        valid.write_bytes(damaged)
        use(valid, walk, number)
