import csv
import os
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from skmvca.tables import check_output, read_table, write_atomically, write_table

CSV = 'smiles,id,y,n\nCCO,007,1.50,1\nbroken,NA,2,\nCCCN,"=1+1, ""é""",#N/A,2.5\n'


@pytest.fixture
def table(tmp_path):
    (tmp_path / "in.csv").write_text(CSV, encoding="utf-8")
    table = read_table(tmp_path / "in.csv")
    table.add("fold", pd.Series([0, 1], index=[2, 4]))
    return table


@pytest.mark.parametrize("suffix", ["csv", "TSV", "smi", "xlsx.gz", "parquet", "csv.gz", "sdf.gz"])
def test_every_format_keeps_every_cell(table, tmp_path, suffix):
    write_table(table, tmp_path / f"out.{suffix}")
    back = read_table(tmp_path / f"out.{suffix}")
    assert {name: back.text(back.find(name)).tolist() for name in table.names} == {
        "smiles": ["CCO", "broken", "CCCN"],
        "id": ["007", "NA", '=1+1, "é"'],
        "y": ["1.50", "2", "#N/A"],
        "n": ["1", "", "2.5"],
        "fold": ["0", "", "1"],
    }


@given(st.lists(st.text(',;"\t\r\n a1.é'), min_size=1, max_size=4))
def test_any_text_survives_csv(tmp_path_factory, notes):
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    rows = [["smiles", "note"], *(["CCCO", note] for note in notes)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    write_table(read_table(path), path)
    with path.open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == rows


def test_semicolons_stay(tmp_path):
    (tmp_path / "in.csv").write_text("smiles;y\nCCO;1,5\n")
    write_table(read_table(tmp_path / "in.csv"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "smiles;y\nCCO;1,5\n"


def test_an_existing_column_is_never_overwritten(table):
    assert table.add("ID", pd.Series([5], index=[2])) == "ID_2"
    assert table.text(1).iloc[0] == "007"


def test_excel_gets_numbers_as_numbers_and_no_formulas(table, tmp_path):
    write_table(table, tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[4]
    assert [cell.data_type for cell in row] == ["s", "s", "s", "n", "n"]


def test_excel_keeps_control_characters_and_text_that_looks_like_their_escape(table, tmp_path):
    table.add("note", pd.Series(["\x1b[0m", "a_x0020_b"], index=[2, 4]))
    write_table(table, tmp_path / "out.xlsx")
    assert read_table(tmp_path / "out.xlsx").text(-1).tolist() == ["\x1b[0m", "", "a_x0020_b"]


def test_a_workbook_keeps_its_other_sheets_titles_and_formats(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Report"], ["smiles", "id"], ["CCO", 7], [], ["CCCN", "=text"]]:
        book.active.append(row)
    book.active["B3"].number_format = "000"
    book.active["B5"].data_type = "s"
    book.create_sheet("notes").append(["kept"])
    book.save(tmp_path / "in.xlsx")
    table = read_table(tmp_path / "in.xlsx")
    table.add("fold", pd.Series([0, 1], index=table.cells.index))
    write_table(table, tmp_path / "out.xlsx")

    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [cell.value for cell in book.active["C"]] == [None, "fold", 0, None, 1]
    assert (book.active["A1"].value, book["notes"]["A1"].value) == ("Report", "kept")
    assert (book.active["B3"].number_format, book.active["B5"].data_type) == ("000", "s")
    with pytest.raises(ValueError, match="another name"):
        check_output(table, tmp_path / "in.xlsx", tmp_path / "in.xlsx")


def test_sdf_records_stay_as_they_were(tmp_path):
    record = Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles("CO"))) + "> <y> (1)\n1.50\n\n"
    (tmp_path / "in.sdf").write_text(record + "$$$$\n")
    table = read_table(tmp_path / "in.sdf")
    table.add("fold", pd.Series([3], index=[1]))
    write_table(table, tmp_path / "out.sdf")
    assert (tmp_path / "out.sdf").read_text() == record + ">  <fold>\n3\n\n$$$$\n"


@pytest.mark.parametrize(
    ("row", "output", "message"),
    [
        ("CCO,a", "out.pdf", "must end in .csv"),
        ("CCO,a", "nowhere/out.csv", "no folder"),
        ("CCO>>CC=O,a", "out.sdf", "cannot hold reactions"),
        ('CCO,"a\n\nb"', "out.sdf", "'note' does on line 2"),
        ("CCO," + "a" * 40_000, "out.xlsx", "'note' has more on line 2"),
    ],
    ids=range(5),
)
def test_outputs_that_would_fail_are_refused_early(tmp_path, row, output, message):
    source = tmp_path / "in.csv"
    source.write_text(f"smiles,note\n{row}\n")
    with pytest.raises(ValueError, match=message):
        check_output(read_table(source), tmp_path / output, source)


def test_missing_parquet_extra_says_what_to_install(table, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ModuleNotFoundError, match="pip install pyarrow"):
        check_output(table, tmp_path / "out.parquet", "-")


def test_an_interrupted_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")

    def write_half():
        with write_atomically(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_writing_keeps_links_and_permissions(tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(mode=0o600)
    link.symlink_to(private)
    with write_atomically(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)
