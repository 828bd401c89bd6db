"""Edge lists: as people and spreadsheets save them, ambiguous, and broken."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from support import load

CLEAN = "source,target,weight\n0,1,1.5\n2,0,-250\n1,1,7\n"
BARE = CLEAN.partition("\n")[2]
MATRIX = [[0, 1.5, 0], [0, 7, 0], [-250, 0, 0]]
SNAP = "# Directed graph: from a to b\n# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n0\t1\n2\t0\n1\t1\n"


def edges(text, name="in.csv"):
    Path(name).write_bytes(text.encode())
    return name


def matrix_of(sprocket, text, *flags):
    sprocket("convert", edges(text), "out.npy", *flags)
    return load("out.npy").tolist()


def with_cells(change, text=CLEAN, separator=","):
    return "".join(separator.join(change(line.split(","))) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(BARE, id="no header"),
        pytest.param("\ufeff" + BARE.replace("\n", "\r\n"), id="from windows"),
        pytest.param(CLEAN.replace("\n", "\r"), id="from a mac"),
        *(pytest.param(CLEAN.replace(",", s), id=f"separated by {s!r}") for s in (";", "\t", "|", "  ", " , ", ",\t")),
        pytest.param("  0   1 1.5\n2\t0\t-250\t\n\t1 1 7", id="mixed blanks"),
        pytest.param(with_cells(lambda cells: (f'"{cell}"' for cell in cells)), id="quoted"),
        pytest.param(with_cells(reversed), id="reversed"),
        pytest.param(with_cells(lambda cells: [*cells, '"a, b; c"']), id="remarks"),
        pytest.param("Report,,\n,,\nsep=,\n" + CLEAN.replace("\n", ",\n") + ",,\n\n", id="titles and empty cells"),
        pytest.param("sep=;\n" + BARE.replace(",", ";"), id="excel's hint and no header"),
        pytest.param("Node 2,Node 1,Weight\n1,0,1.5\n0,2,-250\n1,1,7\n", id="numbers in the names"),
        pytest.param("% konect\n" + BARE.replace("\n", "\n# note\n", 1), id="comments"),
        pytest.param("# j i v\n1 0 1.5\n0 2 -250\n1 1 7\n", id="header in a comment"),
        pytest.param("To Node\tFrom Node\tValue\n1\t0\t1.5\n0\t2\t-250\n1\t1\t7\n", id="names with spaces"),
        pytest.param("# j i v\n# Nodes: 3 Edges: 3\n#\n1 0 1.5\n0 2 -250\n1 1 7\n", id="comments after that header"),
        *(
            pytest.param(f"{names},data\n1,0,1.5\n0,2,-250\n1,1,7\n", id=names)
            for names in (
                "target_user,source_user",
                "ToAccount,FromAccount",
                "Target Name,Source Name",
                "col_ind,row_ind",
            )
        ),
        pytest.param("from_account,to_account,value\n" + BARE, id="longer names in the usual order"),
        pytest.param('source,target,weight,note\n0,1,1.5,a;b|c\n2,0,-250,5" pipe\n1,1,7,\n', id="unquoted remarks"),
        pytest.param("name,src,dst,w\n# a note\na,0,1,1.5\n# 2 more\nb,2,0,-250\nc,1,1,7\n", id="labels first"),
        pytest.param("name,src,dst,w\nsum\tup,0,1,1.5\ntotal,2,0,-250\nc,1,1,7\n", id="a tab in a label"),
        pytest.param("user,item,rating\n" + BARE, id="other names"),
        pytest.param(",src,dst,w\n0,0,1,1.5\n1,2,0,-250\n2,1,1,7\n", id="pandas"),
        pytest.param("0.0 1.000000e+00 +1.5\n2.0 0e0 -2.5E2\n1. 1 7\n", id="numpy"),
    ],
)
def test_a_list_as_people_save_it_gives_the_clean_matrix(sprocket, saved):
    assert matrix_of(sprocket, saved) == MATRIX


def test_a_compressed_snap_file_is_a_pattern(sprocket):
    Path("in.txt.gz").write_bytes(gzip.compress(SNAP.encode()))
    sprocket("convert", "in.txt.gz", "out.mtx")
    assert Path("out.mtx").read_text() == "%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 2\n3 1\n"
    assert sprocket.info("in.txt.gz")["format"] == "edges"


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("1 2\n", "--base 1", [[0, 1], [0, 0]]),
        ("1 2\n", "--base 1 --shape 1x3", [[0, 1, 0]]),
        ("from,to\n", "--shape 1x2", [[0, 0]]),
        ("0 1\n0 1\n", "", [[0, 2], [0, 0]]),
        (CLEAN, "--symmetric", [[0, 1.5, -250], [1.5, 7, 0], [-250, 0, 0]]),
        ("0 1\n2 2\n", "--drop-diagonal", [[0, 1, 0], [0, 0, 0], [0, 0, 0]]),
        ("0 1 2\n1 0 3\n", "--symmetric --duplicates sum", [[0, 5], [5, 0]]),
        ("0 1 2\n1 0 3\n", "--symmetric --duplicates first", [[0, 2], [2, 0]]),
        ("a,b,km,time\n0,1,5,9\n", "--columns b,A,km", [[0, 0], [5, 0]]),
        ("0;1;1.500\n", "--columns 1,2,3", [[0, 1.5], [0, 0]]),
        ("0;1;1.500\n1;0;0.25\n", "", [[0, 1.5], [0.25, 0]]),
        ("0 1 5 9\n", "--columns 1,2", [[0, 1], [0, 0]]),
        ("from,to,kind\n0,1,road\n", "", [[0, 1], [0, 0]]),
        ("2 2\n0 1\n1 0\n", "--columns 1,2", [[0, 1, 0], [1, 0, 0], [0, 0, 1]]),
    ],
)
def test_flags_say_what_the_file_does_not(sprocket, text, flags, expected):
    assert matrix_of(sprocket, text, *flags.split()) == expected


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", "", "the file has no edges"),
        ("ann,bob\nbob,cy\n", "", "line 2: 'bob,cy' is not an edge, nor is any line before it"),
        ("ann,bob\n" * 200 + "0,1\n", "", "line 101: 'ann,bob' is not an edge"),
        ("ann,bob,1\n", "", "line 1: the source 'ann' is not an integer"),
        ("src,dst\nabout 0,1\n", "", "line 2: the source 'about 0' is not an integer"),
        ("0 1 1,5\n", "", "line 1: the weight '1,5' is not a number"),
        ("0,1,n/a\n1,0,2\n", "", "line 1: the weight 'n/a' is not a number"),
        (CLEAN + "#N/A,1,2\n", "", "line 5: the source '#N/A' is not an integer"),
        (CLEAN + "0,2,\n", "", "line 5: the weight is missing"),
        ("0\t1\t5\n0\t\t2\n", "", "line 2: the target is missing"),
        ("0,1\n1,0,2\n", "", "line 2: there are 3 cells, and line 1 has 2"),
        (CLEAN + "0,2,1,5\n", "", "line 5: there are 4 cells, and line 1 has 3"),
        ("0;1;1,5\n", "", "'1,5' is not a number; write numbers with a decimal point"),
        ('0,"1,200"\n', "", "no separator between thousands"),
        ("0;2.000\n", "", "may mean 2 or 2000"),
        ("0;1;1.500\n", "", "line 1: the point in the weight '1.500' may separate thousands"),
        ("0\t1\t30\n1\t0\t-12.250\n", "", "line 2: the point in the weight '-12.250' may separate thousands"),
        ("0,1.23457E+11\n", "", "may have lost digits"),
        ("0,1,\u22122\n", "", "not plain ASCII"),
        (CLEAN.replace("\n", "\n-,-,m\n", 1), "", "line 2: '-,-,m' is not an edge"),
        ("0 1 5 9\n", "", "there are 4 columns and no header"),
        ("a,b,c\n0,1,2\n", "", "--columns 1,2,3"),
        ("from,to,time\n0,1,\n1,0,1700\n", "", "line 3: the column 'time' holds numbers; give --columns 1,2,3"),
        ("0\n1\n", "", "there is one column"),
        ("label,source,target\na,0,1\n#2 road,1,2\n", "", "line 3: '#2 road,1,2' starts like a comment"),
        ('color,source,target\n"#ff0000",0,1\n#\nblue,1,2\n', "", "line 2: '\"#ff0000\",0,1' starts like a comment"),
        ("% share,0,1\nb,1,2\n", "--columns 2,3", "line 1: '% share,0,1' starts like a comment"),
        ("name,from,to\nroad,0,1\nrail,2,2\nTotal,2,3\n", "", "line 4 may hold the columns' totals"),
        ("target_user,account\n0,1\n", "", "do not tell which node is the source"),
        ("# source target time\n# Nodes: 3\n1 2 1082040961\n", "", "the column 'time' holds numbers"),
        ("# target source\n0 1 5\n", "", "line 2: there are 3 cells, and line 1 has 2"),
        ('source,target,note\n0,1,"a\n5,6,b"\n', "", "line 2: a quote is not closed"),
        ("Table 1\n" + CLEAN, "", "if line 1 is a title, start it with #"),
        ("Edges 2024,,\n" + CLEAN, "", "if line 1 is a title, start it with #"),
        ("3 2\n0 1\n1 2\n", "", "line 1 may be the numbers of nodes and edges"),
        ("%%MatrixMarket matrix coordinate real general\n1 1 0\n", "", "must end in .mtx"),
        (CLEAN, "--columns from,to", "--columns asks for 'from'"),
        ("0 -1\n", "", "the target -1 is less than the first node, which is 0"),
        ("0 1\n", "--base 1", "the source 0 is less than the first node, which is 1"),
        ("1 2\n", "--shape 2x2", "the target 2 is outside 0..1; if nodes count from 1, give --base 1"),
        (f"0 {2**63 - 1}\n", "", f"is outside 0..{2**63 - 2}"),
        (f"0 {10**15}\n", "", "with --to coo"),
        ("0 1\n1 0\n", "--symmetric", "give --duplicates max"),
        pytest.param("0 1 " * 2**19, "", "a line is longer than 1.0 MiB", id="no lines"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_list_that_is_ambiguous_or_broken_is_refused_with_the_cause(sprocket, text, flags, cause):
    assert cause in sprocket.refuses("convert", edges(text), "out.npz", *flags.split())


def test_lines_are_counted_across_the_runs_of_a_long_file(sprocket):
    nodes = np.random.default_rng(3).integers(0, 1000, (300_000, 2))
    text = "".join(f"{i},{j}\r\n" for i, j in nodes.tolist())
    info = sprocket.info(edges(text))
    assert (info["nnz"], info["row_length"]["max"]) == (300_000, np.bincount(nodes[:, 0]).max())
    assert "line 300001: the target is missing" in sprocket.refuses("info", edges(text + "5"))
