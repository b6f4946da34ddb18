"""Another name for `exactpma.spaces`."""

from exactpma.spaces import *  # noqa: F403
