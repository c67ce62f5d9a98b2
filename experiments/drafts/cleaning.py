"""Checks plain values, as a study file holds them, with the forms that the admin shows."""

from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from django import forms

from detectfakes.errors import InputError
from experiments.drafts.forms import LinesField, WeightsField

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def clean_with(form_class: type[forms.BaseForm], values: Any, where: str, **options: Any) -> dict[str, Any]:
    """Missing and blank values take the form's defaults. An unknown name is refused as a likely slip."""
    form = form_class({}, **options)
    data = read_defaults(form)
    for name, value in read_mapping(values, where).items():
        if name not in form.fields:
            raise InputError(f'{where}: "{name}" is not a setting. {suggest(name, list(form.fields))}')
        field = form.fields[name]
        adapted = adapt(field, value, f"{where}, {name}")
        data[name] = _find_default(field) if adapted is None else adapted
    form.data = data
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise InputError(f"{where}{'' if name == '__all__' else f', {name}'}: {errors[0]}")
    return {name: form.cleaned_data[name] for name in form.fields}


def clean_value(field: forms.Field, value: Any, where: str) -> Any:
    adapted = adapt(field, value, where)
    if adapted is None and isinstance(field, forms.BooleanField):
        raise InputError(f"{where}: write true or false.")
    try:
        return field.clean(adapted)
    except forms.ValidationError as error:
        raise InputError(f"{where}: {error.messages[0]}") from error


def suggest(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, 1)
    return f'Did you mean "{close[0]}"?' if close else f"There are: {', '.join(known)}."


def find_repeats(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def read_defaults(form: forms.BaseForm) -> dict[str, Any]:
    return {field.name: field.initial for field in form}


def read_mapping(values: Any, where: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise InputError(f"{where} must be a list of settings, each written as name: value.")
    named = {str(name).strip().lower(): value for name, value in values.items()}
    if len(named) < len(values):
        raise InputError(f"{where} gives one setting twice.")
    return named


def read_list(values: Any, where: str) -> list[Any]:
    if values and not isinstance(values, list | tuple):
        raise InputError(f'{where} must be a list, with "- " before each item.')
    return list(values or ())


def _find_default(field: forms.Field) -> Any:
    return field.initial() if callable(field.initial) else field.initial


def adapt(field: forms.Field, value: Any, where: str) -> Any:
    """Stop a form from making the best of a wrong value, as a checkbox would of "no". A blank is None."""
    takes_many = isinstance(field, forms.ModelMultipleChoiceField | LinesField)
    if isinstance(value, Mapping) and isinstance(field, WeightsField):
        return value
    if isinstance(value, list | tuple) and takes_many:
        items = (adapt(forms.CharField(), item, where) for item in value)
        return [str(item) for item in items if item is not None]
    if isinstance(value, list | tuple | Mapping):
        raise InputError(f"{where}: give plain text, in quotes if it holds a colon or brackets.")
    if not isinstance(value, str):
        return value
    if not (word := value.strip().lower()):
        return None
    if isinstance(field, forms.CharField):
        return value.replace("\r\n", "\n")
    if isinstance(field, forms.BooleanField):
        if word not in TRUTHS:
            raise InputError(f'{where}: write true or false, not "{value}".')
        return TRUTHS[word]
    if isinstance(field, forms.ModelChoiceField):
        return [value] if takes_many else value
    return word
