"""Writes the methods section: what was run, in words that can go into a paper."""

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
from synthboard.tables.experiment_design import design_sentences, provenance_sentences
from synthboard.tables.formats import applicable, bullets
from synthboard.weighting.scheme import Gate, Weighting

RULE_NAMES = {"arithmetic": "mean", "geometric": "geometric mean", "minimum": "minimum"}
NORMALISED = {
    "minmax": "Each score was first rescaled to the entrants' range on that dataset and seed.",
    "rank": "Each score was first replaced by the share of other entrants that it beat on that "
    "dataset and seed.",
}
INTERVALS = "Intervals are 95% t intervals over seeds, stratified by dataset."
ONE_SEED = "One seed gives no interval, and no test on one dataset."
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
        design_sentences(board),
        _weighting_text(board.weighting, board.results),
        _ranking_text(board),
        f"{failures} of {count(len(cells), 'cell')} failed and counted 0." if failures else "",
        *_test_sentences(board),
        _rank_test_text(board),
        EXPOSURE if any("exposure" in cell.scores for cell in cells) else "",
        NO_GUARANTEE if board.weighting.pillars["privacy"] else "",
        provenance_sentences(board),
        _software_text(board),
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
        _display_names(board),
    )


def methods_markdown(board: Board) -> str:
    found = methods(board)
    parts = ["# Methods", escaping.markdown(found.paragraph)]
    if board.notes:
        parts.append(bullets(board.notes))
    sections = {"Names": found.names, "Data": found.credits, "Environments": found.environments}
    parts += [f"## {title}\n\n{bullets(lines)}" for title, lines in sections.items() if lines]
    if found.commands:
        script = "\n".join(found.commands)
        fence = max(["``", *re.findall("`+", script)], key=len) + "`"
        parts += ["## To repeat it", f"{fence}sh\n{script}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def _ranking_text(board: Board) -> str:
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


def _test_sentences(board: Board) -> list[str]:
    """Describes only the tests for which some leaderboard had enough seeds and entrants."""
    overall, each = board.ranking(), [board.ranking(name) for name in board.datasets]
    repeated = [
        [name for name, runs in ranking.runs.items() if any(len(s) > 1 for s in runs.values())]
        for ranking in each
    ]
    within = any(len(r.ranks.keys() & own) > 1 for r, own in zip(each, repeated, strict=True))
    across = len(overall.families) > 1 and len(overall.ranks) > 1
    conditions = {
        INTERVALS: any(repeated),
        ONE_SEED: any(ranking.single_seed for ranking in (overall, *each)),
        ELIMINATION: within or across,
        DATASET_TEST: within,
        ONE_SEED_TEST if overall.single_seed else OVERALL_TEST: across,
    }
    return applicable(conditions)


def _rank_test_text(board: Board) -> str:
    test = Standings(board).rank_test
    if test is None:
        return ""
    if not test.can_reject:
        return test.verdict()
    how = "the exact sign test"
    if test.ranks.shape[1] > 2:
        how = "Friedman's test, with a p-value from permuting each dataset's ranks"
        if test.p_value <= ALPHA:
            how += ", and then by Nemenyi's critical difference"
    return f"Ranks across datasets were compared by {how}. {test.verdict()}"


def _display_names(board: Board) -> list[str]:
    """Says what each display name stands for, since it may hide settings that a reader needs."""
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


def _combination_text(weights: Mapping[str, float], rule: str) -> str:
    if len(weights) == 1:
        return next(iter(weights))
    equal = len(set(weights.values())) == 1 or rule == "minimum"
    ratio = " : ".join(f"{weight:g}" for weight in weights.values())
    return f"the {RULE_NAMES[rule]} of {listed(weights)}{'' if equal else f', weighted {ratio}'}"


def _weighting_text(weighting: Weighting, results: list[Result]) -> str:
    pillars = {name: weighting.pillars[name] for name in weighting.weighed}
    composite = _combination_text(pillars, weighting.combine["pillars"])
    sentences = [f"Under the weighting {weighting.name}, a cell's composite is {composite}."]
    for name in pillars:
        made_of = _combination_text(weighting.metrics[name], weighting.combine[name])
        sentences.append(f"{name.title()} is {made_of}.")
    found = (r.cell.scores.get(name) for r in results for name in weighting.related)
    if "fidelity" in pillars and any(score and score.status == "ok" for score in found):
        sentences.append(f"On related tables, fidelity also takes in {listed(weighting.related)}.")
    if weighting.normalise in NORMALISED:
        sentences.append(NORMALISED[weighting.normalise])
    sentences += [_gate_text(name, gate) for name, gate in weighting.gates.items()]
    return " ".join(sentences)


def _gate_text(metric_id: str, gate: Gate) -> str:
    bounds = {"below": gate.min, "above": gate.max}
    outside = " or ".join(f"{word} {b:g}" for word, b in bounds.items() if math.isfinite(b))
    return f"A cell whose {metric_id} is {outside} counts 0."


def _software_text(board: Board) -> str:
    generations = [result.cell.generation for result in board.results if result.cell.generation]
    every = (pair for each in generations for pair in each.versions.items())
    versions = sorted({f"{name} {v}" for name, v in every if "/" not in name})
    devices = sorted({g.details.device for g in generations if g.details.device})
    lists = {"Software": versions, "Devices": devices}
    return " ".join(f"{title}: {', '.join(items)}." for title, items in lists.items() if items)


def _environments(board: Board) -> list[str]:
    """A package in a generator's own environment is recorded as GENERATOR/PACKAGE."""
    entrants: dict[str, set[str]] = {}
    for cell in (result.cell for result in board.results):
        versions = cell.generation.versions.items() if cell.generation else ()
        packages = sorted(f"{name.rpartition('/')[2]} {v}" for name, v in versions if "/" in name)
        if packages:
            entrants.setdefault(", ".join(packages), set()).add(board.names.entrant(cell.generator))
    return sorted(f"{listed(sorted(names))}: {packages}" for packages, names in entrants.items())


def _credit(result: Result) -> str:
    data = result.cell.data
    parts = {"": data.credit, "Licence: ": data.licence, "Source: ": data.source}
    return ". ".join(f"{prefix}{text}".rstrip(". ") for prefix, text in parts.items() if text)
