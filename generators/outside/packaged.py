"""The harness's side of a packaged generator, whose other side is an adapter class in `worker`."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from synthboard.common.errors import InputError
from synthboard.generators.outside.environment import EnvironmentOwner
from synthboard.generators.outside.remote import RemoteGenerator

WORKER_PACKAGE = "synthboard.generators.outside.worker"


@dataclass
class PackagedGenerator(EnvironmentOwner):
    # The class that calls the package, as MODULE.NAME within `worker`.
    adapter: ClassVar[str]

    def _remote(self, **changes: Any) -> RemoteGenerator:
        if self.environment is None:
            raise InputError(f"{type(self).__name__} needs the `_environment_` of its config.")
        target = f"{WORKER_PACKAGE}.{self.adapter}"
        return RemoteGenerator(self.environment, target, asdict(self) | changes)
