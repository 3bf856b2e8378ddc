"""Where a share may go, and writing its files there."""

import shutil
import tempfile
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.store.files import bytes_digest
from synthboard.store.folder import FORMAT_FILE, IMPORTED_FILE, Store, study_owning
from synthboard.store.imported_cells import ImportedCells
from synthboard.store.outputs import Outputs, resolved
from synthboard.store.snapshot import take_snapshot
from synthboard.tables.views import write_views

# The folders of `private/` that come with rows. Drawing a share's report makes none of them.
WITH_ROWS = ("cells", "splits", "samples")


def share_folder(store: Store, out: Path) -> Store:
    """Checks that `out` is empty or a share, since anything else in it would be shared too."""
    shared = Store.at(resolved(out))
    if shared == store:
        raise InputError(f"{out} is the study itself. Choose another --out.")
    if owner := study_owning(shared.root):
        raise InputError(f"{out} belongs to the study in {owner}. Choose another --out.")
    if any((shared.private / name).exists() for name in WITH_ROWS):
        raise InputError(f"{out} is a study with rows in private/. Choose another --out.")
    if not (shared.root / IMPORTED_FILE).exists():
        for found in shared.root.glob("[!.]*"):
            if found.name != FORMAT_FILE:
                raise InputError(f"{out} already holds {found.name}. Choose an empty folder.")
    return shared


def write_share(store: Store, shared: Store, records: ImportedCells, force: bool) -> None:
    if not force and not _is_earlier_share(store, shared, records):
        raise InputError(
            f"{shared.root} holds cells that this study did not put there. Choose another --out, "
            "or replace them with --force."
        )
    with tempfile.TemporaryDirectory(prefix="synthboard-share-") as folder:
        draft = _write_draft(Path(folder), records)
        # In this order, a share that is cut short is still a study, and can be written again.
        names = dict.fromkeys(
            [FORMAT_FILE, IMPORTED_FILE, *(path.name for path in draft.own_files())]
        )
        outputs = Outputs([shared.root / n for n in names], study=store, shared_study=shared.root)
        with outputs.writing(force=True) as scratch:
            for name in names:
                shutil.copyfile(draft.root / name, scratch[shared.root / name])
            # A packaged study, or a share, gets no private/ by being shared.
            if store.private.exists():
                store.note_output(bytes_digest((draft.root / IMPORTED_FILE).read_bytes()))


def _write_draft(folder: Path, records: ImportedCells) -> Store:
    assert records.weighting is not None
    draft = Store(folder)
    draft.write_format()
    draft.save_imported(records)
    write_views(Board(take_snapshot(draft), records.weighting, NamingChoices(**records.naming)))
    return draft


def _is_earlier_share(store: Store, shared: Store, records: ImportedCells) -> bool:
    """Whether the folder holds this study's own earlier share, or one that the new one covers.

    The study's identity alone can't tell: a copy has it too, and cells may have been merged in.
    """
    if store.has_written(shared.root / IMPORTED_FILE):
        return True
    try:
        earlier = shared.imported()
    except InputError:
        return False
    then, now = (
        {(cell.id, cell.generator_version, cell.inputs) for cell in each.cells}
        for each in (earlier, records)
    )
    return earlier.shared_from in ("", records.shared_from) and then <= now
