"""glTF files as other programs write them, made without motiondb's own writer."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from motiondb.motion import kinematics
from motiondb.motion import rotations as rot

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}
KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def glb(content, binary):
    text = json.dumps(content).encode()
    text, binary = text + b" " * (-len(text) % 4), bytes(binary) + bytes(-len(binary) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def unpacked(path):
    """A GLB's JSON and binary chunk."""
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:end]), data[end + 8 :]


def about_z(*degrees):
    return rot.about([0, 0, 1], np.radians(degrees))


def matrix(translation, rotation, scale=1.0):
    """In columns, as glTF lists it."""
    columns = np.eye(4)
    columns[:3, :3], columns[3, :3] = (rot.to_matrix(np.array(rotation)) * scale).T, translation
    return columns


class Gltf:
    def __init__(self):
        self.content = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.binary = bytearray()

    def add(self, kind, item):
        self.content.setdefault(kind, []).append(item)
        return len(self.content[kind]) - 1

    def view(self, data, **more):
        self.binary += bytes(-len(self.binary) % 4)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **more}
        self.binary += data
        self.content["buffers"] = [{"byteLength": len(self.binary)}]
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", *, normalized=False, layout="packed", bounded=False):
        values = np.array(values, float).reshape(len(values), -1)
        values = (np.rint(values * np.iinfo(dtype).max) if normalized else values).astype(dtype)
        own = {"componentType": COMPONENTS[dtype], "count": len(values)}
        own |= {"type": KINDS[values.shape[1]]} | ({"normalized": True} if normalized else {})
        if bounded:
            own |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        if layout == "packed":
            own["bufferView"] = self.view(values.tobytes())
        elif layout == "strided":
            rows = np.hstack([values * 0 + 7, values])
            own["bufferView"] = self.view(rows.tobytes(), byteStride=rows[0].nbytes)
            own["byteOffset"] = values[0].nbytes
        else:
            base = values[0] if layout == "sparse" else values[0] * 0
            changed = np.flatnonzero((values != base).any(axis=1))
            if layout == "sparse":
                own["bufferView"] = self.view(np.tile(base, len(values)).tobytes())
            rows = {"bufferView": self.view(changed.astype("u1").tobytes()), "componentType": 5121}
            stored = {"bufferView": self.view(values[changed].tobytes())}
            own["sparse"] = {"count": len(changed), "indices": rows, "values": stored}
        return self.add("accessors", own)

    def node(self, name, parent=None, **more):
        listed = {key: np.ravel(value).tolist() for key, value in more.items()}
        number = self.add("nodes", {"name": name, **listed})
        if parent is None:
            self.content["scenes"][0]["nodes"].append(number)
        else:
            self.content["nodes"][parent].setdefault("children", []).append(number)
        return number

    def number(self, name):
        return [node["name"] for node in self.content["nodes"]].index(name)

    def animate(self, name, path, times, values, interpolation="LINEAR", clip="Move", **stored):
        clips = self.content.setdefault("animations", [])
        if clip not in [one["name"] for one in clips]:
            clips.append({"name": clip, "channels": [], "samplers": []})
        own = next(one for one in clips if one["name"] == clip)
        target = {"node": self.number(name), "path": path}
        own["channels"].append({"sampler": len(own["samplers"]), "target": target})
        keys = {"input": self.accessor(times, bounded=True)}
        keys["output"] = self.accessor(values, **stored)
        own["samplers"].append(keys | {"interpolation": interpolation})
        return self

    def write(self, path):
        path.write_bytes(glb(self.content, self.binary))
        return path

    def write_text(self, path, *, embedded=False):
        """As a .gltf, with its buffer and image beside it or in data URIs."""
        content = json.loads(json.dumps(self.content))
        files = [(content["buffers"][0], "the data.bin", self.binary)]
        for image in content.get("images", ()):
            del image["bufferView"], image["mimeType"]
            files.append((image, "maps/skin.png", texture()))
        for owner, name, data in files:
            if embedded:
                kind = "image/png" if name.endswith("png") else "application/octet-stream"
                owner["uri"] = f"data:{kind};base64,{base64.b64encode(data).decode()}"
            else:
                (path.parent / name).parent.mkdir(exist_ok=True)
                (path.parent / name).write_bytes(data)
                owner["uri"] = name.replace(" ", "%20")
        path.write_text(json.dumps(content))
        return path


def texture():
    Image.new("RGB", (2, 2), "teal").save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def crane(stand=None, mast=None):
    """Below a node that is no joint: `base`, `mast` 1 m above it, and `hook` 1 m along X."""
    file = Gltf()
    base = file.node("base", file.node("stand", **stand or {}))
    top = file.node("mast", base, **mast or {"translation": [0, 1, 0]})
    file.add("skins", {"joints": [base, top, file.node("hook", top, translation=[1, 0, 0])]})
    return file


def swinging(times=(0, 1), degrees=(0, 90), **more):
    return crane().animate("mast", "rotation", times, about_z(*degrees), **more)


def hero(motion, *, loose_feet=False, matrices=False, mirrored=False):
    """A textured character that plays `motion` as "Own".

    It is in centimetres with Z up, below a node that undoes that, and each joint has axes of its
    own. `loose_feet` hangs the feet from the hips, as rigs that were animated by IK do.
    """
    file, skeleton, count = Gltf(), motion.skeleton, len(motion.skeleton)
    axes = rot.normalized(np.random.default_rng(3).normal(size=(count, 4)))
    parents, lying = skeleton.parents.copy(), rot.about([1, 0, 0], -np.pi / 2)
    if loose_feet:
        parents[skeleton.having("left_ankle", "right_ankle")] = 0
    sign = -1 if mirrored else 1

    def local(turns, places):
        undo = rot.inverse(lying)
        inside = rot.multiply(undo, turns, axes), rot.rotate(undo, places) * 100 * sign
        return kinematics.local(parents, *inside)

    unturned = np.tile(rot.IDENTITY, (1, count, 1))
    (places,) = kinematics.positions(skeleton.parents, unturned, skeleton.offsets[None])
    (rotations,), (translations,) = local(unturned, places[None])
    file.node("Armature", rotation=lying, scale=[0.01 * sign] * 3)
    for name, parent, turn, shift in zip(
        skeleton.names, parents.tolist(), rotations, translations, strict=True
    ):
        parts = {"translation": shift, "rotation": turn}
        file.node(name, parent + 1, **{"matrix": matrix(**parts)} if matrices else parts)
    undone = np.linalg.inv([matrix(*one, 0.01 * sign) for one in zip(places, axes, strict=True)])
    undone[:, :, 3] = [0, 0, 0, 1]
    skin = {"joints": list(range(1, count + 1)), "skeleton": 1}
    file.add("skins", skin | {"inverseBindMatrices": file.accessor(undone)})

    corners = (places[:, None] + 0.04 * np.eye(3)).reshape(-1, 3)
    attributes = {
        "POSITION": file.accessor(corners, bounded=True),
        "TEXCOORD_0": file.accessor(corners[:, :2], layout="strided"),
        "JOINTS_0": file.accessor(np.outer(np.arange(count).repeat(3), [1, 0, 0, 0]), "u1"),
        "WEIGHTS_0": file.accessor([[1, 0, 0, 0]] * len(corners)),
    }
    smile = file.accessor(0.01 * np.eye(len(corners), 3), layout="only sparse", bounded=True)
    image = file.add("images", {"bufferView": file.view(texture()), "mimeType": "image/png"})
    surface = {"baseColorTexture": {"index": file.add("textures", {"source": image})}}
    material = {"name": "Skin", "pbrMetallicRoughness": surface, "extras": {"maker": "a test"}}
    primitive = {"attributes": attributes, "material": file.add("materials", material)}
    primitive["indices"] = file.accessor(np.arange(len(corners)), "u2")
    mesh = file.add("meshes", {"primitives": [primitive | {"targets": [{"POSITION": smile}]}]})
    file.content["nodes"][file.node("Body")] |= {"mesh": mesh, "skin": 0}

    if not matrices:  # such nodes may not be animated
        times = np.arange(len(motion)) / motion.fps
        played = local(motion.world_rotations, motion.world_positions)
        for joint, name in enumerate(skeleton.names):
            for path, values in zip(("rotation", "translation"), played, strict=True):
                file.animate(name, path, times, values[:, joint], clip="Own")
    return file


def _curved(path, values, slopes):
    keys = np.stack([slopes, values, np.multiply(slopes, 0.5)], axis=1).reshape(3 * len(values), -1)
    return crane().animate("mast", path, [0, 0.5, 2], keys, "CUBICSPLINE")


def _swung(file):
    file.animate("base", "rotation", [0, 1], rot.yaw([0.3, 1.5]))
    return file.animate("mast", "rotation", [0, 0.5, 1], about_z(10, 50, -40))


def oddities():
    """Cranes that between them use all that the format allows for a clip."""
    tilt, places = rot.about([0.6, 0, 0.8], 0.7), [[0, 1, 0], [0, 1, 0], [2, 1, 1]]
    scales = {"small": [0.5] * 3, "uneven": [1, 2, 0.5], "mirrored": [-1, 1, 1]}
    scales |= {"inside out": [-1, -2, -1], "half turned": [-1, -1, 1]}
    files = {
        "linear": swinging(),
        "the short way": crane().animate("mast", "rotation", [0, 1], about_z(0, 90) * [[1], [-1]]),
        "step": swinging((0, 0.5, 1), (0, 90, 180), interpolation="STEP"),
        "cubic place": _curved("translation", places, [[1, 0, 0], [0, 3, 0], [0, 0, -2]]),
        "cubic turn": _curved("rotation", about_z(0, 60, 20), 0.4 * about_z(180, 140, 90)),
        "cubic scale": _curved("scale", [[1] * 3, [2] * 3, [1, 3, 1]], [[0.5, 0, 0]] * 3),
        "off the grid": swinging((0, 0.1234, 0.777), (0, 40, -30)),
        "late": swinging((2, 3)),
        "ranges that differ": swinging((0.5, 1)).animate("base", "translation", [0, 2], places[1:]),
        "one key": swinging((0,), (30,)),
        "moving stand": _swung(crane())
        .animate("stand", "translation", [0, 1], places[1:])
        .animate("stand", "rotation", [0, 1], [rot.IDENTITY, tilt])
        .animate("stand", "scale", [0, 1], [[1, 1, 1], [2, 0.5, -1]]),
    }
    for dtype in ("i1", "u1", "i2", "u2"):
        files[f"{dtype} rotations"] = swinging(dtype=dtype, normalized=True)
    for layout in ("strided", "sparse", "only sparse"):
        files[layout] = crane().animate("mast", "translation", [0, 1, 2], places, layout=layout)
    for name, scale in scales.items():
        parts = {"translation": [1, 2, 3], "rotation": tilt, "scale": np.array(scale, float)}
        files[f"{name} stand"] = _swung(crane(parts))
        files[f"{name} matrix"] = _swung(crane({"matrix": matrix(**parts)}))
        files[f"{name} joint"] = _swung(crane(mast=parts))
    return files
