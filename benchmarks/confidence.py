"""Does confidence rank right values above wrong ones, and does 0.9 mean nine in ten?

Each task's model is trained on its `train` pages, and every value read from its `test` pages is held against
the gold. "Held out" uses weights that were fitted on the other families alone.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import rankdata

from benchmarks.corpora import FAMILIES, examples_in, model_of, task_in, tasks_of
from treegraft.models.confidence import WEIGHTS, evidence
from treegraft.models.evaluation.comparison import Comparison
from treegraft.models.grammar.symbols import attribute_name
from treegraft.models.kernel import Array
from treegraft.models.page import read_page
from treegraft.models.schema.documents import parse_example

GOAL = 0.85
BANDS = (0.0, 0.3, 0.5, 0.7, 0.9, 0.99, 1.0)


def main() -> None:
    tasks = [(family, np.vstack([*judged(task)])) for family in FAMILIES for task in tasks_of(family)]
    rows = np.vstack([own for _, own in tasks])
    families = np.concatenate([[family] * len(own) for family, own in tasks])
    # Long documents would drown the other tasks, so a task weighs only as the root of its size.
    weights = np.concatenate([np.full(len(own), len(own) ** -0.5) for _, own in tasks])
    clues, right = rows[:, :-1], rows[:, -1] > 0
    shipped, held_out = expit(clues @ WEIGHTS), np.empty(len(rows))
    for family in FAMILIES:
        others = families != family
        held_out[~others] = expit(clues[~others] @ fitted(clues[others], right[others], weights[others]))

    print("| family | values | right | mean confidence | held out | AUC | held out |")
    print("| --- " * 7 + "|")
    for name, own in [*((family, families == family) for family in FAMILIES), ("all", families != "")]:
        means = (f"{each[own].mean():.3f}" for each in (right, shipped, held_out))
        areas = (f"{auc(each[own], right[own]):.3f}".replace("nan", "-") for each in (shipped, held_out))
        print("|", " | ".join([name, f"{own.sum():,}", *means, *areas]), "|")
    print("\n| confidence, held out | values | mean | right |\n" + "| --- " * 4 + "|")
    for low, high in pairwise(BANDS):
        if (own := (low < held_out) & (held_out <= high)).any():
            print(
                f"| {low} to {high} | {own.sum():,} | {held_out[own].mean():.3f} | {right[own].mean():.3f} |"
            )
    print(f"\nWeights in use: {WEIGHTS}. Fitted on all families: {fitted(clues, right, weights).round(2)}.")
    if not auc(shipped, right) >= GOAL:
        raise SystemExit(f"The AUC is below {GOAL}.")


def judged(folder: Path) -> Iterator[Array]:
    """For each converted page, a row for each value that was read: its evidence, and whether it is right."""
    task = task_in(folder)
    model = model_of(folder)
    for example in examples_in(folder / "test"):
        answer = model.examine(read_page(example.html), min_suitability=0).annotation
        if answer and answer.parse and answer.root is not None:
            wrong = Comparison(
                parse_example(example.xml, example.xml_path, task.validator), answer.root
            ).wrong
            read = [each for each in answer.written if each.value.arc >= 0]
            right = [(each.element, attribute_name(each.value.symbol) or "") not in wrong for each in read]
            arcs = np.array([each.value.arc for each in read])
            yield np.column_stack([evidence(answer.parse, arcs, model.gate.template.regularity), right])


def fitted(clues: Array, right: Array, weights: Array) -> Array:
    """Logistic regression."""
    signed = clues * np.where(right, 1, -1)[:, None]
    return minimize(lambda guess: -weights @ log_expit(signed @ guess), np.zeros(clues.shape[1])).x


def auc(scores: Array, right: Array) -> float:
    """The chance that a right value outranks a wrong one."""
    n_right, n_wrong = right.sum(), (~right).sum()
    if not (n_right and n_wrong):
        return np.nan
    return float((rankdata(scores)[right].sum() - n_right * (n_right + 1) / 2) / (n_right * n_wrong))


if __name__ == "__main__":
    main()
