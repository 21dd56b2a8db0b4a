import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from rdkit import Chem

from skmvca.tables import ReadOptions, read_groups, read_labels, read_table

SMILES = ["CCO", "c1ccccc1O", "CC(=O)N"]
CSV = "id,smiles,y\n007,CCO,1.50\nNA,c1ccccc1O,-2\nµ-é,CC(=O)N,\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read


@pytest.fixture
def labels(read):
    def labels(*cells, separator="\t"):
        table = read(f"smiles{separator}y\n" + "".join(f"CCO{separator}{c}\n" for c in cells))
        return read_labels(table, 1, table.cells.index).tolist()

    return labels


def structures(table):
    return table.text(table.structure_column).tolist()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def record(smiles, fields=""):
    return Chem.MolToMolBlock(Chem.MolFromSmiles(smiles, sanitize=False)) + fields + "$$$$\n"


SAVED_FORMS = {
    "plain": CSV,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CSV.encode()),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": CSV.replace(",", ";"),
    "stated separator": "sep=|\n" + CSV.replace(",", "|"),
    "bars": CSV.replace(",", "|"),
    "padded": CSV.replace(",", ", "),
    "spaces": CSV.replace(",", "  "),
    "title": "Solubility report,,\n,,\n" + CSV,
    "comments": "# Exported: today, by me, with SMILES\n# Source: lab\n" + CSV,
    "code fence": f"```csv\n{CSV}```\n",
    "group names": "Compound,,Values\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n,,\n  \n"),
    "trailing separator": CSV.replace("\n", ",\n"),
    "short row": CSV.removesuffix(",\n"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_same_cells(read, form):
    table = read(SAVED_FORMS[form])
    assert table.names == ["id", "smiles", "y"]
    assert table.structure_column == 1
    assert table.cells.to_numpy().tolist() == [row.split(",") for row in CSV.split()[1:]]


def test_code_pages(read):
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert read(CSV.encode("cp1252")).text(0).iloc[-1] == "µ-é"
    table = read("smiles,name\nCCO,этанол\n".encode("cp1251"), encoding="cp1251")
    assert table.text(1).tolist() == ["этанол"]


def test_utf8_is_never_taken_for_a_code_page(read):
    assert read("smiles\ty\nCCO\t1.5\nCCO\t−2\n").text(1).tolist() == ["1.5", "−2"]
    with pytest.raises(ValueError, match="not text in utf-8"):
        read(CSV.encode("cp1252"), encoding="utf-8")


def test_rows_know_their_lines(read):
    table = read('Title\n\nsmiles,note\nCCO,"two\nlines"\n\nCCN,x\n')
    assert table.cells.index.tolist() == [4, 7]
    assert table.notes == ["Left out line 1, above the table."]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("CCO\nCCCN\n", [["CCO"], ["CCCN"]]),
        ("CCO a\nCCCN b\n", [["CCO", "a"], ["CCCN", "b"]]),
        ("CCO a 1\nCCCN b 2\n", [["CCO", "a", "1"], ["CCCN", "b", "2"]]),
        ("CCO ethyl alcohol\nCCCN\n", [["CCO", "ethyl alcohol"], ["CCCN", ""]]),
        ("ethyl alcohol CCO\nb CCCN\n", [["ethyl alcohol", "CCO"], ["b", "CCCN"]]),
        ("OCCO 1,2-diol\nOCCCO 1,3-diol\n", [["OCCO", "1,2-diol"], ["OCCCO", "1,3-diol"]]),
        ("CCO,a b\nCCCN,c d\n", [["CCO", "a b"], ["CCCN", "c d"]]),
        ("CCO\ta\nCCCN b\n", [["CCO", "a"], ["CCCN", "b"]]),
        ('CCO\t"a\nCCCN\tb\n', [["CCO", '"a'], ["CCCN", "b"]]),
        ("C[C@H](N)O |&1:1| a\nCCN b\n", [["C[C@H](N)O |&1:1|", "a"], ["CCN", "b"]]),
        ("C1CC a\nCCCN b\n", [["C1CC", "a"], ["CCCN", "b"]]),
        ("CCO>>CC=O\nCCN>>CC=N\n", [["CCO>>CC=O"], ["CCN>>CC=N"]]),
        ("InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3\n", [["InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"]]),
    ],
)
def test_files_without_a_header_lose_no_row(read, text, rows):
    table = read(text, "table.smi")
    assert table.cells.to_numpy().tolist() == rows
    assert table.names[table.structure_column] == "smiles"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("NO,compound\n1,CCO\n2,CCCN\n", "compound"),
        ("code,compound\nCI,CCO\nCI,CCCN\n", "compound"),
        ("solvent_smiles,SMILES \nCCO,CCCN\n", "SMILES "),
        ("scaffold,Canonical_Smiles\nc1ccccc1,Cc1ccccc1\n", "Canonical_Smiles"),
        (",compound\n0,broken\n1,CCCN\n", "compound"),
        ("smiles,y\nbad,1\nworse,2\nCCO,3\n", "smiles"),
        ("smiles\nCCCO\nCC O\n", "smiles"),
        ("#smiles,y\nCCCO,1\n", "#smiles"),
        ("0,1\nCCCO,1\n", "0"),
        ("smiles_length,mol\n3,CCO\n", "mol"),
    ],
)
def test_structure_column_is_found(read, text, name):
    table = read(text)
    assert table.names[table.structure_column] == name
    assert len(table.cells) == text.count("\n") - 1


def test_equal_candidates_need_a_choice(read):
    text = "reactant,product\nCCCO,CCC=O\n"
    with pytest.raises(ValueError, match="'reactant' and 'product' could each"):
        read(text)
    assert structures(read(text, structure_column="Product")) == ["CCC=O"]
    assert structures(read(text, structure_column="1")) == ["CCCO"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n", "no rows|is empty"),
        ("smiles,y\n", "no rows below its header"),
        ("a,y\nx,2\n", "Found no SMILES"),
        ("smiles,y\n,2\n", "'smiles' of .* is empty"),
        ("name,smiles\na,CCO\n1,2-diol,OCCO\n", "line 3 has 3 cells"),
        ('smiles,name\nCCO,a\nCCN,"b\nCCC,c\n', "line 3 opens a quote"),
        (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        (workbook(data=[["CCO"]])[:500], "not a workbook"),
        (b"PAR1 cut short PAR1", "not a Parquet file"),
    ],
    ids=range(10),
)
def test_bad_files_name_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_excel_table_is_found_on_any_sheet_and_in_any_place(read):
    rows = [["Report"], [], [None, "Structure", "y"], *([None, s, 1] for s in SMILES)]
    content = workbook(notes=[["Checked", "N"]], data=rows, more=[["smiles"], ["CCCl"]])
    table = read(content, "book.xlsx")
    assert structures(table) == SMILES
    assert table.names == ["Structure", "y"]
    assert table.cells.index.tolist() == [4, 5, 6]
    assert table.text(1).tolist() == ["1"] * 3
    assert structures(read(content, "book.xlsx", sheet="More")) == ["CCCl"]
    with pytest.raises(ValueError, match="no sheet 'other'"):
        read(content, "book.xlsx", sheet="other")


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    rows = [["smiles", "series"], *([smiles, "a"] for smiles in SMILES)]
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(data=rows))), io.BytesIO()
    book.active.merge_cells("B2:B4")
    book.save(file)
    assert read(file.getvalue(), "book.xlsx").text(1).tolist() == ["a"] * 3


def test_parquet_keeps_a_named_index_and_the_digits_of_floats(read):
    frame = pd.DataFrame({"smiles": SMILES}, index=pd.Index(["a", "b", "c"], name="id"))
    frame["y"] = np.float32([0.1, 2, np.nan])
    table = read(frame.to_parquet(), "table.parquet")
    assert structures(table) == SMILES
    assert table.text(table.find("id")).tolist() == ["a", "b", "c"]
    assert table.text(table.find("y")).tolist() == ["0.1", "2", ""]


@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("$$$$\n", "$$$$\n\n"),
        lambda text: text.removesuffix("\n$$$$\n"),
        str.strip,
    ],
)
def test_sdf_keeps_broken_records_and_the_text_of_fields(read, resave):
    text = record("CCO", "> <id>\n007\n\n") + "junk\n$$$$\n" + record("CN", "> <y> (3)\n1.50\n\n")
    table = read(resave(text), "table.sdf")
    assert structures(table) == ["CCO", "", "CN"]
    assert table.text(table.find("id")).tolist() == ["007", "", ""]
    assert table.text(table.find("y")).tolist() == ["", "", "1.50"]


def test_sdf_with_a_lost_record_end_is_refused(read):
    with pytest.raises(ValueError, match="record 1 holds two molecules"):
        read(record("CCO").removesuffix("$$$$\n") + record("CN"), "table.sdf")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", "−2", "3E-1", " 4 "], [1.5, -2, 0.3, 4]),
        (["1,5", "1,234", "2"], [1.5, 1.234, 2]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234,5", "1 000,5"], [1234.5, 1000.5]),
        (["1", "", "NA", "n/a", "#DIV/0!"], [1, np.nan, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(labels, cells, numbers):
    np.testing.assert_array_equal(labels(*cells), numbers)


def test_unclear_numbers_are_not_guessed(labels):
    with pytest.raises(ValueError, match="'1,234' on line 3"):
        labels("7", "1,234")
    assert labels("7", "1,234", separator=";") == [7, 1.234]
    with pytest.raises(ValueError, match="'about 3' on line 4"):
        labels("1", "2", "about 3")
    with pytest.raises(ValueError, match="'0 nM' on line 2"):
        labels(*(f"{i} nM" for i in range(20)))
    with pytest.warns(UserWarning, match="'>10'.*line 3"):
        assert labels("1", ">10") == [1, 10]


def test_class_names(labels):
    assert labels("Active", "active ", "", "inactive") == ["active", "active", None, "inactive"]
    assert labels("+", "-", "+") == ["+", "-", "+"]


def test_rows_without_a_group_are_not_one_group(read):
    table = read("smiles,series\nCCO,b\nCCN,\nCCC,b \nCCF,\n")
    assert read_groups(table, 1, table.cells.index).tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    ("name", "n_rows", "column"),
    [
        ("files/cdk2.smi", 47, 1),
        ("files/cdk2.sdf", 47, 0),
        ("files/CHEMBL2321810.smi", 1017, 0),
        ("files/blank_lines.csv", 20, 0),
        ("labelled/BBBP.csv", 2050, 3),
        ("labelled/tox21.csv", 7831, 13),
    ],
)
def test_real_files(data_dir, name, n_rows, column):
    table = read_table(data_dir / name)
    assert (len(table.cells), table.structure_column) == (n_rows, column)


def test_sd_records_keep_their_places_across_processes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("skmvca.chemistry._batches._CHUNK_ROWS", 2)
    monkeypatch.setattr("skmvca.chemistry._batches._MIN_PARALLEL_ROWS", 2)
    smiles = ["CCO", "C[C@H](N)O", "CCN", "", "c1ccccc1"]
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(text)) for text in smiles]
    (tmp_path / "in.sdf").write_text("".join(f"{block}$$$$\n" for block in blocks))
    table = read_table(tmp_path / "in.sdf", ReadOptions(n_jobs=2, verbose=True))
    assert table.text(0).tolist() == smiles
    assert table.unreadable == {4: "the molecule has no atoms"}
    assert "Reading records" in capsys.readouterr().err
