"""Turns an imported stimulus into its renditions."""
