from .admissibility import InadmissibleKernel as InadmissibleKernel, shrink as shrink
from .constructors import block_kernel as block_kernel, random_kernel as random_kernel
from .features import Features as Features
from .laws import point_masses as point_masses, size_law as size_law, total_variation as total_variation
from .learning import Estimate as Estimate, learn as learn
from .probabilities import (
    condition as condition,
    covariances as covariances,
    from_ensemble as from_ensemble,
    probability as probability,
    recommend as recommend,
    to_ensemble as to_ensemble,
)
from .repairing import Repair as Repair, repair as repair
from .sampling import Samples as Samples, sample as sample
