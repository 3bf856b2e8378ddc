"""Searches a generator's settings on a validation part of the training rows."""

import traceback
from functools import partial
from typing import Any

import optuna

from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.common.seeds import stream_seed
from synthboard.config.search_space import suggest
from synthboard.execution.steps.scoring import shared_results
from synthboard.generators.fit_progress import fit_clock
from synthboard.generators.model import fit_and_sample
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.planning.generator_config import build
from synthboard.planning.job import Job
from synthboard.store.folder import Store
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.splitting import validation_split
from synthboard.weighting.composite import composite_of
from synthboard.weighting.scheme import Weighting

RANDOM_TRIALS = 5
FAILED_COMPOSITE = -1.0


def tune(store: Store, job: Job, train: Dataset) -> tuple[dict[str, Any], float, int]:
    """Returns the best changes to the settings, the seconds that trials took, and how many failed.

    The search is seeded and each trial's result is stored, so a search that was cut short replays
    its finished trials at no cost, and goes on as if nothing had happened.
    """
    config, seed = job.cell.config, job.cell.seed
    trials = _Trials(store, job, train)
    tried: list[dict[str, Any]] = [{}]
    results = [trials.result({})]
    sampler = optuna.samplers.TPESampler(
        seed=stream_seed(seed, "tune"), n_startup_trials=RANDOM_TRIALS
    )
    search = optuna.create_study(direction="maximize", sampler=sampler)
    for _ in range(config.tune_trials - 1):
        trial = search.ask()
        tried.append(suggest(trial, config.generator["_search_"]))
        results.append(trials.result(tried[-1]))
        search.tell(trial, results[-1][0])
    composites = [composite for composite, _ in results]
    for number, (changes, composite) in enumerate(zip(tried, composites, strict=True)):
        print(f"Trial {number}: {composite:.4f} with {changes or 'the defaults'}")
    best = tried[composites.index(max(composites))]
    return best, sum(seconds for _, seconds in results), composites.count(FAILED_COMPOSITE)


class _Trials:
    def __init__(self, store: Store, job: Job, train: Dataset) -> None:
        self._store, self._job, self._seed = store, job, job.cell.seed
        self._split = Split(*validation_split(train, self._seed))
        self._weighting = Weighting.from_config(Label("tuning"), job.cell.config.weighting)
        needed = self._weighting.metric_ids(train.is_related)
        self._requests = [request(name, job.metrics[name].entry) for name in needed]

    def result(self, changes: dict[str, Any]) -> tuple[float, float]:
        """Returns a trial's composite and its seconds. A trial that raises ranks last."""
        assert self._job.fit is not None
        key = key_of(self._job.fit.search_key, changes)
        try:
            run = partial(self._run, changes)
            composite, seconds = self._store.cached(key, run, self._job.forced_run)
        except (OSError, MemoryError):
            raise
        except Exception:
            traceback.print_exc()
            return FAILED_COMPOSITE, 0.0
        return composite, seconds

    def _run(self, changes: dict[str, Any]) -> tuple[float, float]:
        start, inner, config = fit_clock(), self._split.train, self._job.cell.config
        factory = partial(build, config.generator, **changes)
        samples = fit_and_sample(factory, inner, self._seed).samples
        scored = score_dataset(
            self._split,
            samples,
            self._requests,
            self._seed,
            config.threads,
            cache=shared_results(self._store, self._job, self._requests),
        )
        scores = {name: score for name, (score, _) in scored.items()}
        return composite_of(scores, self._weighting) or 0.0, fit_clock() - start
