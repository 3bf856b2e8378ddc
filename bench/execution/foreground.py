"""For `debug=true`: fits one cell in this process, with its terminal and with no limits."""

import traceback
from dataclasses import replace

from threadpoolctl import threadpool_limits

from synthboard.common.errors import full_message, shareable_message
from synthboard.execution.job_folder import JobFolder
from synthboard.execution.steps import generating
from synthboard.execution.stored_work import StoredWork
from synthboard.planning.job import Job
from synthboard.store.folder import Store
from synthboard.store.records import Generation


def fit_in_foreground(store: Store, job: Job) -> list[Job]:
    """Always fits anew. Returns the job of scoring the samples, or no job if the fit failed."""
    job_folder = JobFolder.create(store, [job])
    try:
        with threadpool_limits(job.cell.config.threads):
            generation = generating.run(store.root, job_folder.path, 0)
    except Exception as error:
        traceback.print_exc()
        StoredWork(store, job).record_no_samples(
            "failed", shareable_message(error), full_message(error)
        )
        return []
    finally:
        job_folder.remove()
    store.save_generation(job.cell.sample_key, Generation.from_dict(generation))
    return [replace(job, force=False)]
