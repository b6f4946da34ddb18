"""An exact model as the independence oracle of causal-learn or pgmpy. Neither library is required."""

from collections.abc import Callable, Iterable
from itertools import count

from exactpma.graphical.learning.thresholding import checked_threshold
from exactpma.graphical.models.gaussian import as_model
from exactpma.graphical.models.model import ModelLike
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.errors import InputError

_serial = count(1)


class _Oracle:
    """Answers as pgmpy's tests do. The p-value is 1 for independence and 0 otherwise."""

    p_value_: float

    def __init__(self, model: ModelLike, threshold: NumberLike) -> None:
        self.model, self._threshold = as_model(model), checked_threshold(threshold)

    def _as_variable(self, column: int | str) -> int | str:
        """pgmpy asks by label, even where labels are numbers."""
        return str(column) if self.model._numbered_labels and str(column) in self.model.names else column

    def __call__(self, X: int | str, Y: int | str, Z: Iterable[int | str] = (), **_: object) -> bool:
        question = self._last = self._as_variable(X), self._as_variable(Y), tuple(map(self._as_variable, Z))
        if self._threshold:
            independent = self.model.cmi(*question) <= self._threshold
        else:
            independent = self.model.independent(*question)
        self.p_value_ = float(independent)
        return independent

    @property
    def effect_size_(self) -> float:
        return float(self.model.cmi(*self._last))


def pgmpy_test(model: ModelLike, threshold: NumberLike = 0) -> Callable[..., bool]:
    """A callable for pgmpy's `ci_test=`. It reports independence where the CMI is at most the threshold.

    The columns of pgmpy's data frame are the model's names, or its indices; the cells are not read.

    Parameters
    ----------
    model
        A model, or a covariance matrix.
    threshold
        In nats.

    Returns
    -------
    A function of two variables and a list of others, which is True for independence.

    Raises
    ------
    InputError
        The matrix is no covariance, or the threshold is negative.

    Examples
    --------
    >>> pgmpy_test([[3, 2, 1], [2, 4, 2], [1, 2, 3]])(0, 2, [1])
    True
    """
    return _Oracle(model, threshold)


def causal_learn_test(model: ModelLike, threshold: NumberLike = 0, name: str | None = None) -> str:
    """Register the model with causal-learn as a test, for `indep_test=`.

    Column i of causal-learn's data is variable i of the model; the cells are not read.

    Parameters
    ----------
    model, threshold
        As for `pgmpy_test`.
    name
        To register it under. By default each call gets a name of its own, and "exactpma" is the latest.

    Returns
    -------
    The name.

    Raises
    ------
    ImportError
        causal-learn is not installed.
    InputError
        As for `pgmpy_test`.

    Examples
    --------
    >>> causal_learn_test([[3, 2, 1], [2, 4, 2], [1, 2, 3]], name="chain")
    'chain'
    """
    from causallearn.utils.cit import CIT_Base, register_ci_test

    oracle, unique_name = _Oracle(model, threshold), name or f"exactpma-{next(_serial)}"
    names = oracle.model.names

    class ExactTest(CIT_Base):  # type: ignore[misc]
        def __init__(self, data: object, **options: object) -> None:
            super().__init__(data, **options)
            if self.num_features != oracle.model.n:
                raise InputError(
                    f"the data has {self.num_features} columns, but the model has {oracle.model.n} "
                    "variables; give one column for each"
                )
            self.method = unique_name

        def __call__(self, X: int, Y: int, condition_set: Iterable[int] | None = None) -> float:
            given = () if condition_set is None else dict.fromkeys(condition_set)
            return float(oracle(names[X], names[Y], [names[k] for k in given]))

    for each in (unique_name, name or "exactpma"):
        register_ci_test(each, ExactTest)
    return unique_name
