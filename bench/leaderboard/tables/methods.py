"""What was run, in words that can go into a paper."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.results import Result, share_one_split
from synthboard.leaderboard.tables import escaping
from synthboard.leaderboard.tables.formats import bullets
from synthboard.leaderboard.weighting import Gate, Weighting
from synthboard.leaderboard.wording import count, listed

RULES = {"arithmetic": "mean", "geometric": "geometric mean", "minimum": "minimum"}
NORMALISED = {
    "minmax": "Each score was first rescaled to the entrants' range on that dataset and seed.",
    "rank": "Each score was first replaced by the share of other entrants that it beat on that "
    "dataset and seed.",
}
AVERAGING = (
    "Composites were averaged over seeds and then over datasets, each dataset weighing the same."
)
TESTS = (
    "Intervals are 95% t intervals over seeds, stratified by dataset. An entrant was marked as "
    "worse than the best if it fell outside a 95% confidence set for the best, found by stepwise "
    "elimination: while r entrants remained, one was removed if any other beat it in a one-sided "
    "paired test at 5% / (r(r − 1)). Where all gaps were equal, that was the sign test. Otherwise, "
    "on one dataset, it was the t-test with Nadeau and Bengio's correction for overlapping splits "
    "(none on a fixed split)."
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


def methods(board: Board) -> Methods:
    cells = [result.cell for result in board.results]
    if not cells:
        return Methods("Nothing has been run yet.", [], [])
    repeated = len({cell.seed for cell in cells}) > 1
    failures = sum(result.status != "ok" for result in board.results)
    sentences = [
        _what_ran(board),
        _scheme(board.weighting, board.results),
        AVERAGING,
        f"{failures} of {count(len(cells), 'cell')} failed and counted 0." if failures else "",
        TESTS if repeated else "One seed gives no intervals, and no tests over seeds.",
        OVERALL_TEST if repeated and len(board.ranking().datasets) > 1 else "",
        _across_datasets(board),
        EXPOSURE if any("exposure" in cell.scores for cell in cells) else "",
        NO_GUARANTEE if board.weighting.pillars["privacy"] else "",
        _software(board),
    ]
    return Methods(
        " ".join(filter(None, sentences)),
        [credit for name, own in board.datasets.items() if (credit := _credit(name, own[0]))],
        _commands(board),
        _environments(board),
    )


def methods_markdown(board: Board) -> str:
    found = methods(board)
    parts = ["# Methods", escaping.markdown(found.paragraph)]
    if board.notes:
        parts.append(bullets(board.notes))
    if found.credits:
        parts += ["## Data", bullets(found.credits)]
    if found.environments:
        parts += ["## Environments", bullets(found.environments)]
    if found.commands:
        script = "\n".join(found.commands)
        fence = max(["``", *re.findall("`+", script)], key=len) + "`"
        parts += ["## To repeat it", f"{fence}sh\n{script}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def _across_datasets(board: Board) -> str:
    overall = board.ranking()
    if len(overall.datasets) < 2 or len(overall.ranks) < 2:
        return ""
    if len(overall.ranks) == 2:
        return "Ranks across datasets were compared by the exact sign test."
    return (
        "Ranks across datasets were compared by Friedman's test, with a p-value from permuting "
        "each dataset's ranks, and then by Nemenyi's critical difference."
    )


def _commands(board: Board) -> list[str]:
    asked = sorted((result.cell for result in board.results), key=lambda cell: cell.requested)
    commands = list(dict.fromkeys(cell.command for cell in asked if cell.command))
    name = board.weighting.name
    if asked[-1].config.get("weighting_name", name) != name:
        commands.append(f"# Then `synthboard report`, under the weighting {name}")
    return commands


def _what_ran(board: Board) -> str:
    cells = [result.cell for result in board.results]
    entrants = sorted({cell.generator for cell in cells if not cell.reference})
    references = sorted({cell.generator for cell in cells if cell.reference})
    yardsticks = references and f"the reference{'s' * (len(references) > 1)} {listed(references)}"
    who = ", with ".join(part for part in (entrants and listed(entrants), yardsticks) if part)
    datasets = listed(_dataset(name, own) for name, own in board.datasets.items())
    return f"We evaluated {who}{',' * bool(entrants and references)} on {datasets}."


def _dataset(name: str, results: list[Result]) -> str:
    data = results[0].cell.data
    seeds = sorted({result.cell.seed for result in results})
    held = f"{data.holdout_rows:,} held out" if data.holdout_rows else "none held out"
    split = "one fixed split" if share_one_split(results) else "split anew for each seed"
    return (
        f"{name} ({count(data.train_rows, 'training row')}, {held}; "
        f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
        f"{f'; {split}' if len(seeds) > 1 else ''})"
    )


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
    devices = sorted({str(each.details["device"]) for each in made if each.details.get("device")})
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
            entrants.setdefault(", ".join(held), set()).add(cell.generator)
    return sorted(f"{listed(sorted(names))}: {held}" for held, names in entrants.items())


def _credit(name: str, result: Result) -> str:
    data = result.cell.data
    licence = data.licence and f"Licence: {data.licence}"
    source = data.source and f"Source: {data.source}"
    facts = [text.rstrip(". ") for text in (data.credit, licence, source) if text]
    return f"{name}: {'. '.join(facts)}" if facts else ""
