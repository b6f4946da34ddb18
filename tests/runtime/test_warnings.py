"""Where a warning points."""

import pytest

from exactpma import InputWarning, Kernel, equivalent
from exactpma.graphical import GaussianModel


def test_a_warning_points_at_the_callers_line_from_any_depth():
    with pytest.warns(InputWarning) as caught:  # noqa: PT031
        equivalent(Kernel([[1, 0], [0, 2]], "ab"), Kernel([[2, 0], [0, 1]], "ba"))
        GaussianModel.from_data([[1, 2], [None, 3], [2, 5], [4, 4]], missing="drop")
    assert [warning.filename for warning in caught] == [__file__] * 2
