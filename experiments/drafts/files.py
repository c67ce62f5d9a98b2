"""The study file: a whole study as versioned YAML, fit to attach to a preregistration."""

import base64
import binascii
import re
from collections.abc import Mapping
from typing import Any

import yaml

from detectfakes.errors import InputError
from detectfakes.text import decode_text
from experiments.asks import ASKS
from experiments.drafts.cleaning import read_mapping
from experiments.drafts.editing import describe_study
from experiments.drafts.pictures import store_picture
from experiments.models import Picture, Study
from experiments.protocol.options import list_options
from experiments.protocol.steps import STEPS, Factor, PlannedAnalysis, Screen
from experiments.protocol.upgrade import FORMAT, upgrade

FORMATS = ("1", str(FORMAT))
MAX_FILE_BYTES = 20_000_000
MAX_VALUES = 200_000
TOO_LARGE = f"A study file can be at most 20 MB and {MAX_VALUES:,} values, with any aliases written out."
NULLS = ("null", "Null", "NULL", "~")
# Word processors put these in place of the straight quotes that YAML knows.
CURLY_QUOTES = ("“”", "‘’", "„“", "””")
# What comes along from a web page or an editor, and which YAML's own messages do not name.
PASTING_SLIPS = {
    r" *\t": "is indented with a tab. Use spaces",
    r"[ -]*(\w+:)?\u00a0": "has a no-break space where a plain one is needed. Type the space again",
    r"```": "is the fence of a code block. Delete it, and the one at the end",
}


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "'" if text[:1] + text[-1:] in CURLY_QUOTES else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else style)


Dumper.add_representer(str, Dumper.represent_text)


class Loader(yaml.BaseLoader):
    """Leaves every value as text for the forms to read, so that a code such as 007 or NO stays as typed."""

    written_values = expanded_size = expanded_values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        # The whole file is parsed before anything is built, which for millions of values takes minutes.
        self.written_values += 1
        if self.written_values > MAX_VALUES:
            raise InputError(TOO_LARGE)
        return super().compose_node(parent, index)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        # Each use of an alias is built and counted afresh: a few lines of them can stand for gigabytes.
        self.constructed_objects.pop(node, None)
        self.expanded_size += len(node.value) + 1
        self.expanded_values += 1
        if self.expanded_size > MAX_FILE_BYTES or self.expanded_values > MAX_VALUES:
            raise InputError(TOO_LARGE)
        return super().construct_object(node, deep)

    def construct_scalar(self, node: Any) -> str:
        text = node.value
        if node.style:
            # JSON, and so many a script, escapes an emoji as two halves.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if len(text) > 1 and text[0] + text[-1] in CURLY_QUOTES and text[-1] not in text[1:-1]:
            return text[1:-1]
        return "" if text in NULLS else text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a setting is given twice", problem_mark=node.start_mark)
        # YAML's way to say "like that one, but with these".
        return mapping.pop("<<") | mapping if isinstance(mapping.get("<<"), dict) else mapping


def write_study_file(study: Study, with_codes: bool = False) -> str:
    """Completion codes pay whoever knows them, so they are left out unless asked for."""
    values = {"format": FORMAT, **describe_study(study)}
    if not with_codes:
        for name in Study.EXIT_FIELDS:
            del values[name]
    values["phrases"] = dict(sorted(study.phrases.items()))
    values["analyses"] = [
        _shorten({name: each[name] for name in list_options(PlannedAnalysis)}, PlannedAnalysis)
        for each in study.analyses
    ]
    values["factors"] = [_shorten(factor, Factor) for factor in values["factors"]]
    values["steps"] = [_shorten(step, STEPS[step["kind"]]) for step in values["steps"]]
    del values["pictures"]
    contents = Picture.objects.in_bulk(study.pictures.values())
    values["pictures"] = {
        name: base64.encodebytes(contents[sha256].content).decode()
        for name, sha256 in sorted(study.pictures.items())
    }
    return yaml.dump(values, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=100)


def _shorten(part: Mapping[str, Any], part_class: type) -> dict[str, Any]:
    """Without the options that are off or empty, as they are by default."""
    options = list_options(part_class)
    short = {
        name: value
        for name, value in part.items()
        if value or (name in options and value != options[name].default)
    }
    for name, inner_class in (("screens", Screen), ("within", Factor)):
        if name in short:
            short[name] = [_shorten(inner, inner_class) for inner in short[name]]
    if "ask" in short:
        short["ask"] = [_shorten(ask, ASKS[ask["kind"]]) for ask in short["ask"]]
    if part_class is Factor:
        short["arms"] = [{name: value for name, value in arm.items() if value} for arm in short["arms"]]
    return short


def read_study_file(content: bytes) -> dict[str, Any]:
    """The values that `save_study` takes. The file's pictures are stored on the way."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    text = decode_text(content)
    try:
        values = read_mapping(yaml.load(text, Loader), "A study file")
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"The study file is not valid YAML: {_find_pasting_slip(text)}{error}") from error
    if (found := values.get("format")) not in FORMATS:
        problem = f"This file has format {found}" if found else "This file does not state its format"
        raise InputError(
            f'{problem}. This version of Detect Fakes reads "format: {FORMAT}" and earlier ones.'
        )
    values = upgrade(values)
    del values["format"]
    if values.get("pictures"):
        pictures = read_mapping(values["pictures"], "pictures")
        values["pictures"] = {name: _store_written(name, each) for name, each in pictures.items()}
    return values


def _find_pasting_slip(text: str) -> str:
    for number, line in enumerate(text.splitlines(), 1):
        for pattern, slip in PASTING_SLIPS.items():
            if re.match(pattern, line):
                return f"line {number} {slip}.\n"
    return ""


def _store_written(name: str, text: Any) -> str:
    try:
        return store_picture(base64.b64decode(str(text)))
    except (InputError, binascii.Error, ValueError) as error:
        raise InputError(f"pictures, {name}: give a picture's bytes in base64. {error}") from error
