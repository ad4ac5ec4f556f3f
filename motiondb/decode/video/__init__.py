"""Queries from video: 2D keypoints become 3D poses, which the decoder follows."""
