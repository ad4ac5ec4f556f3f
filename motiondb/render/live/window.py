"""Window: glfw's window with its OpenGL context, and what the user does to it."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any, Self

from motiondb.errors import MotiondbError
from motiondb.extras import how_to_install
from motiondb.kernels import Bytes
from motiondb.render.gl.device import DRIVERS, Device
from motiondb.render.sizes import Size

PAD_BUTTONS = ("a", "b", "x", "y", "left_bumper", "right_bumper", "back", "start")
_NAMED_KEYS = ("up", "down", "left", "right", "left_shift", "right_shift", "escape", "space")


@dataclass
class Input:
    """Keys are named as on a US keyboard, and a gamepad's buttons like "pad a".

    `pressed` went down since the last look. `axes` are a gamepad's two sticks, to the right and
    downwards, and its two triggers, which rest at -1. `drag` is in heights of the window.
    """

    held: set[str] = field(default_factory=set)
    pressed: list[str] = field(default_factory=list)
    axes: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, -1.0, -1.0)
    drag: float = 0.0
    scroll: float = 0.0


class Window:
    def __init__(self, title: str, size: Size) -> None:
        try:
            import glfw
            import moderngl
        except ImportError:
            remedy = how_to_install("render")
            raise MotiondbError(f"a live window needs glfw and moderngl. {remedy}") from None
        self._glfw, self._input, self._cursor = glfw, Input(), 0.0
        self._window = self._opened(title, size)
        glfw.make_context_current(self._window)
        glfw.swap_interval(1)
        moderngl.init_context(_Loader(glfw))
        self.context = moderngl.get_context()
        self._keys = {getattr(glfw, f"KEY_{name.upper()}"): name for name in _NAMED_KEYS}
        glfw.set_key_callback(self._window, self._on_key)
        glfw.set_scroll_callback(self._window, self._on_scroll)

    def _opened(self, title: str, size: Size) -> Any:
        glfw = self._glfw
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", glfw.GLFWError)
            if not glfw.init():
                remedy = "Run it on a desktop, or give the run as a file and render that."
                raise MotiondbError(f"there is no display for a live window. {remedy}")
            glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
            glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
            glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
            glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
            glfw.window_hint(glfw.DEPTH_BITS, 0)
            glfw.window_hint(glfw.STENCIL_BITS, 0)
            if not (window := glfw.create_window(*size, title, None, None)):
                glfw.terminate()
                raise MotiondbError(f"the display has no OpenGL 3.3. To get it, {DRIVERS}.")
        return window

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.context.release()
        self._glfw.terminate()

    @property
    def size(self) -> Size:
        """In pixels, which is nothing while it is minimised."""
        width, height = self._glfw.get_framebuffer_size(self._window)
        return width, height

    @property
    def closing(self) -> bool:
        return bool(self._glfw.window_should_close(self._window))

    def look(self) -> Input:
        glfw, window, now = self._glfw, self._window, self._input
        glfw.poll_events()
        across = glfw.get_cursor_pos(window)[0] / max(glfw.get_window_size(window)[1], 1)
        if any(glfw.get_mouse_button(window, button) for button in range(3)):
            now.drag = across - self._cursor
        self._cursor = across
        pads = filter(glfw.joystick_is_gamepad, range(glfw.JOYSTICK_LAST + 1))
        pad = next(map(glfw.get_gamepad_state, pads), None)
        now.axes = tuple(pad.axes) if pad else now.axes
        for number, name in enumerate(PAD_BUTTONS):
            self._note(f"pad {name}", bool(pad and pad.buttons[number]))
        self._input = Input(set(now.held))
        return now

    def _on_key(self, _: object, key: int, scancode: int, action: int, modifiers: int) -> None:
        if name := self._keys.get(key) or (32 < key < 127 and chr(key).lower()):
            self._note(name, action != self._glfw.RELEASE)

    def _on_scroll(self, _: object, across: float, along: float) -> None:
        self._input.scroll += along

    def _note(self, name: str, down: bool) -> None:
        if down and name not in self._input.held:
            self._input.pressed.append(name)
        (self._input.held.add if down else self._input.held.discard)(name)

    def show(self, device: Device, frame: Bytes) -> None:
        """Stretched over the window, and the right way up."""
        picture = device.target("shown", (frame.shape[1], frame.shape[0])).color_attachments[0]
        picture.write(frame)
        screen = self.context.screen
        screen.viewport = screen.scissor = 0, 0, *self.size
        screen.use()
        self.context.enable_only(0)
        device.fill(device.program("screen", "flip"), source=picture)
        self._glfw.swap_buffers(self._window)


class _Loader:
    """Gives moderngl the functions of whichever context glfw has made: GLX, EGL, WGL or CGL."""

    def __init__(self, glfw: Any) -> None:
        self._glfw = glfw

    def load_opengl_function(self, name: str) -> int:
        return int(self._glfw.get_proc_address(name) or 0)

    def release(self) -> None:
        """The context is glfw's to end."""
