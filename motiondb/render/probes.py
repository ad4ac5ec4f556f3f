"""Light probes: from a panorama or a plate to a Lighting, and how bright to make it."""

from motiondb.render.panorama import directions
from motiondb.render.plate_light import exposed, exposure, lighting_from_plate
from motiondb.render.probe_files import read_probe
from motiondb.render.probe_light import lighting_of

__all__ = ["directions", "exposed", "exposure", "lighting_from_plate", "lighting_of", "read_probe"]
