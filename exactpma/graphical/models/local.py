"""A question about a Gaussian model, put to a covariance of only the variables that it needs."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from exactpma.graphical.models.answers import Independence
from exactpma.graphical.models.covariances import Covariance
from exactpma.graphical.models.matrices import conditional_from_precision
from exactpma.graphical.models.significance import gaussian_null
from exactpma.graphical.models.variables import Subset
from exactpma.linalg.kernel import Kernel

if TYPE_CHECKING:
    from exactpma.graphical.models.numeric_table import Moments, NumericTable


class LocalQuestion(NamedTuple):
    """In the numbering of `law`. `places` gives its variables' indices in the model, if they differ."""

    law: Covariance
    left: Subset
    right: Subset
    given: Subset
    places: Subset | None = None
    moments: "Moments | None" = None

    def answer(self, names: tuple[str, ...], samples: int | None) -> Independence:
        """Its reason and relation speak of the model's variables; its sides keep the local numbering."""
        law, left, right, given, places, moments = self
        labels = names + (moments.indicators if moments else ())
        places = (*(places or range(len(names))), *range(len(names), len(labels)))
        result = law.test(left, right, given, tuple(labels[i] for i in places))
        reason, relation, null = (
            result.reason,
            result.relation and result.relation.within(places, labels),
            None,
        )
        if relation and moments and moments.centred_in is not None:
            reason = f"within each level of {names[moments.centred_in]}, {reason}"
        if samples is not None and result.cmi is not None:
            basis = law.basis(given)
            residual = samples - (moments.groups if moments else 1) - len(basis)
            null = gaussian_null(residual, len(law.basis(left, basis)), len(law.basis(right, basis)))
        return replace(result, names=names, reason=reason, relation=relation, samples=samples, _null=null)


def in_table(table: "NumericTable", left: Subset, right: Subset, given: Subset) -> LocalQuestion:
    variables = tuple(sorted({*left, *right, *given}))
    moments, places = table.moments(variables), tuple(i for i in variables if i not in table.factors)
    first, second, rest = (
        tuple(places.index(i) for i in side if i in places) for side in (left, right, given)
    )
    indicators = range(len(places), len(places) + len(moments.indicators))
    return LocalQuestion(moments.law, first, second, (*indicators, *rest), places, moments)


def in_precision(precision: Kernel, left: Subset, right: Subset, given: Subset) -> LocalQuestion:
    places = tuple(dict.fromkeys(left + right))
    law = Covariance(conditional_from_precision(precision, places, given), regular=True)
    return LocalQuestion(law, tuple(map(places.index, left)), tuple(map(places.index, right)), (), places)
