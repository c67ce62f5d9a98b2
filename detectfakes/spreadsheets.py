"""Text that a spreadsheet will not run as a formula, and that reads back as it was."""

import re

# Text that already starts with the apostrophe gets another, so that removing one is always right.
RISKY = re.compile(r"'*[=+\-@\s]")
NUMBER = re.compile(r"-\d+(\.\d+)?")


def escape(text: str) -> str:
    return f"'{text}" if RISKY.match(text) and not NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and RISKY.match(text) else text
