"""Turns an imported clip into its renditions."""
