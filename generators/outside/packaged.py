"""The harness's side of a third-party generator, whose other side is an adapter in `worker`."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from synthboard.common.errors import InputError
from synthboard.generators.outside.environment import EnvironmentOwner
from synthboard.generators.outside.remote import RemoteGenerator

WORKER_PACKAGE = "synthboard.generators.outside.worker"


@dataclass
class ThirdPartyGenerator(EnvironmentOwner):
    # The class that calls the package, as MODULE.NAME within `worker`.
    adapter: ClassVar[str]

    def _model_in_environment(self, **changes: Any) -> RemoteGenerator:
        if self.environment is None:
            raise InputError(f"{type(self).__name__} needs the `_environment_` of its config.")
        target = f"{WORKER_PACKAGE}.{self.adapter}"
        return RemoteGenerator(self.environment, target, asdict(self) | changes)
