"""Pure measures that take a DataFrame of trials or videos, and know nothing of the report."""
