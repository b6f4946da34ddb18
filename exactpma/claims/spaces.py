"""Another name for `exactpma.spaces`."""

from exactpma.spaces import *  # noqa: F403
from exactpma.spaces import __all__ as __all__  # type: ignore[attr-defined]
