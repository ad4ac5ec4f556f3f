"""Device: an OpenGL context, with its programs and the textures that are drawn into."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from importlib.resources import files
from typing import Any

from motiondb.errors import MotiondbError
from motiondb.extras import how_to_install
from motiondb.kernels import Floats
from motiondb.render.sizes import Size

VERSION = 330
TABLE_WIDTH = 2048  # texels in a row of a texture that holds numbers
SRGB, DEPTH_CLAMP = 0x8C43, 0x864F
DRIVERS = "install a driver (Debian: apt install libegl1 libgl1 libgl1-mesa-dri)"

Rect = tuple[int, int, int, int]  # left, top, right and bottom


class NoOpenGL(MotiondbError):
    """The machine lacks a library or a driver. The message says what to install."""


def headless_context() -> Any:
    """By EGL on Linux, which needs no display and takes a GPU if there is one."""
    try:
        import moderngl
    except ImportError:
        also = f" On a server, also {DRIVERS}." * (sys.platform == "linux")
        remedy = how_to_install("render")
        raise NoOpenGL(f"the renderer needs moderngl. {remedy}{also}") from None
    attempts: list[dict[str, Any]] = [{}]
    if sys.platform == "linux":
        # The unversioned names come only with development packages.
        names = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
        attempts[:0] = [names | {"device_index": number} for number in range(4)]
    for settings in attempts:
        try:
            return moderngl.create_context(VERSION, standalone=True, **settings)
        except Exception:  # glcontext raises nothing more particular
            continue
    remedy = DRIVERS if sys.platform == "linux" else "update the graphics driver"
    raise NoOpenGL(f"OpenGL 3.3 is not to be had on this machine. To get it, {remedy}.")


class Device:
    """All that it makes lasts until `release`, and is made once."""

    def __init__(self, context: Any) -> None:
        self.context = context
        self.samples: int = min(4, context.max_samples)
        self.largest: int = context.info["GL_MAX_TEXTURE_SIZE"]
        self._made: dict[Hashable, Any] = {}
        self._owned: list[Any] = []
        self._set: dict[tuple[int, str], object] = {}
        context.front_face = "cw"  # since pictures are upside down

    def own(self, item: Any) -> Any:
        self._owned.append(item)
        return item

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()
        self._made.clear()

    def program(self, vertex: str, fragment: str, **defines: int) -> Any:
        """A define of 0 or False is left undefined."""

        def make() -> Any:
            program = self.context.program(
                vertex_shader=source(f"{vertex}.vert", defines),
                fragment_shader=source(f"{fragment}.frag", defines),
            )
            return self.own(program)

        return self.once((vertex, fragment, *defines.items()), make)

    def set(self, program: Any, **values: Any) -> None:
        """Uniforms that the program has. Textures are bound to units of their own."""
        unit = 0
        for name, value in values.items():
            if (uniform := program.get(name, None)) is None:
                continue
            if hasattr(value, "use"):
                value.use(unit := unit + 1)
                value = unit
            if isinstance(value, bytes):
                uniform.write(value)
            elif self._set.get(key := (program.glo, name)) != value:
                uniform.value = self._set[key] = value

    def fill(self, program: Any, **values: Any) -> None:
        """Run a program of `screen.vert` over the viewport."""
        self.set(program, **values)
        corners = self.once(program, lambda: self.own(self.context.vertex_array(program, [])))
        corners.render(self.context.TRIANGLE_STRIP, 4)

    def strips(self, program: Any, layout: str, names: list[str], rows: Any) -> None:
        """A strip of four corners for each of `rows`, which are its attributes."""
        context = self.context
        buffer = self.once("rows", lambda: self.own(context.buffer(reserve=64, dynamic=True)))
        buffer.orphan(max(buffer.size, len(data := rows.astype("f4").tobytes())))
        buffer.write(data)
        content = [(buffer, f"{layout}/i", *names)]
        corners = self.once(program, lambda: self.own(context.vertex_array(program, content)))
        corners.render(context.TRIANGLE_STRIP, 4, instances=len(rows))

    def cells(self, program: Any, quads: Floats, **values: Any) -> None:
        """Run a program of `cells.vert` over rectangles (count, 4) of the picture."""
        self.set(program, **values)
        self.strips(program, "4f", ["edges"], quads)

    def target(self, name: str, size: Size, dtype: str = "f1", *, depth: bool = False) -> Any:
        """A framebuffer whose one texture is filtered and does not repeat."""

        def make() -> Any:
            texture = self.own(self.context.texture(size, 4, dtype=dtype))
            texture.repeat_x = texture.repeat_y = False
            depths = self.own(self.context.depth_renderbuffer(size)) if depth else None
            return self.own(self.context.framebuffer(texture, depths))

        return self.once((name, size, dtype, depth), make)


def source(name: str, defines: dict[str, int]) -> str:
    folder = files("motiondb.render.gl") / "shaders"
    given = {"TABLE_WIDTH": TABLE_WIDTH, **defines}
    lines = [f"#define {key.upper()} {int(n)}" for key, n in given.items() if n or key == "lights"]
    texts = ((folder / own).read_text(encoding="utf-8") for own in ("common.glsl", name))
    return "\n".join([f"#version {VERSION}", *lines, *texts])


def matrix_bytes(matrix: Floats) -> bytes:
    """As OpenGL takes it: a column at a time."""
    return matrix.T.astype("f4").tobytes()


def scissor(rect: Rect) -> Rect:
    """As OpenGL takes it: a corner and a size."""
    return rect[0], rect[1], rect[2] - rect[0], rect[3] - rect[1]
