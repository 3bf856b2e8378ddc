"""What was run, in words that can go into a paper."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.results import Result, by_entrant, grouped
from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.wording import count, listed
from synthboard.statistics.intervals import ALPHA
from synthboard.tables import escaping
from synthboard.tables.design import provenance, what_ran
from synthboard.tables.formats import bullets
from synthboard.weighting.scheme import Gate, Weighting

RULES = {"arithmetic": "mean", "geometric": "geometric mean", "minimum": "minimum"}
NORMALISED = {
    "minmax": "Each score was first rescaled to the entrants' range on that dataset and seed.",
    "rank": "Each score was first replaced by the share of other entrants that it beat on that "
    "dataset and seed.",
}
INTERVALS = "Intervals are 95% t intervals over seeds, stratified by dataset."
ELIMINATION = (
    "An entrant was marked as worse than the best if it fell outside a 95% confidence set for the "
    "best, found by stepwise elimination: while r entrants remained, one was removed if any other "
    "beat it in a one-sided paired test at 5% / (r(r − 1)). Where all gaps were equal, that was "
    "the sign test."
)
DATASET_TEST = (
    "On one dataset, with two shared seeds or more, it was otherwise the t-test with Nadeau and "
    "Bengio's correction for overlapping splits (none on a fixed split)."
)
ONE_SEED_TEST = (
    "Overall, since a dataset had one seed, it was a t-test on the gaps from dataset to dataset."
)
OVERALL_TEST = (
    "Over several datasets, the p-value was three times the least of three, all on the gaps so "
    "corrected: a t-test over all cells; a t-test stratified by dataset, with the degrees of "
    "freedom of the dataset with the fewest seeds; and, where the first gave 2.5% or less, an "
    "exact sign-flip test."
)
EXPOSURE = "An entrant's exposure is the worst verdict among its cells that have samples."
NO_GUARANTEE = "Privacy scores record attacks that failed or succeeded; they are no guarantee."


@dataclass(frozen=True)
class Methods:
    paragraph: str
    credits: list[str]
    commands: list[str]
    environments: list[str] = field(default_factory=list)
    # What each display name stands for.
    names: list[str] = field(default_factory=list)


def methods(board: Board) -> Methods:
    cells = [result.cell for result in board.results]
    if not cells:
        return Methods("Nothing has been run yet.", [], [])
    failures = sum(result.status != "ok" for result in board.results)
    sentences = [
        what_ran(board),
        _scheme(board.weighting, board.results),
        _ranking(board),
        f"{failures} of {count(len(cells), 'cell')} failed and counted 0." if failures else "",
        *_tests(board),
        _across_datasets(board),
        EXPOSURE if any("exposure" in cell.scores for cell in cells) else "",
        NO_GUARANTEE if board.weighting.pillars["privacy"] else "",
        provenance(board),
        _software(board),
    ]
    credits = grouped(board.datasets, lambda name: _credit(board.datasets[name][0]))
    return Methods(
        " ".join(filter(None, sentences)),
        [
            f"{listed(map(board.names.dataset, own))}: {text}"
            for text, own in credits.items()
            if text
        ],
        _commands(board),
        _environments(board),
        _names(board),
    )


def methods_markdown(board: Board) -> str:
    found = methods(board)
    parts = ["# Methods", escaping.markdown(found.paragraph)]
    if board.notes:
        parts.append(bullets(board.notes))
    if found.names:
        parts += ["## Names", bullets(found.names)]
    if found.credits:
        parts += ["## Data", bullets(found.credits)]
    if found.environments:
        parts += ["## Environments", bullets(found.environments)]
    if found.commands:
        script = "\n".join(found.commands)
        fence = max(["``", *re.findall("`+", script)], key=len) + "`"
        parts += ["## To repeat it", f"{fence}sh\n{script}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def _ranking(board: Board) -> str:
    overall, names = board.ranking(), board.names
    if not any(overall.runs.values()):
        return "There is no overall ranking."
    over = []
    if any(len(own) > len(overall.datasets) for own in overall.entrants.values()):
        over.append("each entrant's own seeds" if overall.uneven else "seeds")
    if len(overall.datasets) > 1:
        over.append("datasets, each dataset weighing the same")
    sentences = [f"Composites were averaged over {' and then over '.join(over)}."] if over else []
    if len(board.scope.results) < len(board.results):
        where = listed(map(names.dataset, board.scope.datasets))
        sentences.append(f"The overall ranking is over {where}.")
    if board.scope.unranked:
        who = listed(map(names.entrant, names.entrants_in_order(board.scope.unranked)))
        sentences.append(f"It leaves out {who}, which did not run all of those datasets.")
    return " ".join(sentences)


def _tests(board: Board) -> list[str]:
    """Only those that some leaderboard had the seeds and the entrants for."""
    overall, each = board.ranking(), [board.ranking(name) for name in board.datasets]
    repeated = [
        [name for name, runs in ranking.runs.items() if any(len(s) > 1 for s in runs.values())]
        for ranking in each
    ]
    within = any(len(r.ranks.keys() & own) > 1 for r, own in zip(each, repeated, strict=True))
    across = len(overall.families) > 1 and len(overall.ranks) > 1
    return [
        INTERVALS * any(repeated),
        "One seed gives no interval, and no test on one dataset."
        * any(ranking.single_seed for ranking in (overall, *each)),
        ELIMINATION * (within or across),
        DATASET_TEST * within,
        (ONE_SEED_TEST if overall.single_seed else OVERALL_TEST) * across,
    ]


def _across_datasets(board: Board) -> str:
    if (test := Standings(board).rank_test) is None:
        return ""
    if not test.can_reject:
        return test.verdict()
    how = "the exact sign test"
    if test.ranks.shape[1] > 2:
        how = "Friedman's test, with a p-value from permuting each dataset's ranks"
        how += ", and then by Nemenyi's critical difference" * (test.p_value <= ALPHA)
    return f"Ranks across datasets were compared by {how}. {test.verdict()}"


def _names(board: Board) -> list[str]:
    """A display name may hide settings that a reader needs."""
    names = board.names
    entrants = names.entrants_in_order(sorted(by_entrant(board.results)))
    shown = [(names.entrant(label), label) for label in entrants]
    shown += [(names.dataset(label), label) for label in board.datasets]
    return [f"{name}: {label}" for name, label in shown if name != label and names.naming.names]


def _commands(board: Board) -> list[str]:
    asked = sorted((result.cell for result in board.results), key=lambda cell: cell.requested)
    commands = list(dict.fromkeys(cell.command for cell in asked if cell.command))
    name = board.weighting.name
    if asked[-1].config.weighting_name not in (None, name):
        commands.append(f"# Then `synthboard report`, under the weighting {name}")
    return commands


def _combination(weights: Mapping[str, float], rule: str) -> str:
    if len(weights) == 1:
        return next(iter(weights))
    equal = len(set(weights.values())) == 1 or rule == "minimum"
    ratio = " : ".join(f"{weight:g}" for weight in weights.values())
    return f"the {RULES[rule]} of {listed(weights)}{'' if equal else f', weighted {ratio}'}"


def _scheme(weighting: Weighting, results: list[Result]) -> str:
    pillars = {name: weighting.pillars[name] for name in weighting.weighed}
    composite = _combination(pillars, weighting.combine["pillars"])
    sentences = [f"Under the weighting {weighting.name}, a cell's composite is {composite}."]
    for name in pillars:
        made_of = _combination(weighting.metrics[name], weighting.combine[name])
        sentences.append(f"{name.title()} is {made_of}.")
    found = (r.cell.scores.get(name) for r in results for name in weighting.related)
    if "fidelity" in pillars and any(score and score.status == "ok" for score in found):
        sentences.append(f"On related tables, fidelity also takes in {listed(weighting.related)}.")
    if weighting.normalise in NORMALISED:
        sentences.append(NORMALISED[weighting.normalise])
    sentences += [_gate(name, gate) for name, gate in weighting.gates.items()]
    return " ".join(sentences)


def _gate(metric_id: str, gate: Gate) -> str:
    bounds = {"below": gate.min, "above": gate.max}
    outside = " or ".join(f"{word} {b:g}" for word, b in bounds.items() if math.isfinite(b))
    return f"A cell whose {metric_id} is {outside} counts 0."


def _software(board: Board) -> str:
    made = [result.cell.generation for result in board.results if result.cell.generation]
    every = (pair for each in made for pair in each.versions.items())
    versions = sorted({f"{name} {v}" for name, v in every if "/" not in name})
    devices = sorted({each.details.device for each in made if each.details.device})
    sentences = (
        versions and f"Software: {', '.join(versions)}.",
        devices and f"Devices: {', '.join(devices)}.",
    )
    return " ".join(sentence for sentence in sentences if sentence)


def _environments(board: Board) -> list[str]:
    """A package in a generator's own environment is recorded as GENERATOR/PACKAGE."""
    entrants: dict[str, set[str]] = {}
    for cell in (result.cell for result in board.results):
        versions = cell.generation.versions.items() if cell.generation else ()
        if held := sorted(f"{name.rpartition('/')[2]} {v}" for name, v in versions if "/" in name):
            entrants.setdefault(", ".join(held), set()).add(board.names.entrant(cell.generator))
    return sorted(f"{listed(sorted(names))}: {held}" for held, names in entrants.items())


def _credit(result: Result) -> str:
    data = result.cell.data
    licence = data.licence and f"Licence: {data.licence}"
    source = data.source and f"Source: {data.source}"
    return ". ".join(text.rstrip(". ") for text in (data.credit, licence, source) if text)
