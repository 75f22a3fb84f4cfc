"""What is particular to workbooks, JSON, PrefLib and selectors."""

import datetime
import gzip
import json

import pandas as pd
import pytest

from plausibly.errors import InputError
from plausibly.ingest.tables import LABELS
from tests.plausibly.ingest.formats import as_objects, as_workbook

TABLE = [["case_id", "reader_id", "label", "rank"], [7, "r", "a", 1], [7, "r", "N.A.", 2.5]]
RANKED = ["7 r: a > N.A."]


class TestWorkbooks:
    def test_a_title_a_margin_and_blank_rows(self, ranked):
        table = [
            [],
            [None, "Wave 2"],
            [],
            *([None, *row] for row in TABLE[:2]),
            [],
            [None, *TABLE[2]],
        ]
        assert ranked(as_workbook(only=table), "xlsx") == RANKED

    def test_a_fault_is_named_by_its_row(self, read):
        with pytest.raises(InputError, match=r'file.xlsx, row 6: rank is "x"'):
            read(as_workbook(only=[[], ["Title"], *TABLE, [7, "r", "b", "x"]]), "xlsx")

    def test_a_merged_cell_counts_in_each_of_its_rows(self, ranked):
        table = [TABLE[0], [None, None, None, 1], [None, None, "N.A.", 2], [8, None, "b", 1]]

        def merge(sheet):
            sheet.merge_range("A2:A3", 7)
            sheet.merge_range("B2:B3", "r")
            sheet.write("C2", "a")

        assert ranked(as_workbook(merge, only=table), "xlsx") == [*RANKED, "8 -: b"]

    def test_a_rank_merged_across_labels_is_a_tie(self, ranked):
        def merge(sheet):
            sheet.merge_range("A1:C1", "Title")
            sheet.merge_range("A3:B3", 1)

        book = as_workbook(merge, only=[[], ["a", "b", "c"], [None, None, 3]])
        assert ranked(book, "xlsx", layout="grid") == ["file -: a = b > c"]

    def test_a_long_number_is_no_id(self, read):
        with pytest.raises(InputError, match=r"row 2: case_id .* lost digits"):
            read(as_workbook(only=[TABLE[0], [1234567890123456789, "r", "a", 1]]), "xlsx")

    def test_the_only_sheet_that_can_be_meant_is_read(self, read):
        rows = read(
            as_workbook(notes=[["Filled in", datetime.date(2020, 1, 2)]], data=TABLE, empty=[]),
            "xlsx",
        )
        assert len(rows.frame) == 2
        assert 'sheet "data"' in rows.notes[0]

    @pytest.mark.parametrize("sheet", ["JUNE", "2"])
    def test_among_several_one_must_be_named(self, ranked, sheet):
        book = as_workbook(May=TABLE[:2], June=TABLE)
        for wrong in None, "July":
            with pytest.raises(InputError, match="--sheet") as error:
                ranked(book, "xlsx", sheet=wrong)
            assert '"May", "June"' in str(error.value)
        assert ranked(book, "xlsx", sheet=sheet) == RANKED


class TestJson:
    @pytest.mark.parametrize("orient", ["records", "columns", "split", "table", "lines"])
    def test_as_pandas_writes_it(self, ranked, orient):
        frame = pd.DataFrame(as_objects(TABLE)).astype({"case_id": float})
        options = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
        assert ranked(frame.to_json(**options), "json") == RANKED

    def test_keys_may_come_late_and_others_be_nested(self, ranked):
        rows = [{"label": "a", "chat": [{"x": 1}]}, {"label": "b", "case_id": None, "weight": 2}]
        assert ranked("\r\n\r\n".join(map(json.dumps, rows)), "jsonl", column={"case_id": ""}) == [
            "file - x2: b",
            "file -: a",
        ]

    @pytest.mark.parametrize("indent", [None, 2])
    def test_a_list_or_indented_objects_in_a_file_called_jsonl(self, ranked, indent):
        rows = as_objects(TABLE)
        assert ranked(json.dumps(rows, indent=indent), "jsonl") == RANKED
        assert ranked("\n".join(json.dumps(row, indent=indent) for row in rows), "jsonl") == RANKED

    def test_long_numbers_keep_their_digits(self, ranked):
        text = '{"case_id": 12345678901234567890123, "label": 1.10}'
        assert ranked(text, "json") == ["12345678901234567890123 -: 1.10"]

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ('{"label": "a"}\n\n{"label": }', "line 3: this is not JSON"),
            ('{"label": "a"}\n{"label": "a", "label": "b"}', 'line 2: an object has "label" twice'),
            ('{"label": "a"}\n{"label": [["a"]]}', 'line 2: "label" is a list'),
            ('{"label": "a"}\n3', "line 2 is not an object"),
            ('{"label": "a", "x": ' + "[" * 201 + "]" * 201 + "}", "nested more than 200"),
            ("[" * 100_000, "nested more than 200"),
            ('{"label": "\\ud800"}', "line 1: this is not JSON"),
        ],
        ids=range(7),
    )
    def test_faults(self, read, text, message):
        with pytest.raises(InputError, match=message):
            read(text, "jsonl")

    # More than the block that the columns' types are judged from.
    REGULAR = "".join(f'{{"case_id": {n}, "label": "{"a" * 200}"}}\n' for n in range(6000))

    @pytest.mark.parametrize(
        ("late", "expected"),
        [
            ('{"label": " b ", "case_id": -7}\r\n\r\n', ("-7", "b", None)),
            ('{"case_id": "007", "label": "2024-01-01"}', ("007", "2024-01-01", None)),
            ('{"case_id": 1.10, "label": true}', ("1.10", "true", None)),
            ('{"case_id": 18446744073709551616, "label": 3}', ("18446744073709551616", "3", None)),
            ('\n {"case_id": 7, "label": "b", "weight": 2}', ("7", "b", 2)),
        ],
        ids=range(5),
    )
    def test_a_late_line_may_differ_from_the_first(self, read, late, expected):
        rows = read(self.REGULAR + late, "jsonl").frame.select("case_id", "label", "weight")
        assert (len(rows), rows.row(5999), rows.row(-1)) == (
            6001,
            ("5999", "a" * 200, None),
            expected,
        )

    @pytest.mark.parametrize(
        ("late", "message"),
        [
            ('{"label": "b"}', "line 6001: case_id is blank"),
            ('\n\n{"label": "b"}', "line 6003: case_id is blank"),
            ('\n{"case_id": 1, "label": "a"}{"label": "b"}', "line 6002: case_id is blank"),
            ('{"case_id": 1, "label": "a", "label": "b"}', 'line 6001: an object has "label"'),
            ("null", "line 6001 is not an object"),
            ('{"case_id": 1, "label": "a"}\0', "is not UTF-8 text"),
        ],
        ids=range(6),
    )
    def test_a_late_fault_is_found_on_its_line(self, read, late, message):
        with pytest.raises(InputError, match=message):
            read(self.REGULAR + late, "jsonl")

    def test_in_a_file_called_csv(self, read):
        with pytest.raises(InputError, match="--format"):
            read('{"case_id": 1, "label": "a"}\n')


class TestPrefLib:
    NAMES = "# NUMBER VOTERS: 5\n" + "".join(
        f"# ALTERNATIVE NAME {n}: {name}\n" for n, name in enumerate(["a: b, c", "NA", "z", "y"], 1)
    )

    def test_counts_ties_and_omissions(self, ranked, caplog):
        text = self.NAMES + "3: 2, {1, 3}\r\n\n1: 3\n1: 3\n0: 1\n"
        expected = ["file - x1: z", "file - x1: z", "file - x3: NA > a: b, c = z"]
        assert ranked(gzip.compress(text.encode()), "TOI.gz") == expected
        assert not caplog.messages

    def test_the_catalogue_has_every_alternative(self, read):
        labels = read(self.NAMES + "5: 1\n", "soi", LABELS).frame["label"]
        assert labels.to_list() == ["a: b, c", "NA", "z", "y"]

    def test_a_file_that_was_cut_short_is_noticed(self, project):
        outcome = project.ok("load", "rankings", project.write("x.soi", self.NAMES + "4: 1\n"))
        assert "states 5 voters, but has 4" in outcome.err
        assert project.sql("from labels") == []

    @pytest.mark.parametrize(
        ("line", "message"),
        [
            ("1: 1,{2,3", "line 6: .* is not an order"),
            ("1: 1 2", "line 6: .* is not an order"),
            ("1: 5", "line 6: alternative 5 has no name"),
            ("# ALTERNATIVE NAME 5: z", 'line 6: .* called "z"'),
            ("9999999999: 1", "line 6: weight"),
        ],
    )
    def test_faults(self, read, line, message):
        with pytest.raises(InputError, match=message):
            read(self.NAMES + line, "toi")


class TestSelectors:
    @pytest.fixture
    def names(self, tmp_path):
        (tmp_path / "names.txt").write_text("\ufeffa\r\nb, c\r\nd\r\n\r\n", "utf-8")
        return tmp_path / "names.txt"

    def test_cases_are_numbered_and_readers_kept_apart(self, ranked, names):
        cases = [[[[2], [0, 1]], [], [[0]], [[0]]], [], [[[], [1]]]]
        found = ranked(json.dumps(cases), "json", label_names=names)
        assert found == ["0 -: a", "0 -: a", "0 -: d > a = b, c", "2 -: b, c"]

    @pytest.mark.parametrize(
        ("cases", "message"),
        [
            ([[[[0]]], [[[3]]]], 'case 1: "3" is not the number of a label'),
            ([[[[-1]]]], "names 0 to 2"),
            ([[[0, 1]]], "case 0 is not nested deeply enough"),
        ],
    )
    def test_faults(self, read, names, cases, message):
        with pytest.raises(InputError, match=message):
            read(json.dumps(cases), "json", label_names=names)

    @pytest.mark.parametrize(
        ("text", "message"),
        [("label\na\n", "no header"), ("a\n\nb\n", "line 2 is blank"), ("a\na\n", '"a" twice')],
    )
    def test_names_that_would_shift_or_merge_labels(self, read, names, text, message):
        names.write_text(text)
        with pytest.raises(InputError, match=message):
            read("[[[[0]]]]", "json", label_names=names)

    def test_names_are_needed(self, read):
        with pytest.raises(InputError, match="--label-names"):
            read("[[[[0]]]]", "json")

    def test_the_names_also_serve_as_the_catalogue(self, read, names):
        assert read(names.read_bytes(), "txt", LABELS).frame["label"].to_list() == [
            "a",
            "b, c",
            "d",
        ]
        assert read("Label\na\n", "txt", LABELS).frame["label"].to_list() == ["a"]
