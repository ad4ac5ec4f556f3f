"""Head space, which the face, its skin and its hair share.

It is in metres on an adult, from the point between the eyeballs' centres: +X is the character's
left, +Y is up and +Z is ahead. Paired landmarks are the left ones.
"""

import numpy as np

EYE = np.array([0.032, 0.0, 0.0])
EYE_RADIUS = 0.0125
# The ball that is drawn is larger than life and set back, so that its front is in the same place.
EYEBALL, EYEBALL_RADIUS = np.array([0.032, 0.0, -0.0045]), 0.017
NOSE_TIP = np.array([0.0, -0.036, 0.042])
MOUTH = np.array([0.0, -0.066, 0.026])
CHEEK = np.array([0.045, -0.035, 0.008])
EAR = np.array([0.076, -0.015, -0.078])
CHIN = np.array([0.0, -0.115, 0.012])
# The scalp lies on this ellipsoid, or at most 3 mm within it.
SKULL_CENTRE, SKULL_RADII = np.array([0.0, 0.022, -0.074]), np.array([0.076, 0.092, 0.098])
# The neck's axis, from within the skull to within the chest.
NECK_TOP, NECK_BASE = np.array([0.0, -0.06, -0.078]), np.array([0.0, -0.21, -0.092])
NECK_RADIUS = 0.052
