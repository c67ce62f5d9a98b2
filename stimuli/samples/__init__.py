"""Illustrated people and their face swaps, so that the product can be tried without faking anyone real."""

from stimuli.samples.files import write_clips, write_samples
from stimuli.samples.scenes import Scene, plan_scene

__all__ = ["Scene", "plan_scene", "write_clips", "write_samples"]
