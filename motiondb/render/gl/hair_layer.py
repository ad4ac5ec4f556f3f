"""A layer with one sample a pixel, for hair.

A strip's texture makes its edges, and a processor pays fivefold to multisample thin triangles.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from motiondb.kernels import Bools
from motiondb.render.gl.device import Device, scissor
from motiondb.render.gl.regions import quads_over, rect_of

SLOPE_PIXELS = 5.0  # the depth, in pixels, that a body's samples may differ by within one


@contextmanager
def hair_layer(
    device: Device, bodies: Any, cells: Bools, pixels_at_a_metre: float
) -> Iterator[None]:
    """What is drawn within it, in `cells`, is then blended into the framebuffer `bodies`."""
    context, size = device.context, bodies.size

    def make() -> Any:
        colours, depths = context.texture(size, 4), context.depth_texture(size)
        depths.compare_func = ""
        return device.own(context.framebuffer(device.own(colours), device.own(depths)))

    layer, quads = device.once(("hair layer", size), make), quads_over(cells)
    context.clear_samplers()
    layer.scissor = scissor(rect_of(cells, size))
    layer.use()
    context.enable_only(context.DEPTH_TEST)
    context.depth_func = "1"
    inward = device.program("cells", "hair_layer", samples=device.samples)
    device.cells(inward, quads, body_depths=bodies.depth_attachment)
    context.depth_func = "<="
    context.enable(context.BLEND)
    yield
    context.clear_samplers()
    bodies.use()
    back = device.program("cells", "hair_layer", back=True)
    own = {"colours": layer.color_attachments[0], "depths": layer.depth_attachment}
    device.cells(back, quads, **own, nearer=SLOPE_PIXELS / pixels_at_a_metre)
