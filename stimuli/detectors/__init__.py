"""Runs a researcher's detector over renditions. Only `training` needs torch."""
