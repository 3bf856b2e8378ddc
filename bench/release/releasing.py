"""Carries out `generate`: screening the real rows, the check, and the files."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from synthboard.common.keys import key_of
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer
from synthboard.metrics.verdict import Exposure, worst
from synthboard.release.checking import Checked, Checker, study_to_keep
from synthboard.release.choosing import Chosen, choose, study_findings
from synthboard.release.destination import destination
from synthboard.release.filling import filled
from synthboard.release.guarantee import Privacy, guarantee
from synthboard.release.likeness import broken_rules
from synthboard.release.picking import at_real_precision, pick
from synthboard.release.places import in_full
from synthboard.release.rarity import Common, without_rare_values
from synthboard.release.refusing import refuse_if_exposed
from synthboard.release.request import Release, Request
from synthboard.release.screening import screen
from synthboard.release.sheet import Sheet
from synthboard.store.folder import Store
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import sample_at_most
from synthboard.tabular.writing.originals import originals
from synthboard.tabular.writing.typed import check_fits_workbook


@dataclass(frozen=True)
class _Tested:
    common: Common
    privacy: Privacy
    checked: Checked
    exposure: Exposure


def carry_out_release(request: Request) -> Release:
    composer = Composer(request.config_dir)
    chosen = choose(composer, request)
    config, rows = chosen.point.dataset, chosen.point.settings.rows
    # The rows that `max_rows` leaves out have real ids too.
    source = load(replace(config, max_rows=None))
    whole = source.dataset
    files = destination(request.output.expanduser(), whole, originals(config, whole))
    files.check(request.force)
    if request.output.suffix.lower() == ".xlsx":
        check_fits_workbook(rows or min(len(whole), config.max_rows or len(whole)))
    # Repeatable, yet known only to whoever has the real rows: a replay would show the ids skipped.
    rng = np.random.default_rng(int(key_of(dataset_digest(whole), chosen.point.seeds), 16))
    screened = screen(whole, request.keep, config.is_published, rng)
    for note in (*source.notes, *screened.notes):
        tell(note)
    real = sample_at_most(screened.dataset, config.max_rows or len(whole))

    thinned = partial(without_rare_values, real, rng, screened.identifiers)
    tested = _test(composer, request, chosen, real, thinned, Privacy.expected(chosen, whole))
    checked, real = tested.checked, tested.common.dataset
    exposure = worst([tested.exposure, *study_findings(chosen, source)])
    refuse_if_exposed(exposure, request, checked, more_rows=(rows or 0) > len(real))

    claim = guarantee(tested.privacy, checked.generation)
    blind = claim.epsilon is not None
    if tested.privacy.is_noisy:
        rng = np.random.default_rng()
    # Under an epsilon, nothing that is done to the samples may depend on the real rows.
    samples = checked.samples if blind else at_real_precision(checked.samples, real)
    wanted = len(samples) if blind else rows or len(real)
    may_drop = not blind and exposure.level != "serious"
    picked = pick(samples, checked.split, wanted, may_drop, rng)
    result = filled(picked.samples, real, screened, rng, blind)
    sheet = Sheet(
        name=request.output.resolve().name,
        label=chosen.label,
        dataset=result.dataset,
        checked=checked,
        tuned=checked.generation.details.tuned if chosen.tuned is None else chosen.tuned,
        exposure=exposure,
        copies=picked.copies,
        broken_rules=broken_rules(picked.samples, checked),
        guarantee=claim,
        columns=result.done | tested.common.done | {"Kept": [*request.keep]},
    )
    # A fit may take hours, in which a file may have appeared.
    files.check(request.force)
    _tell_outcome(sheet, defused=files.write(result.dataset, sheet.html()))
    return Release(
        list(files.files),
        files.sheet,
        len(picked.samples),
        exposure.level,
        f"{exposure.reason} {picked.copies}".strip(),
        claim.epsilon,
        claim.delta,
    )


def _test(
    composer: Composer,
    request: Request,
    chosen: Chosen,
    real: Dataset,
    thinned: Callable[[], Common],
    privacy: Privacy,
) -> _Tested:
    kept_study = None if request.out is None else study_to_keep(request.out)
    # Under an epsilon, counting people would read the rows outside the generator's budget.
    common = Common(real) if privacy.may_hold else thinned()
    checker = Checker(composer, request, chosen, common.dataset)
    # The studies hold real rows. Only its owner can enter this folder, and it goes however we end.
    with tempfile.TemporaryDirectory(prefix="synthboard-release-") as scratch:
        checked = checker.check(kept_study or Store.at(Path(scratch, "check")), privacy)
        found = privacy.after(checked.generation, chosen.point.settings.rows is not None)
        if found == privacy:
            exposure = checker.exposure(checked, Store.at(Path(scratch, "splits")))
            return _Tested(common, privacy, checked, exposure)
    tell(f"{found.why_not} Fitting again.")
    return _test(composer, request, chosen, real, thinned, found)


def _tell_outcome(sheet: Sheet, defused: list[str]) -> None:
    for what, columns in sheet.columns.items():
        if columns:
            tell(f"{what}: {in_full(columns)}.")
    if defused:
        tell(f"Text that a spreadsheet would run got a leading ' in {in_full(defused)}.")
    for warning in sheet.warnings:
        tell(f"Warning: {warning}")
    if sheet.guarantee.why_not:
        tell(sheet.guarantee.why_not)
