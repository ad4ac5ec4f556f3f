"""Motion as the keypoints of a scaled orthographic camera."""

import numpy as np

from motiondb import Keypoints, View

LIMBS = ("hip", "knee", "ankle", "shoulder", "elbow", "wrist")
MARKED = tuple(f"{side}_{part}" for side in ("left", "right") for part in LIMBS)
CAMERA = View(yaw=215, pitch=8, pixels_per_metre=250, origins=((640, 600),))


def frames_at(motion, times):
    return np.rint(np.asarray(times) * motion.fps).astype(int)


def filmed(motion, times, joints=MARKED, *, view=CAMERA, noise=0.0):
    places = motion.world_positions[frames_at(motion, times)]
    points = view.project(places[:, [motion.skeleton.joint(name) for name in joints]])
    return Keypoints(
        times, joints, points + np.random.default_rng(0).normal(0, noise, points.shape)
    )
