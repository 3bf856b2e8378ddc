"""Describes for the methods which entrants ran on which datasets and seeds, and where."""

from collections.abc import Iterable

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.results import Result, by_entrant, grouped, share_one_split
from synthboard.leaderboard.wording import cells_text, count, listed, seeds_text

NESTED_NOTE = "A table's smaller training sets are nested in its larger ones, under one holdout."


def design_sentences(board: Board) -> str:
    entrants = by_entrant(board.results)
    order = board.names.entrants_in_order(sorted(entrants))
    alike = grouped(order, lambda name: cells_text(entrants[name], board.names))
    references = {name for name, own in entrants.items() if own[0].cell.reference}

    def who(labels: Iterable[str]) -> str:
        ranked = [board.names.entrant(name) for name in labels if name not in references]
        others = [board.names.entrant(name) for name in labels if name in references]
        if not others:
            return listed(ranked)
        named = f"the {'references' if len(others) > 1 else 'reference'} {listed(others)}"
        return f"{listed(ranked)}, with {named}," if ranked else named

    datasets = listed(
        _dataset_text(board.names.dataset(name), own, with_seeds=len(alike) == 1)
        for name, own in board.datasets.items()
    )
    if len(alike) == 1:
        sentences = [f"We evaluated {who(order)} on {datasets}."]
    else:
        sentences = [f"We used {datasets}. Not every entrant ran on every dataset and seed."]
        sentences += [
            f"We evaluated {who(alike[cells])} on {cells}."
            for cells in sorted(alike, key=lambda cells: -len(entrants[alike[cells][0]]))
        ]
    if board.names.shared:
        which = "Every dataset" if len(board.datasets) > 1 else "The dataset"
        sentences.append(f"{which} had the overrides {board.names.shared}.")
    has_subsets = any(r.cell.config.split.get("train_rows") for r in board.results)
    if has_subsets and len(board.datasets) > 1:
        sentences.append(NESTED_NOTE)
    if unfinished := len(board.snapshot.unfinished):
        sentences.append(f"The results are partial, with {count(unfinished, 'cell')} unfinished.")
    return " ".join(sentences)


def provenance_sentences(board: Board) -> str:
    """Says what was not run in this study, and which times can't be compared."""
    cells = [result.cell for result in board.results]

    def who(labels: Iterable[str]) -> str:
        return listed(map(board.names.entrant, board.names.entrants_in_order(sorted({*labels}))))

    sentences = [
        f"{count(len(own), 'cell')} of {who(cell.generator for cell in own)} came from the "
        f"study {source}."
        for source, own in grouped(cells, lambda cell: cell.source).items()
        if source
    ]
    if given := [cell.generator for cell in cells if cell.is_external]:
        sentences.append(f"The samples of {who(given)} were made elsewhere, and only scored here.")
    if timed := [cell for cell in cells if cell.timed_elsewhere]:
        machines = sorted({cell.generation.machine for cell in timed if cell.generation} - {""})
        where = f" ({'; '.join(machines)})" if machines else ""
        entrants = who(cell.generator for cell in timed)
        sentences.append(f"Times of {entrants} were taken on another kind of machine{where}.")
    return " ".join(sentences)


def _dataset_text(name: str, results: list[Result], with_seeds: bool) -> str:
    seeds = {result.cell.seed for result in results}
    trained = _size_range([result.cell.data.train_rows for result in results])
    held = _size_range([result.cell.data.holdout_rows for result in results])
    facts = [f"{trained} training rows, {'none' if held == '0' else held} held out"]
    if with_seeds:
        facts.append(seeds_text(seeds))
    if len(seeds) > 1:
        facts.append("one fixed split" if share_one_split(results) else "split anew for each seed")
    return f"{name} ({'; '.join(facts)})"


def _size_range(sizes: list[int]) -> str:
    """A split that keeps each person's rows together has other sizes under each seed."""
    low, high = min(sizes), max(sizes)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
