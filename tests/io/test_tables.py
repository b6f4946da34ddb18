import re
from fractions import Fraction

import pandas as pd
import pytest

from exactpma import InputError
from exactpma.io import read_table

VALUES = [[Fraction(3, 2), 1200], [None, -3], [Fraction(1, 4), 7]]


@pytest.mark.parametrize(
    "text",
    [
        "x,y z\n1.5,1200\n,-3\n0.25,7",
        "x;y z\n1,5;1.200\nNA;-3\n\n0,25;7\n;\n",
        '"","x","y z"\n"1",1.5,1200\n"2",NA,-3\n"3",0.25,7',
        '"x" "y z"\n"ann" 1.5 1200\n"bob" NA -3\n"cy" 0.25 7',
        "Unnamed: 0,x,y z\n0,1.5,1200\n1,NaN,-3\n2,0.25,7",
        "Survey of 2024\n\nx\ty z\n1.5\t1,200\n\t-3\n1/4\t7",
        "Survey, spring, 2024\nx,y z\n1.5,1200\n#N/A,-3\n0.25,7",
        "x,,y z,\n1.5,,1200,\n?,,-3,\n0.25,,7,",
        "# x,y z\n1.5,1200\nnan,-3\n0.25,7",
        '[{"x": 1.5, "y z": 1200}, {"y z": -3}, {"x": "1/4", "y z": 7}]',
        '{"x": [1.5, null, 0.25], "y z": [1200, -3, 7]}',
        '{"columns": ["x", "y z"], "index": [0, 1, 2], "data": [[1.5, 1200], [null, -3], [0.25, 7]]}',
    ],
)
def test_forms(saved, text):
    table = read_table(saved(text))
    assert (table.names, table.numbers()) == (("x", "y z"), VALUES)


@pytest.mark.parametrize(
    ("text", "names", "count", "note"),
    [
        ("4,5\n6,7", "1 2", 2, ""),
        ("1,2,3\n4,5,7", None, 0, "--header or --no-header"),
        ("a,b\nyes,no\nno,no", "a b", 2, ""),
        ("yes,no\nno,no\nyes,yes", "1 2", 3, "read as data"),
        ("NA,4\n1,2\n3,5", "1 2", 3, ""),
        ("ann,4\nbob,2\ncy,5", "1 2", 3, ""),
        ("0,1,2\n0.5,1.5,2.5\n1.5,2.5,3.5", "0 1 2", 2, "read as names"),
        ("0,1,2\n0,1,1\n1,0,0", "0 1 2", 2, "read as names"),
        (",0,1\n0,0,1\n1,1,0", "0 1", 2, ""),
        ("x\n1\n2", "x", 2, ""),
        ("1st,2nd\n1,2\n3,4", "1st 2nd", 2, ""),
        ("id,x\n1,5\n2,5\n3,6", "id x", 3, "--row-names"),
        ("#,x\n1,5\n2,5\n3,6", "# x", 3, "--row-names"),
        ("a,b\nyes,no\nYes,no", "a b", 2, "'yes' and 'Yes' count as different"),
        ("a,b\n#f00,1\n#0f0,2\nred,3", None, 0, "--comments or --no-comments"),
        ("a,b\n1,2\n3\n4,5", None, 0, "line 3 has 1 cell"),
        ("a,b,c\n1,2\n3,4", None, 0, "line 2 has 2 cells where 3"),
        ("a,b\n1,5,2\n1,7,3", None, 0, "first column has no name"),
        ("0,1\n1,1\n0,0", None, 0, "--header or --no-header"),
        ("a,b\na,x\nc,y", None, 0, "--header or --no-header"),
        ("a,b\n1,2\na,b\n3,4", None, 0, "line 3 repeats the header"),
        (",a\nann,2\nbob,3\nTotal,5", None, 0, "sums up the rows"),
        ("Survey,spring\nx,y\n1,2\n3,4", None, 0, "--skip 1"),
        ("Survey,spring\nx,y\n" + "yes,no\nno,no\n" * 5, None, 0, "--skip 1"),
        ("a,,c\n1,2,3", None, 0, "column 2 has no name"),
        ("a,b", None, 0, "no rows"),
    ],
)
def test_what_the_first_row_is(saved, notes, text, names, count, note):
    if names is None:
        with pytest.raises(InputError, match=re.escape(note)):
            read_table(saved(text))
    else:
        table = read_table(saved(text))
        assert (table.names, len(table.rows)) == (tuple(names.split()), count)
        assert note in notes() if note else not notes()


def test_cells_keep_their_text_and_line(saved):
    table = read_table(saved('a,b\n\n"x, ""y""\nz",<3\nNone,NA\n'))
    assert table.rows == [('x, "y"\nz', "<3"), ("None", None)]
    assert list(table.lines) == [3, 5]


def test_a_cell_that_is_no_number_is_refused_by_its_place(saved):
    table = read_table(saved("who,x\nann,1\nbob,2 kg"))
    with pytest.raises(InputError, match=r"input.txt: line 3, column 'x': '2 kg'"):
        table.numbers([1])
    with pytest.raises(InputError, match=r"line 2, column 'who'.*--row-names"):
        table.numbers()


def test_max_denominator(saved, notes):
    assert read_table(saved("x\n0.3333\nNA"), max_denominator=9).numbers() == [[Fraction(1, 3)], [None]]
    assert "line 2, column 'x'" in notes()


def test_public_tables_agree_with_pandas(public_data):
    for name in ("marks.csv", "coronary.csv", "housevotes84.csv"):
        frame = pd.read_csv(public_data / name, dtype=str)
        table = read_table(public_data / name)
        assert table.names == tuple(frame.columns)
        assert table.rows == [tuple(None if pd.isna(x) else x for x in row) for row in frame.to_numpy()]
