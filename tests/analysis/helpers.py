import io
import json

import numpy as np
import pandas as pd
from django.core.management import call_command

from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Absent, Table
from analysis.dataset.sample import Choices, draw_sample
from analysis.management.sources import read_source
from analysis.report.building import run_analyses


def run(command, *arguments):
    """A command's standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    call_command(command, *map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def run_regress(*arguments):
    result = json.loads(run("regress", *arguments, "--json")[0])
    return result | {"terms": {term["term"]: term for term in result["terms"]}}


def make_trials(people=40, videos=12, seed=0):
    """Made-up single-video trials, in which everyone sees every video."""
    rng = np.random.default_rng(seed)
    person, count = np.repeat(np.arange(people), videos), people * videos
    video = rng.permuted(np.tile(np.arange(videos), (people, 1)), axis=1).ravel()
    answer = rng.normal(35 + 30 * (video % 2), 25).clip(0, 100).round()
    model = (10 + 60 * (video % 2) + 7 * (video % 7)).clip(0, 100)
    return pd.DataFrame(
        {
            "participant": [f"p{number}" for number in person],
            "position": np.tile(np.arange(videos) + 1, people),
            "stimulus": [f"v{number}" for number in video],
            "is_fake": video % 2,
            "fake_percent": answer,
            "model_fake_percent": model,
            "updated_fake_percent": np.where(rng.random(count) < 0.3, (answer + model) // 2, answer),
            "transform": rng.choice(["none", "none", "inversion", "occlusion"], count),
            "arm_emotion": np.where(person % 2, "anger", "control"),
            "response_s": rng.lognormal(3, 0.4, count).round(2),
        }
    )


def analyse(source, model_accuracy=None, **choices):
    """Every table's rows by name, and the reasons for what is absent, without the cost of drawing."""
    dataset = read_source(str(source))
    sections = run_analyses(Evidence(dataset, draw_sample(dataset, Choices(**choices)), model_accuracy))
    outputs = [(name, output) for name, section in sections.items() for output in section]
    absent = {output.title or name: output.reason for name, output in outputs if isinstance(output, Absent)}
    return {output.name: output.rows for _, output in outputs if isinstance(output, Table)}, absent


def pick(rows, **values):
    """The one row with these values."""
    [row] = [row for _, row in rows.iterrows() if all(row[name] == values[name] for name in values)]
    return row
