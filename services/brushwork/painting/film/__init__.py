"""Paintings that move: video, in which the paint follows the scene, and the timelapse of a photo being painted."""
