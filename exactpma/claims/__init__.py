"""State a conjecture, and get its smallest counterexample or an exact account of where it holds.

definition.py  `@claim` and `@statistic`; loading.py finds them in a file or the catalogue
running.py     `verify` and `search`; statistics.py has `tally`, `maximise` and `minimise`
stages/        how each part of a space is covered
jobs.py        one claim's share of a run; ledger.py keeps the units that are done
scheduling.py  shares the units out; shipping.py takes a claim to a worker
judge.py       runs a claim on one case
refutation.py  from a failure to a confirmed counterexample, which shrinking.py simplifies
verdicts.py    from counts to a verdict; closest.py, what to show when nothing failed
results.py     `ClaimResult`, with the cases that coverage.py describes
identity.py    the digest by which a checkpoint or a worker knows a claim; migrations/ upgrades old ones
spaces.py      another name for `exactpma.spaces`
"""

from exactpma.claims import spaces
from exactpma.claims.definition import Claim, claim, determinant, statistic
from exactpma.claims.loading import load_claims
from exactpma.claims.results import ClaimResult
from exactpma.claims.running import assert_claim, search, verify
from exactpma.claims.statistics import Extreme, Tally, maximise, minimise, tally
from exactpma.spaces.trial import ClaimError, aim, assume, note

__all__ = [
    "Claim",
    "ClaimError",
    "ClaimResult",
    "Extreme",
    "Tally",
    "aim",
    "assert_claim",
    "assume",
    "claim",
    "determinant",
    "load_claims",
    "maximise",
    "minimise",
    "note",
    "search",
    "spaces",
    "statistic",
    "tally",
    "verify",
]
