import io
import random
import re
import sys

import numpy as np
import pytest

from exactpma import InputError, LimitError
from exactpma.io import read_baskets, write_baskets
from exactpma.io.readers import basket_lines


def named(baskets):
    return [[baskets.names[i] for i in basket] for basket in baskets]


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n\n4\n",
        "\ufeff1 2\r\n\r\n4",
        "2, 1,\n ,\n4",
        "1;2\n;\n4;",
        "1\t2\n\n4\t",
        "1.0,2.0\n,\n4.0,NaN",
        '"1","2"\n""\n"4"',
        "# three baskets\n1,2\n\n4",
        "items\n1 2\n\n4",
        '"x"\n"1","2"\n\n"4"',
        "item1,item2\n1,2\nNA,NA\n4,NA",
        "[[1, 2], [], [4]]",
        "[1, 2]\n[]\n[4]\n",
        "{1,2}\n{}\n{4}",
        "[1 2]\n[]\n[4]",
        "[[np.int64(1), np.int64(2)], [], [np.int64(4)]]",
        "[array([1, 2]), array([], dtype=int64), array([4])]",
        '{"samples": [["1", "2"], [], ["4"]]}',
    ],
)
def test_forms(saved, text):
    baskets = read_baskets(saved(text))
    assert (baskets.names, list(baskets), baskets.empty_count) == (tuple("1234"), [(0, 1), (), (3,)], 1)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0 2\n3", ["0", "1", "2", "3"]),
        ("1001,20\n305", ["20", "305", "1001"]),
        ("rye bread, milk\nrye bread", ["milk", "rye bread"]),
        ("x10 x2\nx1", ["x1", "x2", "x10"]),
        ('"rye bread" milk\nmilk', ["milk", "rye bread"]),
        ('12" pizza,milk\nmilk', ['12" pizza', "milk"]),
        ("1,2\n3 4", ["1", "2", "3", "4"]),
        ('{"items": ["z", "y", "x"], "samples": [["x"]]}', ["z", "y", "x"]),
    ],
)
def test_items(saved, text, names):
    assert list(read_baskets(saved(text)).names) == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no baskets"),
        ('"1,2"\n""\n4', "remove the quotes"),
        ("1,2\n\n3\n\n" * 20, "blank, for 40 empty baskets; give --blank-lines skip"),
        ("0,1,1\n1,0,0\n0,0,1", "table of 0 and 1"),
        ("Baskets\n\n1,2\n3", "--skip 1 for the first, --skip 2"),
        ('"a,b\nc', "line 1 opens a quote"),
        ('{"items": ["a"], "samples": [["b"]]}', "basket 1 holds 'b'"),
        ("a b\n" * 50_000 + "a,b\n", "--delimiter"),
        (b"a\n" * 100_000 + b"caf\xe9", "--encoding"),
    ],
    ids=range(9),
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_baskets(saved(text))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1,2,2\n3", "1 repeats"),
        ("1,2\n3\n\n\n", "2 blank lines"),
        ("Milk,egg\nmilk", "'Milk' and 'milk'"),
        ("1,2\n3,4\n5,l\n", "'l' counts as one too"),
        ("salt\n" + "milk,egg\n" * 9, "--header"),
    ],
)
def test_probable_slips_get_a_note(saved, notes, text, note):
    read_baskets(saved(text))
    assert note in notes()


@pytest.mark.parametrize(
    "text", ["milk,egg\ntea\negg\n", "milk\ntea\nrice\n", "7\n1,2\n1,2\n", "1,5\n2,5\n3,5\n"]
)
def test_an_ordinary_first_basket_gets_no_note(saved, notes, text):
    assert len(read_baskets(saved(text))) == 3
    assert not notes()


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize(
    "baskets",
    [
        [["tea"], ["1", "2"], ["2", "3"]],
        [["tea"], [], ["1", "2"], ["2"]],
        [["rye bread"], ["oat"], ["1", "2"], ["2"], ["3"]],
        [["tea", "3"], ["1", "2"], ["2"]],
        [["tea", "oat"], ["1", "2", "3"], ["2"]],
        [["1", "a"], ["False", "1"], ["False", "1"]],
        [["id", "3"], ["1", "2"], ["2"]],
        [["tea"], *[["1", "2"], ["3"]] * 1500, ["tea", "1"]],
        [["X1", "X2"], ["X3", "X4"], ["X3", "X5"]],
    ],
    ids=range(9),
)
def test_a_first_basket_that_we_wrote_is_no_heading(tmp_path, baskets, suffix):
    names = sorted({name for basket in baskets for name in basket})
    write_baskets([map(names.index, basket) for basket in baskets], names, path := tmp_path / f"b{suffix}")
    assert list(map(set, named(read_baskets(path)))) == list(map(set, baskets))


@pytest.mark.parametrize(
    "text",
    [
        "items\n1,2\n2,3,4",
        "items\nmilk,egg\ntea",
        "tea\n1 2\n2 3 4",
        "Day 1\n1 2\n2 3 4",
        "V1,V2\n1,2\n2,3",
        "first,second\n1,2\n3",
        "0,1\ntea,rice\nrice,oat",
        "salt\nmilk, egg\nmilk, egg",
    ],
)
def test_a_first_line_that_may_be_a_heading_or_a_basket(saved, text):
    with pytest.raises(InputError, match=r"--header.* --no-header"):
        read_baskets(path := saved(text))
    assert (len(read_baskets(path, header=True)), len(read_baskets(path, header=False))) == (2, 3)


def test_options(saved):
    assert named(read_baskets(saved("what\nmilk"), header=True)) == [["milk"]]
    assert named(read_baskets(saved("t1,a,b\nt2"), row_names=True)) == [["a", "b"], []]
    assert named(read_baskets(saved("rye bread\nmilk"), delimiter="comma")) == [["rye bread"], ["milk"]]
    assert named(read_baskets(saved("Baskets\n\n1"), skip=2)) == [["1"]]


@pytest.mark.parametrize("separator", [",", " ", ", ", "\t"])
@pytest.mark.parametrize("prefix", ["", "item-"])
def test_a_stream_of_many_pieces_agrees_with_splitting_each_line(monkeypatch, separator, prefix):
    draw = random.Random(1)
    # Items keep appearing to the end, so the bit table must grow as it fills.
    truth = [
        {f"{prefix}{draw.randrange(k // 100 + 1)}" for _ in range(draw.randrange(6))} for k in range(30_003)
    ]
    text = "".join(separator.join(basket) + "\n" for basket in truth)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))
    baskets = read_baskets("-")
    assert list(map(set, named(baskets))) == truth
    assert np.bitwise_count(baskets.columns).sum() == sum(map(len, truth))


def test_limits(saved):
    with pytest.raises(LimitError, match="different items"):
        read_baskets(saved("\n".join(map(str, range(6000)))))
    with pytest.raises(LimitError, match="a line is past"):
        read_baskets(saved("1," * 3_000_000))


@pytest.mark.parametrize("slot_bits", [1, 16])
@pytest.mark.parametrize("delimiter", [",", " ", ";", "\t", ", "])
@pytest.mark.parametrize("rare", ["8letters", "nine_long", "größe", "x\vy", "x\xa0y", "NA", "7.0"])
def test_the_fast_reader_equals_the_plain_one(saved, monkeypatch, slot_bits, delimiter, rare):
    draw = random.Random(0)
    items = [*map(str, range(30)), "a", "ab", "abcdefg", "8letterz"]
    lines = [draw.sample(items, draw.randrange(6)) + [rare] * (k % 70 == 69) for k in range(300)]
    path = saved("".join(delimiter.join(line) + "\n" for line in lines))
    monkeypatch.setattr("exactpma.io.containers.source.CHUNK_CHARACTERS", 200)
    monkeypatch.setattr(basket_lines, "CACHE_SLOT_BITS", slot_bits)  # with two slots nearly all words collide
    codes, answers = basket_lines.ShortCells.codes, []

    def watched(*arguments):
        answers.append(codes(*arguments))
        return answers[-1]

    monkeypatch.setattr(basket_lines.ShortCells, "codes", watched)
    fast = read_baskets(path)
    monkeypatch.setattr(basket_lines.ShortCells, "codes", lambda *_: None)
    plain = read_baskets(path)
    assert any(answer is not None for answer in answers)
    assert (fast.names, list(fast)) == (plain.names, list(plain))


def test_only_distinct_pairs_suggest_one_item_a_line(saved, notes):
    read_baskets(saved("0 1\n0 2\n1 2\n" * 20))
    assert not notes()
    read_baskets(saved("1\n1,2,3\n2,3\n3\n1,2,4\n"))  # of mean size 2
    assert not notes()
    read_baskets(saved("1,7\n1,8\n2,7\n3,9\n3,7\n"))
    assert "basket of two items" in notes()


def test_excels_line_that_names_the_separator(saved):
    assert named(read_baskets(saved("sep=;\na,b;c\n\nc\n"))) == [["a,b", "c"], [], ["c"]]


def test_a_line_break_inside_an_item_does_not_start_a_basket(saved):
    with pytest.raises(InputError, match="line 2 opens a quote"):
        read_baskets(saved('a,b\na,"green\ntea"\nb\n'))
