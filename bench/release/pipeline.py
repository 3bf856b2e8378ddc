"""Carries out `generate`: prepares the real rows, checks the exposure and writes the files."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from synthboard.common.keys import key_of
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer
from synthboard.metrics.verdict import worst
from synthboard.release.columns import ChangedDataset, quoted_names
from synthboard.release.destination import plan_destination
from synthboard.release.entrant import choose_entrant, leaks_in_study
from synthboard.release.exposure_check import ExposureCheck, open_check_study
from synthboard.release.float_noise import without_float_noise
from synthboard.release.identifiers.filling import fill_identifiers
from synthboard.release.identifiers.screening import screen_columns
from synthboard.release.privacy_claim import PrivacyClaim
from synthboard.release.rare_values import without_rare_values
from synthboard.release.refusal import refuse_if_exposed
from synthboard.release.request import Release, ReleaseRequest
from synthboard.release.row_selection import round_to_real_precision, select_rows
from synthboard.release.rule_warning import broken_rules_warning
from synthboard.release.sheet import Sheet
from synthboard.store.folder import Store
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import sample_at_most
from synthboard.tabular.writing.originals import originals
from synthboard.tabular.writing.typed import check_fits_workbook


def make_release(request: ReleaseRequest) -> Release:
    composer = Composer(request.config_dir)
    chosen = choose_entrant(composer, request)
    config, rows = chosen.point.dataset, chosen.point.settings.rows
    # All rows are loaded, since those that `max_rows` leaves out have real ids too.
    source = load(replace(config, max_rows=None))
    whole = source.dataset
    destination = plan_destination(request.output.expanduser(), whole, originals(config, whole))
    destination.check(request.force)
    if request.output.suffix.lower() == ".xlsx":
        check_fits_workbook(rows or min(len(whole), config.max_rows or len(whole)))
    # Repeatable, yet known only to whoever has the real rows: a replay would show the ids skipped.
    rng = np.random.default_rng(int(key_of(dataset_digest(whole), chosen.point.seeds), 16))
    screened = screen_columns(whole, request.keep, config.is_published, rng)
    for note in (*source.notes, *screened.notes):
        tell(note)
    real = sample_at_most(screened.dataset, config.max_rows or len(whole))

    privacy = PrivacyClaim.from_settings(chosen, whole)
    kept_study = None if request.out is None else open_check_study(request.out)
    while True:
        # Under an epsilon, counting people would read the rows outside the generator's budget.
        if privacy.may_hold:
            prepared = ChangedDataset(real)
        else:
            prepared = without_rare_values(without_float_noise(real), rng, screened.identifiers)
        check = ExposureCheck(composer, request, chosen, prepared.dataset)
        # The studies hold real rows. This folder is private to its owner, and always removed.
        with tempfile.TemporaryDirectory(prefix="synthboard-release-") as scratch:
            checked = check.fit_and_attack(kept_study or Store.at(Path(scratch, "check")), privacy)
            privacy = privacy.after_fit(checked.generation, rows_given=rows is not None)
            if privacy == checked.privacy:
                exposure = check.exposure(checked, Store.at(Path(scratch, "splits")))
                break
        tell(f"{privacy.unclaimed_reason} Fitting again.")
    real = prepared.dataset
    exposure = worst([exposure, *leaks_in_study(chosen, source)])
    refuse_if_exposed(exposure, request, checked, more_rows=(rows or 0) > len(real))

    if privacy.adds_noise:
        rng = np.random.default_rng()
    is_private = checked.epsilon is not None
    if is_private:
        # Under an epsilon, nothing that is done to the samples may depend on the real rows.
        selected = select_rows(checked.samples, checked.split, len(checked.samples), False, rng)
    else:
        samples = round_to_real_precision(checked.samples, real)
        may_drop_copies = exposure.level != "serious"
        selected = select_rows(samples, checked.split, rows or len(real), may_drop_copies, rng)
    filled = fill_identifiers(selected.samples, real, screened, rng, is_private)
    sheet = Sheet(
        name=request.output.resolve().name,
        label=chosen.label,
        dataset=filled.dataset,
        checked=checked,
        tuned=checked.generation.details.tuned if chosen.tuned is None else chosen.tuned,
        exposure=exposure,
        copies_note=selected.copies_note,
        rule_warning=broken_rules_warning(selected.samples, checked),
        column_changes=filled.changes | prepared.changes | {"Kept": [*request.keep]},
    )
    # A fit may take hours, in which a file may have appeared.
    destination.check(request.force)
    _tell_outcome(sheet, escaped=destination.write(filled.dataset, sheet.html()))
    return Release(
        list(destination.files),
        destination.sheet,
        len(selected.samples),
        exposure.level,
        f"{exposure.reason} {selected.copies_note}".strip(),
        checked.epsilon,
        checked.delta,
    )


def _tell_outcome(sheet: Sheet, escaped: list[str]) -> None:
    for change, columns in sheet.column_changes.items():
        if columns:
            tell(f"{change}: {quoted_names(columns)}.")
    if escaped:
        tell(f"Text that a spreadsheet would run got a leading ' in {quoted_names(escaped)}.")
    for warning in sheet.warnings:
        tell(f"Warning: {warning}")
    if sheet.checked.privacy.unclaimed_reason:
        tell(sheet.checked.privacy.unclaimed_reason)
