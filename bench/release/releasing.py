"""Carries out `generate`: the check, the fit on all the rows, and the files."""

import tempfile
from pathlib import Path

import numpy as np

from synthboard.common.keys import key_of
from synthboard.config.composer import Composer
from synthboard.execution.progress import tell
from synthboard.metrics.verdict import Exposure
from synthboard.release.checking import Checked, check, plan_check, study_to_keep
from synthboard.release.choosing import choose
from synthboard.release.copies import chance_hits, copies_in
from synthboard.release.destination import destination
from synthboard.release.filling import filled
from synthboard.release.fitting import at_real_precision, fit_on_all
from synthboard.release.guarantee import Privacy, guarantee
from synthboard.release.likeness import broken_rules, stop_if_spoilt
from synthboard.release.remedies import remedies
from synthboard.release.request import NotReleased, Release, Request
from synthboard.release.screening import WITHHELD, all_rows, in_full, screen
from synthboard.release.sheet import Sheet
from synthboard.store.folder import Store
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.splitting import at_most
from synthboard.tabular.writing.originals import originals
from synthboard.tabular.writing.typed import check_fits_workbook


def carry_out_release(request: Request) -> Release:
    composer = Composer(request.config_dir)
    chosen = choose(composer, request)
    config, rows = chosen.point.dataset, chosen.point.settings.rows
    whole = all_rows(config)
    files = destination(request.output.expanduser(), whole, originals(config, whole))
    files.check(request.force)
    if request.output.suffix.lower() == ".xlsx":
        check_fits_workbook(rows or min(len(whole), config.max_rows or len(whole)))
    kept_study = None if request.out is None else study_to_keep(request.out)
    screened = screen(config, whole, request.keep)
    whole = screened.dataset
    real = at_most(whole, config.max_rows or len(whole))
    plan = plan_check(composer, request, chosen, screened.config, len(real))
    plan.notices += screened.notes
    more_rows = (rows or 0) > len(real)
    # Repeatable, yet known only to whoever has the real rows: a replay would show the ids skipped.
    rng = np.random.default_rng(int(key_of(dataset_digest(whole), chosen.point.seeds), 16))

    # Both studies hold real rows. Only its owner can enter this folder, and it goes however we end.
    with tempfile.TemporaryDirectory(prefix="synthboard-release-") as scratch:
        checked = check(kept_study or Store.at(Path(scratch, "check")), plan, chosen)
        verdict = checked.verdict
        _stop_if_serious(verdict, request, checked, more_rows)
        tell(f"Checked on a split: exposure is {verdict.level}. Fitting on all the rows.")
        privacy, chance = (
            Privacy.of(checked, chosen, len(real) == len(whole)),
            chance_hits(checked, real),
        )
        # Where chance makes copies, dropping them would show who is real by their absence.
        drop_copies = not (
            chance[0] or privacy.may_hold or real.is_related or verdict.level == "serious"
        )
        store = Store.at(Path(scratch, "release"))
        samples, made = fit_on_all(store, checked, real, rows, privacy, drop_copies, rng)

    claim = guarantee(privacy, made, rows is not None)
    blind = claim.epsilon is not None
    samples = samples if blind else at_real_precision(samples, real)
    copies = copies_in(samples, checked, chance)
    if copies.reason and verdict.level != "serious":
        verdict = Exposure("serious", f"After the fit on all the rows: {copies.reason}")
        _stop_if_serious(verdict, request, checked, more_rows)
    if privacy.is_noisy:
        rng = np.random.default_rng()
    else:
        # Only here, since under fresh noise two fits differ by design.
        stop_if_spoilt(samples, checked, real)
    result = filled(samples, whole, screened.kept, rng, blind)
    sheet = Sheet(
        name=request.output.resolve().name,
        label=chosen.label or checked.job.cell.generator,
        dataset=result.dataset,
        checked=checked,
        made=made,
        tuned=checked.generation.details.get("tuned", chosen.tuned),
        verdict=verdict,
        copies=copies.count,
        broken_rules=broken_rules(samples, checked),
        guarantee=claim,
        columns=result.done
        | {f"Some values {WITHHELD}": screened.withheld, "Kept": [*request.keep]},
    )
    # A fit may take hours, in which a file may have appeared.
    files.check(request.force)
    defused = files.write(result.dataset, sheet.html())
    for what, columns in result.done.items():
        tell(f"{what}: {in_full(columns)}.")
    if defused:
        tell(f"Text that a spreadsheet would run got a leading ' in {in_full(defused)}.")
    for line in filter(None, [*(f"Warning: {text}" for text in sheet.warnings), claim.why_not]):
        tell(line)
    return Release(
        list(files.files),
        files.sheet,
        len(samples),
        verdict.level,
        f"{verdict.reason} {copies.count * (copies.count not in verdict.reason)}".strip(),
        claim.epsilon,
        claim.delta,
    )


def _stop_if_serious(
    verdict: Exposure, request: Request, checked: Checked, more_rows: bool
) -> None:
    if verdict.level == "serious" and not request.accept_exposure:
        options = "".join(f"\n  - {remedy}" for remedy in remedies(checked, more_rows))
        raise NotReleased(
            f"The exposure is serious. {verdict.reason}\n"
            f"What to try, each of which is checked again:{options}\n"
            f"{'generator= takes the place of --entrant. ' * bool(request.entrant)}"
            "To write it all the same, add --accept-exposure."
        )
