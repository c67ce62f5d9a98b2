"""The R script that goes with an export. It has only those functions of script_parts.R that it calls.

Whatever a researcher typed is parsed here and written anew. In the script it is only ever quoted text.
"""

import ast
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.dataset.codebook import DERIVED
from analysis.dataset.psych_ds import DATA_FILES
from analysis.dataset.reading import CODEBOOK_FILE, Dataset
from analysis.dataset.scores import OPTIONAL_NUMBERS
from analysis.regression.coding import show_level
from analysis.regression.formula import Formula, Terms, Variable, parse_formula
from analysis.regression.syntax import find_column, parse_expression, read_name
from analysis.regression.where import SPELLINGS, TRUTH_WORDS, read_constant
from detectfakes.errors import InputError
from experiments.protocol.steps import PlannedAnalysis

SCRIPT_FILE = "detectfakes.R"
# Functions, with an empty line between. Each calls only those above it.
PARTS = Path(__file__).with_name("script_parts.R")
HEADING = """\
# Loads this dataset, and refits its planned analyses as `detectfakes regress` does. Run it from the dataset's
# folder. It leaves the five tables, the `primary` sample, and for each analysis its `results` and `fits`.
# A new export replaces this file, so edit a copy."""
PLAIN_NAME = re.compile(r"(?!(if|else|for|in|while|repeat|break|next|function)$)[a-z][a-z0-9_]*")
ORDERINGS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
OPTIONAL_COLUMNS = (*OPTIONAL_NUMBERS, "says_fake")


def write_script(
    tables: Mapping[str, pd.DataFrame], about: Mapping[str, Any], paths: Mapping[str, str]
) -> bytes:
    """`tables` and `paths` go by the files' usual names."""
    trials, facts = tables["trials.csv"].head(0), _list_facts(tables)
    header = pd.DataFrame(columns=list(dict.fromkeys([*trials, *OPTIONAL_COLUMNS, *DERIVED, *facts])))
    analyses = [_write_analysis(PlannedAnalysis(**each), header) for each in about["planned_analyses"]]
    used = {name: code for name, code in facts.items() if any(_quote(name) in each for each in analyses)}
    scores = [*_derive_scores(set(trials)), *(f"trials[[{_quote(name)}]] <- {used[name]}" for name in used)]
    steps = [
        "\n".join(_read_tables(paths)),
        "\n".join(scores),
        "\n".join(_draw_sample(about["exclude_failed_check"])),
        *(["# The planned analyses ----\nresults <- fits <- list()", *analyses] if analyses else []),
    ]
    return "\n\n".join([HEADING, *_list_called(steps), *steps]).encode("ascii") + b"\n"


def _list_called(steps: Sequence[str]) -> list[str]:
    called: list[str] = []
    for part in reversed(PARTS.read_text("ascii").strip().split("\n\n")):
        [name] = re.findall(r"^(\w+) <- function", part, re.MULTILINE)
        if re.search(rf"\b{name}\b", "\n".join([*called, *steps])):
            called.insert(0, part)
    return called


def _read_tables(paths: Mapping[str, str]) -> Iterator[str]:
    yield "# The tables ----"
    yield f"codebook <- read_text({_quote(paths[CODEBOOK_FILE])})"
    for name in DATA_FILES:
        path = "" if paths[name] == name else f", {_quote(paths[name])}"
        yield f"{Path(name).stem} <- read_table({_quote(name)}{path})"


def _derive_scores(columns: Container[str]) -> Iterator[str]:
    """As `score_trials` does, for the kinds of verdict that this study has."""
    has_singles, has_pairs = "fake_percent" in columns, "fake_side" in columns
    last = "updated_accuracy" if "updated_fake_percent" in columns else "NA"
    first = "score(fake_percent)" if has_singles else "NA"
    yield "trials <- within(trials, {"
    yield '  is_pair <- as.numeric(verdict_kind %in% "side")'
    if has_singles:
        yield "  score <- function(percent) ifelse(is_fake == 1, percent, 100 - percent) / 100"
        yield '  confidence <- ifelse(verdict_kind %in% "slider", abs(fake_percent - 50), NA)'
    if has_pairs:
        first = f"ifelse(is_pair, correct, {first})"
    yield f"  accuracy <- ifelse(skipped == 1, NA, {first})"
    yield "  correct <- as.numeric(accuracy > 0.5)"
    if "updated_fake_percent" in columns:
        yield "  updated_accuracy <- score(updated_fake_percent)"
    if "updated_correct" in columns:
        last = f"ifelse(is_pair, updated_correct, {last})"
    if last == "NA":
        yield "  final_accuracy <- accuracy"
    else:
        yield f"  final_accuracy <- ifelse(is.na(accuracy + {last}), accuracy, {last})"
        yield f"  updated_correct <- as.numeric({last} > 0.5)"
    yield "  final_correct <- as.numeric(final_accuracy > 0.5)"
    if has_singles:
        yield "  rm(score)"
    yield "})"


def _draw_sample(excludes_failed_check: bool) -> Iterator[str]:
    yield 'primary <- subset(trials, role == "trial" & skipped == 0 & excluded == 0 & is.na(group) &'
    yield '  (is.na(verdict_kind) | !is.na(accuracy)) & (cohort != "simulated" | all(cohort == "simulated")))'
    if excludes_failed_check:
        yield 'skippers <- with(trials, participant[role == "check" & skipped == 1 & !is.na(verdict_kind)])'
        yield "primary <- subset(primary, passed_check | is.na(passed_check) & !participant %in% skippers)"
    yield 'if (any(primary$cohort == "simulated")) message("SIMULATED DATA: these people are simulated.")'


def _list_facts(tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """The R code for each column that a trial can take from its participant or its stimulus."""
    trials, people, stimuli = (
        tables[f"{name}.csv"].head(0) for name in ("trials", "participants", "stimuli")
    )
    trials = trials.reindex(columns=list(dict.fromkeys([*trials, *OPTIONAL_COLUMNS, *DERIVED])))
    added = Dataset("", trials, people, stimuli=stimuli).add_facts(trials).columns.difference(trials.columns)
    return {
        name: f"{table}[[{_quote(own)}]][match(trials${key}, {table}${key})]"
        for table, key, rows in (("participants", "participant", people), ("stimuli", "stimulus", stimuli))
        for own in rows
        for name in (own, f"{key}_{own}")
        if name in added
    }


def _write_analysis(plan: PlannedAnalysis, header: pd.DataFrame) -> str:
    try:
        lines = list(_Translation(plan, header).write_lines())
    except InputError as error:
        lines = [f"stop({_quote(str(error))})"]
    body = "".join(f"  {line}\n" for line in lines)
    bound = f", equivalence = {float(plan.equivalence)!r}" if plan.equivalence else ""
    return f"refit({_quote(plan.name)}, {_quote(plan.title or plan.name)}, local({{\n{body}}}){bound})"


class _Translation:
    """One planned analysis. Each variable of its formula becomes a column of `data`, under a plain name."""

    def __init__(self, plan: PlannedAnalysis, header: pd.DataFrame) -> None:
        self.plan, self.header = plan, header
        # The R code for each of the model's columns.
        self.columns: dict[str, str] = {}

    def write_lines(self) -> Iterator[str]:
        plan, formula = self.plan, parse_formula(self.plan.formula)
        clusters = self._list_clusters(formula)
        used = [*formula.columns, *(name for cluster in clusters for name in cluster)]
        written, rows = self._write_formula(formula), "primary"
        if plan.where:
            rows = f"primary[which{self._write_test(parse_expression(plan.where, SPELLINGS))}, ]"
        yield f"rows <- na.omit({rows}[{_write_vector(list(dict.fromkeys(map(self._find, used))))}])"
        if formula.fixed_effects:
            outcome = "" if plan.family == "linear" else f", {_quote(self._find(formula.outcome.column))}"
            yield f"effects <- {self._write_groupings(formula.fixed_effects)}"
            yield f"rows <- drop_idle(rows, effects{outcome})"
        yield f"data <- data.frame({', '.join(f'{name} = {code}' for name, code in self.columns.items())})"
        if formula.random_terms:
            yield self._write_mixed(formula, written)
        else:
            yield from self._write_clustered(formula, written, clusters)

    def _write_mixed(self, formula: Formula, written: str) -> str:
        if self.plan.family != "linear":
            return f"fit_tmb({written}, data, binomial({_quote(self.plan.family)}))"
        # lme4 keeps the correlations between a category's levels, even with ||.
        is_correlated = all(random.is_correlated for random in formula.random_terms)
        return f"fit_lmer({written}, data)" if is_correlated else f"fit_tmb({written}, data, gaussian())"

    def _write_clustered(self, formula: Formula, written: str, clusters: list[list[str]]) -> Iterator[str]:
        link, groups = _quote(self.plan.family), self._write_groupings(clusters)
        errors = "cluster_errors" if clusters else "ordinary_errors"
        if not formula.fixed_effects:
            model = (
                f"lm({written}, data)"
                if self.plan.family == "linear"
                else f"fit_binary({written}, data, {link})"
            )
            yield f"{errors}({model}, rows, {groups})"
            return
        if self.plan.family == "linear":
            yield f"model <- fit_within({written}, data, rows, effects)"
        else:
            yield f"model <- fit_with_dummies({written}, data, rows, effects, {link})"
        yield f"{errors}(model, rows, {groups}, count_parameters(model, rows, effects, {groups}))"

    def _list_clusters(self, formula: Formula) -> list[list[str]]:
        text = self.plan.cluster or ("none" if formula.random_terms else "participant")
        if text.lower() == "none":
            return []
        if formula.random_terms or text.count(",") > 1:
            raise InputError("Errors are clustered on one column or two, and never in a mixed model.")
        return [[name.strip() for name in re.split("[:^]", cluster)] for cluster in text.split(",")]

    def _find(self, name: str) -> str:
        return str(find_column(self.header, name).name)

    def _write_groupings(self, groupings: Sequence[Sequence[str]]) -> str:
        return f"list({', '.join(_write_vector([self._find(name) for name in each]) for each in groupings)})"

    def _write_formula(self, formula: Formula) -> str:
        outcome = self._add_variable(formula.outcome)
        parts = [self._write_terms(formula.terms, bool(formula.fixed_effects))]
        for random in formula.random_terms:
            names = [self._find(name) for name in random.grouping]
            groups = self._add_column("_by_".join(names), f"as_groups(rows[{_write_vector(names)}])")
            parts.append(
                f"{'' if random.is_correlated else 'diag'}({self._write_terms(random.terms)} | {groups})"
            )
        return f"{outcome} ~ {' + '.join(parts)}"

    def _write_terms(self, terms: Terms, needs_intercept: bool = False) -> str:
        listed = [":".join(map(self._add_variable, term)) for term in terms.listed]
        return " + ".join(["1" if terms.has_intercept or needs_intercept else "0", *listed])

    def _add_variable(self, variable: Variable) -> str:
        name = self._find(variable.column)
        cells = f"rows[[{_quote(name)}]]"
        if variable.is_logged:
            return self._add_column(f"log_{name}", f"log(as_number({cells}))")
        if variable.reference is not None:
            return self._add_column(name, f"as_category({cells}, {_quote(show_level(variable.reference))})")
        return self._add_column(name, f"{'as_category' if variable.is_categorical else 'as_term'}({cells})")

    def _add_column(self, wish: str, code: str) -> str:
        name = wish if PLAIN_NAME.fullmatch(wish) else "column"
        while self.columns.setdefault(name, code) != code:
            name += "_"
        return name

    def _write_test(self, node: ast.expr) -> str:
        """R treats NA as a condition here does an empty cell."""
        match node:
            case ast.BoolOp(join, parts):
                return (
                    f"({(' & ' if isinstance(join, ast.And) else ' | ').join(map(self._write_test, parts))})"
                )
            case ast.UnaryOp(ast.Not(), part):
                return f"(!{self._write_test(part)})"
            case ast.Compare(left, signs, rest):
                tests = list(map(self._write_comparison, [left, *rest], signs, rest))
                return f"({' & '.join(tests)})"
        return f"({self._write_value(node)} == 1)"

    def _write_comparison(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> str:
        if type(sign) in ORDERINGS:
            first, second = (f"as_number({self._write_value(side)})" for side in (left, right))
            return f"{first} {ORDERINGS[type(sign)]} {second}"
        column, other = map(self._write_value, (left, right) if _is_column(left) else (right, left))
        if _is_column(left) and _is_column(right):
            test = f"(as.character({column}) == as.character({other}))"
        else:
            test = f"is_among({column}, {other})"
        return test if isinstance(sign, ast.Eq | ast.In) else f"!{test}"

    def _write_value(self, node: ast.expr) -> str:
        if _is_column(node):
            return f"primary[[{_quote(self._find(str(read_name(node))))}]]"
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return f"c({', '.join(map(self._write_value, node.elts))})"
        value = read_constant(node)
        return _quote(value) if isinstance(value, str) else show_level(float(value))


def _is_column(node: ast.expr) -> bool:
    return (name := read_name(node)) is not None and name.lower() not in TRUTH_WORDS


def _write_vector(texts: Sequence[str]) -> str:
    return _quote(texts[0]) if len(texts) == 1 else f"c({', '.join(map(_quote, texts))})"


def _quote(text: str) -> str:
    """In ASCII, so that it reads the same in any locale. R's text cannot hold NUL."""
    escaped = re.sub(r'[^ -~]|["\\]', lambda odd: f"\\U{{{ord(odd[0]):x}}}", text.replace("\0", ""))
    return f'"{escaped}"'
