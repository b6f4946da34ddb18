import pytest

from exactpma import InputError, LimitError
from exactpma.io import read_matrix
from exactpma.io.containers import source
from tests.io.fuzzing import READERS, SEEDS, fuzz


@pytest.mark.parametrize("family", SEEDS)
@pytest.mark.parametrize("rounds", [400, pytest.param(40_000, marks=pytest.mark.slow)])
def test_mutated_files_are_read_or_refused(tmp_path, family, rounds):
    assert 0 < fuzz(family, tmp_path / "input", rounds) < rounds * len(READERS)


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ("{", "}"), ("(", ""), ('{"a":', "}")])
def test_a_million_nested_brackets(saved, read, opening, closing):
    with pytest.raises(LimitError, match="nested"):
        read(saved(opening * 10**6 + "1" + closing * 10**6))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1e999999999", "exponent"),
        ("[[1e999999999]]", "exponent"),
        ('{"kernel": [[1e999999999]]}', "exponent"),
        ("9" * 300_000, "digits"),
        ('"' + "9" * 300_000 + '"', "digits"),
        ("1\n" * 6000, "rows"),
        ("%%MatrixMarket matrix coordinate real general\n99999999 99999999 0", "entries"),
    ],
    ids=range(7),
)
def test_limits(saved, text, message):
    with pytest.raises(LimitError, match=message):
        read_matrix(saved(text))


def test_the_size_of_a_file_is_checked_before_it_is_read(saved, monkeypatch):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 100)
    with pytest.raises(LimitError, match="past the limit"):
        read_matrix(saved("1," * 100))


def test_numbers_past_pythons_own_limit_on_digits(saved):
    for text in ("1" + "0" * 5000, f"[[1{'0' * 5000}]]"):
        assert read_matrix(saved(text))[0, 0] == 10**5000


def test_pasted_code_is_never_run(saved, tmp_path):
    for read in READERS[:2]:
        with pytest.raises(InputError):
            read(saved(f"[[open({str(tmp_path / 'ran')!r}, 'w')]]"))
    assert not (tmp_path / "ran").exists()
