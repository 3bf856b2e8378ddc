"""The harness's side of a packaged generator, whose other side is a class in `inside`."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from synthboard.common.errors import InputError
from synthboard.generators.outside.environment import Host
from synthboard.generators.outside.remote import Remote

INSIDE = "synthboard.generators.outside.inside"


@dataclass
class Packaged(Host):
    # The class that calls the package, as MODULE.NAME within `inside`.
    adapter: ClassVar[str]

    def _remote(self, **changes: Any) -> Remote:
        if self.environment is None:
            raise InputError(f"{type(self).__name__} needs the `_environment_` of its config.")
        return Remote(self.environment, f"{INSIDE}.{self.adapter}", asdict(self) | changes)
