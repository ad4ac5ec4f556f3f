"""The stitcher: bands, seams, bending onto a path and foot planting."""
