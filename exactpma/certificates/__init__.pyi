from .counterexamples import (
    counterexample as counterexample,
    every_size as every_size,
    proof as proof,
    refutation as refutation,
)
from .documents import bundle as bundle
from .graphical import (
    chow_liu as chow_liu,
    cmit as cmit,
    independence as independence,
    ising_regime as ising_regime,
    local_separation as local_separation,
    structure as structure,
    walk_summability as walk_summability,
)
from .implications import implication as implication, realisation as realisation
from .kernels import (
    admissible as admissible,
    equivalence as equivalence,
    inadmissible as inadmissible,
    kernel_properties as kernel_properties,
    no_solution as no_solution,
    point_masses as point_masses,
    solution as solution,
)
