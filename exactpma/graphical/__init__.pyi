from .borrowed import (
    Enclosure as Enclosure,
    Gaussoids as Gaussoids,
    Implication as Implication,
    Real as Real,
    Realisation as Realisation,
    gaussoids as gaussoids,
    implies as implies,
    log as log,
    realise as realise,
)
from .independence import Structure as Structure, ci as ci, structure as structure
from .learning.adapters import causal_learn_test as causal_learn_test, pgmpy_test as pgmpy_test
from .learning.experiment import Recovery as Recovery, recovery_experiment as recovery_experiment
from .learning.learned import LearnedGraph as LearnedGraph, Thresholds as Thresholds
from .learning.thresholding import cmit as cmit, recovering_thresholds as recovering_thresholds
from .learning.trees import ChowLiuTree as ChowLiuTree, chow_liu as chow_liu
from .models.answers import Independence as Independence
from .models.discrete import DiscreteModel as DiscreteModel
from .models.gaussian import GaussianModel as GaussianModel
from .models.ising import IsingModel as IsingModel
from .models.random_models import random_gaussian as random_gaussian, random_ising as random_ising
from .regimes.bounds import SampleBounds as SampleBounds, sample_bounds as sample_bounds
from .regimes.correlation_decay import IsingRegime as IsingRegime, ising_regime as ising_regime
from .regimes.walk_summability import WalkSummability as WalkSummability, walk_summable as walk_summable
