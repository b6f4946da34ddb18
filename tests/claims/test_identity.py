"""A checkpoint is resumed when, and only when, all that the claim reads is known to be unchanged."""

import collections
import functools
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import exactpma
from exactpma import InputError, Kernel, claim, principal_minors, read_matrix, root, spaces, sqrt, verify
from exactpma.claims import load_claims
from exactpma.claims.contents import Contents
from exactpma.claims.identity import run_identity
from exactpma.claims.stages import Settings
from exactpma.graphical import GaussianModel, IsingModel
from exactpma.spaces.parts import Part

FORMATS = Path(__file__).parents[1] / "formats"


class Slotted:
    __slots__ = ("x",)

    def __init__(self, x):
        self.x = x


def decorated(x):
    @functools.wraps(len)
    def wrapper():
        return x

    return wrapper


def with_node_weight(x):
    graph = nx.path_graph(2)
    graph.nodes[0]["weight"] = x
    return graph


def middle(x):
    return [0] * 1000 + [x] + [0] * 1000


HOLDERS = [
    lambda x: pd.DataFrame({"a": middle(x)}),
    lambda x: pd.DataFrame({"a": 0}, index=middle(x)),
    lambda x: pd.Series(map(str, middle(x)), dtype="category"),
    lambda x: np.array(middle(x)),
    lambda x: np.array(middle(x * 10**30)),
    lambda x: np.ma.array([1, 2], mask=[0, x - 1]),
    lambda x: scipy.sparse.csr_array([middle(x)]),
    lambda x: collections.deque(middle(x)),
    lambda x: collections.defaultdict(int, a=x),
    lambda x: {"a": x}.get,
    lambda x: {frozenset([x, "a"]), "b"},
    lambda x: [1, "1"][x - 1],
    lambda x: functools.partial(max, x),
    lambda x: functools.cache(lambda: x),
    lambda x: Kernel([[1]], names=[x]),
    lambda x: GaussianModel([[x]]),
    lambda x: root(x + 1, 3),
    lambda x: Kernel([[f"{x}i"]])[0, 0],
    lambda x: Kernel([[x]], field=3),
    lambda x: principal_minors([[x]]),
    Slotted,
    decorated,
    with_node_weight,
]


@pytest.mark.parametrize("holding", HOLDERS)
def test_values_are_known_by_their_content(holding):
    contents = Contents()
    assert contents.digest(holding(1)) == Contents().digest(holding(1)) != Contents().digest(holding(2))
    assert not contents.opaque


def test_a_change_in_the_middle_of_a_data_frame_is_refused_by_name(tmp_path):
    data = pd.DataFrame({"a": [0] * 100})
    all_zero = claim(spaces.of(range(100)), floats=True)(lambda i: bool(data.a[i] == 0))
    for _ in range(2):
        assert verify(all_zero, jobs=1, checkpoint=tmp_path).verdict == "holds"
    data.loc[50, "a"] = 1
    with pytest.raises(InputError, match="another value of data"):
        verify(all_zero, jobs=1, checkpoint=tmp_path)


@pytest.mark.parametrize("options", [{"jobs": 1}, {"timeout": 200}], ids=["here", "in a worker"])
def test_a_file_that_is_read_during_the_run_is_watched(tmp_path, options):
    (file := tmp_path / "K.csv").write_text("1,0\n0,1\n")
    regular = claim(spaces.of([str(file)]).map(read_matrix))(lambda K: K.det() != 0)
    for _ in range(2):
        assert verify(regular, checkpoint=tmp_path / "saved", **options).verdict == "holds"
    file.write_text("1,1\n1,1\n")
    with pytest.raises(InputError, match=r"another content of .*K\.csv"):
        verify(regular, checkpoint=tmp_path / "saved", **options)


def test_a_file_for_compiled_code_counts_once_it_is_named(tmp_path):
    (file := tmp_path / "data.parquet").write_bytes(b"1")
    before = Contents().digest(lambda: file)
    file.write_bytes(b"22")
    assert Contents().digest(lambda: file) != before


def test_the_environment_is_read(tmp_path, monkeypatch):
    import os

    small = claim(spaces.of([1]))(lambda k: k < int(os.environ["BOUND"]))
    monkeypatch.setenv("BOUND", "2")
    verify(small, jobs=1, checkpoint=tmp_path)
    monkeypatch.setenv("BOUND", "1")
    with pytest.raises(InputError, match="another code"):
        verify(small, jobs=1, checkpoint=tmp_path)


def test_what_cannot_be_seen_into_is_named_at_once_and_never_resumed(tmp_path):
    with open(__file__) as source:
        for name, function in [
            ("source", lambda k: bool(source.readline())),
            ("another program", lambda k: subprocess.call([sys.executable, "-S", "-c", ""]) == 0),
        ]:
            reading = claim(spaces.of([1]))(function)
            with pytest.warns(UserWarning, match=f"reads {name}"):
                verify(reading, jobs=1, checkpoint=tmp_path / name)
            with pytest.raises(InputError, match=f"rests on {name}"):
                verify(reading, jobs=1, checkpoint=tmp_path / name)


@pytest.mark.parametrize("make", [GaussianModel, IsingModel.from_tanh, IsingModel.from_couplings])
def test_a_model_is_the_same_after_use(make):
    model = make([["1/2", "1/3"], ["1/3", "1/2"]])
    before = Contents().digest(model)
    assert not model.independent(0, 1)
    assert Contents().digest(model) == before != Contents().digest(make([["1/2", 0], [0, "1/2"]]))


def test_state_is_what_the_claim_changes_and_not_our_caches():
    seen, model, graph = {}, GaussianModel([[2, 1], [1, 2]]), nx.path_graph(3)

    def reading(x):
        return model.independent(0, 1, []), model.precision.det(), graph.degree(0), len(seen)

    before = Contents("change").digest(reading)
    reading(0)
    assert Contents("change").digest(reading) == before
    seen[0] = 1
    assert Contents("change").digest(reading) != before


def subclasses(kind):
    return [kind, *(each for child in kind.__subclasses__() for each in subclasses(child))]


def test_an_identity_survives_the_renaming_of_all_our_private_things():
    claims = load_claims(FORMATS / "half-finished/sound.py", FORMATS / "half-finished/sound_new.py")
    values = [root(2, 3), sqrt(2), Kernel([["i"]]), Kernel([[1]], field=4), principal_minors([[1]])]
    claims += [claim(spaces.of([0]))(lambda k: values), *load_claims("theorem-1")]
    before = run_identity(claims, Settings())
    private = {*subclasses(Part), *subclasses(type(values[0])), type(values[2][0, 0]), claims[-1].function}
    for each in claims:
        private |= {part.ingredients[1] for part in each.over.parts if getattr(part, "keeps", None)}
    private -= {getattr(exactpma, name) for name in exactpma.__all__}
    names = {thing: (thing.__name__, thing.__qualname__) for thing in private}
    try:
        for thing in private:
            thing.__name__ = thing.__qualname__ = "renamed"
        assert run_identity(claims, Settings()) == before
    finally:
        for thing in private:
            thing.__name__, thing.__qualname__ = names[thing]
