"""Any valid table survives every format and layout, and no mangled file does harm."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from plausibly.errors import InputError
from plausibly.ingest.tables import RANKINGS, RATINGS
from tests.plausibly.ingest.formats import FORMATS

AWKWARD = [
    "007",
    "NA",
    "None",
    "1234567890123456789",
    "1.0",
    "=1+1",
    'O\'Brien, "Jr"',
    "a\nb",
    "TRUE",
]
TEXT = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0\ufffe\uffff"), min_size=1, max_size=8
).filter(lambda text: text == text.strip() and text[0] != "[")  # which would begin a list


def tables(least, most):
    rank = st.integers(least, most).map(lambda eighths: eighths / 8)
    return st.lists(st.tuples(TEXT, TEXT, TEXT, rank), min_size=1, unique=True)


@given(rows=tables(-(10**6), 10**6))
@example(rows=[("c", "r", "a", -2.5), ("c", "r", "b", 0.0), ("c", "r", "c", 0.125)])
def test_any_table_survives(read, rows):
    for suffix, write in FORMATS.items():
        found = read(write([RANKINGS.required, *rows]), suffix, missing=[""], as_is=True).frame
        assert found.select(RANKINGS.required).rows() == rows, suffix


@given(st.sampled_from(list(FORMATS)), st.data())
def test_every_layout_gives_the_same_rankings(ranked, suffix, data):
    labels = data.draw(st.lists(TEXT.map("#{}".format), min_size=2, max_size=4, unique=True))
    orders = data.draw(st.lists(st.permutations(labels).map(lambda o: o[:2]), min_size=1))
    tables = {
        "long": [["round", "label", "rank"]]
        + [[n, label, at] for n, order in enumerate(orders) for at, label in enumerate(order)],
        "choices": [["1st", "2nd"], *orders],
        "grid": [labels]
        + [[o.index(label) + 1 if label in o else None for label in labels] for o in orders],
        "pairs": [["model_a", "model_b", "winner"], *([*sorted(o), o[0]] for o in orders)],
    }
    expected = sorted(f"file -: {first} > {second}" for first, second in orders)
    for layout, table in tables.items():
        assert ranked(FORMATS[suffix](table), suffix, layout=layout) == expected


TABLES = {
    "long": [RANKINGS.required, ["007", "r", "Café", 1], ["007", "r", "x,y", 2]],
    "choices": [["reader_id", "1st", "2nd"], ["r", "a", "b"], ["s", "b", None]],
    "grid": [["a", "b", "c"], [1, 2, 3], [2, None, 1]],
    "pairs": [["model_a", "model_b", "winner"], ["x", "y", "x"], ["y", "x", "tie"]],
}
FILES = [
    *(
        (suffix, layout, write(t))
        for suffix, write in FORMATS.items()
        for layout, t in TABLES.items()
    ),
    ("toi", "long", b"# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n2: 1,2\n1: {1,2}\n"),
    ("json", "long", b"[[[[0], [1]], [[1, 0]]], [[[1]]]]"),
]
DAMAGE = st.tuples(
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=4) | st.text('",\n[]{}:-0e ', max_size=3).map(str.encode),
)


def mangled(content, damage):
    for where, removed, inserted in damage:
        at = int(where * len(content))
        content = content[:at] + inserted + content[at + removed :]
    return content


@settings(max_examples=400)
@given(st.sampled_from(FILES), st.lists(DAMAGE, min_size=1, max_size=3))
def test_a_mangled_file_is_read_or_refused(read, tmp_path, file, damage):
    suffix, layout, content = file
    (names := tmp_path / "names.txt").write_text("a\nb\n")
    try:
        rows = read(mangled(content, damage), suffix, layout=layout, label_names=names).frame
        outcome = rows["rank"].is_finite().all() and not rows["case_id"].has_nulls()
    except InputError as error:
        outcome = f"file.{suffix}" in str(error)
    assert outcome


@settings(max_examples=15)
@given(st.sampled_from(FILES), DAMAGE)
def test_a_mangled_file_never_half_loads(project, file, damage):
    suffix, layout, content = file
    project.load("rankings", "label\nkept\n", "--replace")
    files = (
        project.write(f"a.{suffix}", content),
        project.write(f"b.{suffix}", mangled(content, [damage])),
    )
    outcome = project.call("load", "rankings", *files, "--layout", layout, "--replace")
    labels = project.sql("select label from rankings")
    assert outcome.code in (0, 2)
    assert (labels == [("kept",)]) == (outcome.code == 2)
    assert outcome.code == 2 or f"Loaded {len(labels)} row" in outcome.out


CELLS = st.sampled_from(["", "1", "4", "x", "NA", "Agree", "4/5", "a;b", '["a"]', '{"a": 1}', "p"])
HEADERS = ["case_id", "rater", "question", "rating", "label", "model", "fluency", "rater1", ""]


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(HEADERS), max_size=4),
    st.lists(st.lists(CELLS, min_size=4, max_size=4), max_size=4),
    st.sampled_from(["long", "wide", "readers", "tags"]),
)
def test_any_table_gives_ratings_or_is_refused(read, headers, rows, layout):
    content = FORMATS["csv"]([headers, *(row[: len(headers)] for row in rows)])
    try:
        found = read(content, table=RATINGS, layout=layout).frame
        outcome = found["rating"].is_finite().all() and found.n_unique(RATINGS.unit) == len(found)
    except InputError as error:
        outcome = "file" in str(error)
    assert outcome
