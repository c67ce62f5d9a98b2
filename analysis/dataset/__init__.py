"""The one dataset: exported from a study, read from files, and narrowed to the primary sample."""
