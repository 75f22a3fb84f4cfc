"""A program written against a release keeps working, and its warehouse opens whole.

Each folder here was written by freeze.py under that release, and never changes.
"""

import csv
import gzip
import inspect
import io
import pkgutil
import re
from pathlib import Path

import polars as pl
import pytest

import plausibly
from tests.plausibly.release import freeze

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/warehouse.duckdb.gz"))
CALLS = [
    *(f"{view}_at(1)" for view in ("plausibilities", "case_labels", "document_labels")),
    "prediction_sets('large', 0.5, target := 'listed', holdout := 0.2)",
    "prediction_set_scores('small', 0.5)",
]
# What the manual of 0.1.0 shows: each command's flags,
_OF_A_RUN = """
    analysis chains class-prior classes db device documents draws embed export export-format
    export-schema full gold keep-draws labels learn lock-timeout log-records matches max-loss
    no-full omitted only predictions prior-shape rankings relearn reliability scheduler seed
    skip-sources strict sweeps textbook unlisted validate warmup word-counts word-prior workers
"""
FLAGS = {
    "demo": "db direct lock-timeout",
    "load": """
        case column db encoding format higher-is-better label-names layout lock-timeout missing
        model no-header omitted ordered query replace sheet skip-rows split table use where
    """,
    "run": f"{_OF_A_RUN} direct",
    "sql": "db format lock-timeout",
    "status": "analysis db format lock-timeout",
    "export": "analysis db format lock-timeout schema",
    "report": "analysis db lock-timeout output since texts",
    "serve": f"{_OF_A_RUN} cron port timezone",
    "prune": "analysis db keep lock-timeout",
}
# each function's arguments in their order, and then its keywords,
_OF_A_FRAME = "layout column use split ordered where no_header missing higher_is_better format"
FUNCTIONS = {
    "plausibly:aggregate": ("rankings labels", f"gold case {_OF_A_FRAME}"),
    "plausibly:Aggregate.draws": ("self n", ""),
    "plausibly:leaderboard": ("matches", _OF_A_FRAME),
    "plausibly:Leaderboard.next_matches": ("self n", ""),
    "plausibly:refresh.fn": ("db", re.sub(r"\b(db|no-full)\b", "", _OF_A_RUN).replace("-", "_")),
    "sampler_core:Ranking": ("groups weight omitted", ""),
    "sampler_core:fit_rankings": ("cases n_labels", "reliability"),
    "sampler_core:learn_rankings": ("cases n_labels", "gold"),
    "sampler_core:inverse_rank": ("rankings", ""),
    "sampler_core:simulate_rankings": ("n_cases n_labels", ""),
    "sampler_core:Corpus.of": ("documents words counts n_documents", ""),
    "sampler_core:Corpus.of_matrix": ("counts", ""),
    "sampler_core:fit_documents": ("corpus n_classes", "known priors"),
    "sampler_core:diagnose": ("draws", ""),
    "sampler_core:mcse": ("draws", ""),
    # These have the signatures of the original programs.
    "sampler_core.compat:GibbsSampler": ("hyp_pi hyp_thetas corpus", ""),
    "sampler_core.compat:GibbsSampler.run": ("self iterations burn_in lag", ""),
    "sampler_core.compat:GibbsSampler.estimate_labels": ("self iterations burn_in lag", ""),
    "sampler_core.compat:GibbsSamplerPlackettLuce": ("jit_strategy", ""),
    "sampler_core.compat:GibbsSamplerPlackettLuce.sample": (
        "self key selectors shape_lam rate_lam num_iterations",
        "",
    ),
    "sampler_core.compat:GibbsSamplerPlackettLuce.sample_from_ranked_classes": (
        "self key selectors shape_lam_i rate_lam_i num_classes num_iterations "
        "represent_unranked_classes normalize_unranked_equally",
        "",
    ),
    "sampler_core.compat:generate_corpus": (
        "categories vocabulary documents hyp_pi hyp_thetas",
        "",
    ),
    "sampler_core.compat:multinomial_sample": ("distribution", ""),
}
# and each class's attributes.
CLASSES = {
    "plausibly:Aggregate": """
        plausibilities case_labels rejects cases labels reader_quality reader_confusions
        label_confusions study_agreement fit_checks
    """,
    "plausibly:Leaderboard": """
        leaderboard win_probabilities match_effects match_predictions reader_quality rejects
    """,
    "plausibly:Run": """
        run_id status started_at seconds device settings version cases_fitted cases_reused
        cases_removed rankings_rejected documents_labelled estimated_accuracy error matches_fitted
    """,
    "sampler_core:Posterior": "labels plausibility p_top1 converged",
    "sampler_core:LearnedLabels": "plausibility p_top1",
    "sampler_core:DocumentLabels": "probabilities",
    "sampler_core:Study": "cases plausibility",
    "sampler_core:Diagnostics": "rhat ess",
    **dict.fromkeys(["plausibly:BusyError", "plausibly:InputError", "sampler_core:Check"], ""),
    **dict.fromkeys(["sampler_core:CaseTooLargeError", "sampler_core:CorpusTooLargeError"], ""),
}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def upgraded(project, request):
    project.db.write_bytes(gzip.decompress((request.param / "warehouse.duckdb.gz").read_bytes()))
    return project


@pytest.fixture
def objects(upgraded):
    """The columns of the release's tables and views, and the parameters of its macros."""
    return freeze.objects(upgraded.db)


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_still_offered(project, command):
    page = project.ok(command, "--help").out
    first_column = " ".join(re.findall(r"^│ (?:\*\s+| {3})?((?:--[a-z-]+ )+)", page, re.M))
    assert {f"--{flag}" for flag in FLAGS[command].split()} <= {*first_column.split()}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_python_call_still_means_the_same(name):
    in_order, keywords = (names.split() for names in FUNCTIONS[name])
    signature = inspect.signature(pkgutil.resolve_name(name))
    bound = signature.bind(*in_order, **dict.fromkeys(keywords))
    assert list(bound.arguments)[: len(in_order)] == in_order


@pytest.mark.parametrize("name", CLASSES)
def test_every_class_has_its_attributes(name):
    found = pkgutil.resolve_name(name)
    assert {*CLASSES[name].split()} <= {*dir(found), *inspect.get_annotations(found)}


def test_a_new_warehouse_has_every_table_view_and_macro(project, objects):
    project.db.unlink()
    for kind, lines in freeze.study().items():
        project.load(kind, "\n".join(lines))
    project.run()
    now = freeze.objects(project.db)
    for name, columns in objects.items():
        assert now[name][: len(columns)] == columns, name


@pytest.mark.parametrize("analysis", freeze.ANALYSES)
def test_an_upgraded_warehouse_shows_the_same_until_it_is_refitted(upgraded, objects, analysis):
    views = {
        name: ", ".join(f'"{column.split()[0]}"' for column in columns[1:])
        for name, columns in objects.items()
        if columns[0] == "run_id INTEGER" and name != "runs"
    }
    # Its figures were wrong for readers who saw only some labels, as some of this study's did.
    views["reader_agreement"] = "reader_id"
    # A reason now goes on to say that it is a tie.
    as_then = "split_part(reason, ' It is an exact tie', 1)"
    views["review_queue"] = views["review_queue"].replace('"reason"', as_then)
    queries = [f"select {columns} from {analysis}.{view}" for view, columns in views.items()]
    queries += [f"from {call}" for call in CALLS if analysis == "main"]

    def shown():
        return [upgraded.sql(f"{query} order by all") for query in queries]

    before, runs = shown(), upgraded.sql(f"from {analysis}.runs order by 1")
    assert all(before)
    assert "12 of 12 converged" in upgraded.ok("status", "--analysis", analysis).out

    upgraded.upgrade(analysis)
    *earlier, _ = upgraded.sql(f"from {analysis}.runs order by 1")
    assert [row[: len(runs[0])] for row in earlier] == runs
    for now, then in zip(shown(), before, strict=True):
        offered = [row[: len(then[0])] for row in now]  # a macro may have gained columns
        assert offered == [pytest.approx(row, abs=1e-12) for row in then]


def test_a_refit_agrees_within_its_error(upgraded):
    upgraded.run("--full", *freeze.ANALYSES["main"])
    compared = upgraded.sql("""
        select
            abs(now.plausibility - old.plausibility) / sqrt(now.mcse ** 2 + old.mcse ** 2),
            abs(now.irn - old.irn)
        from plausibilities as now full join plausibilities_at(3) as old using (case_id, label)
    """)
    assert max(errors for errors, _ in compared) < 4
    assert max(irn for _, irn in compared if irn is not None) < 1e-12


def test_a_nightly_script(upgraded):
    upgraded.write("plausibly.toml", "keep-draws = 2\nmax_loss = 0.5")
    upgraded.write("day.tsv", "patient\tdoctor\tlabel\tscore\nc99\tr1\tflu\t9\nc99\tr1\tcold\t2")
    columns = "case_id=patient", "reader_id=doctor", "rank=score"
    upgraded.ok(
        "load", "rankings", "day.tsv", "--higher-is-better", *(f"--column={c}" for c in columns)
    )
    upgraded.run("--device=cpu", "--only=rankings", "--export=out", "--export-format=csv")
    assert upgraded.last_run("cases_fitted + cases_reused") == (13,)
    assert pl.read_csv("out/case_labels.csv").filter(case_id="c99")["label"].item() == "flu"

    out = upgraded.ok(
        "sql", "from label_changes(from_run := 3, to_run := 5)", "--format", "csv"
    ).out
    new = [row["id"] for row in csv.DictReader(io.StringIO(out)) if not row["old_label"]]
    assert new == ["c99"]
    upgraded.ok("export", "snapshot.duckdb", "--analysis", "other")
    assert len(upgraded.records("from case_labels", "--db", "snapshot.duckdb")) == 12
    upgraded.ok("report", "--output", "today.html")
    assert "of 13 cases" in Path("today.html").read_text("utf-8")
    upgraded.ok("prune", "--keep", 1, "--lock-timeout", 5)
    assert upgraded.sql("select run_id from runs") == [(5,)]


def test_a_notebook(upgraded, objects):
    rankings, labels = (
        pl.DataFrame(upgraded.records(f"from {table}")) for table in ("rankings", "labels")
    )
    result = plausibly.aggregate(rankings, labels, reliability=3, max_loss=1)
    for view in "plausibilities", "case_labels", "rejects":
        columns = [column.split()[0] for column in objects[view]]
        assert getattr(result, view).columns[: len(columns)] == columns
    then = upgraded.sql("select plausibility from plausibilities_at(1) order by case_id, label")
    now = result.plausibilities.sort("case_id", "label")["plausibility"]
    assert now.to_list() == pytest.approx([value for (value,) in then], abs=0.03)
    assert result.draws(3).shape == (12, 3, 4)
