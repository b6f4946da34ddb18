"""State a conjecture, and get its smallest counterexample or an exact account of where it holds.

definition.py has `@claim` and `@statistic`, and loading.py finds them in a file or the catalogue.
`running.run_claims` then takes a claim through four steps, in this order.

    1. Plan     stages/ picks an engine for each part of its space, and traces the claim for it
    2. Run      scheduling.py shares out the units of work, which jobs.py keeps count of;
                shipping.py takes the claim to a worker; judge.py runs it on one case
    3. Confirm  refutation.py shrinks any counterexample, and has the user's function confirm it
    4. Report   verdicts.py turns the counts into a `ClaimResult`, which results.py puts into words

    running.py     `verify` and `search`; statistics.py has `tally`, `maximise` and `minimise`
    identity.py    what makes two runs the same, for checkpoints and workers
    contents.py    the digest of a function and of all the values that it reads
    migrations/    upgrades the checkpoints of earlier releases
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
