"""Form fields that the admin and the study file share."""

from typing import Any

from django import forms

MAX_LINES = 200


class NameField(forms.RegexField):
    """A name that can stand in a column heading or a formula."""

    default_error_messages = {"invalid": "Use letters, digits and underscores, starting with a letter."}

    def __init__(self, **options: Any) -> None:
        super().__init__(r"^[a-z][a-z0-9_]*$", max_length=40, strip=True, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()


class LinesField(forms.CharField):
    """A list of short texts, typed one a line."""

    widget = forms.Textarea

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = [
            line.strip() for line in super().clean(self.prepare_value(value)).splitlines() if line.strip()
        ]
        if len(lines) > MAX_LINES:
            raise forms.ValidationError(f"Give at most {MAX_LINES} lines.")
        return lines
