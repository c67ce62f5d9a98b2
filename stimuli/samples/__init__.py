"""Illustrated people and their face swaps, so that the product can be tried without faking anyone real."""

from stimuli.samples.scenes import Scene, plan_scene
from stimuli.samples.writing import write_clips, write_samples

__all__ = ["Scene", "plan_scene", "write_clips", "write_samples"]
