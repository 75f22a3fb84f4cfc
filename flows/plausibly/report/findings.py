"""What the report shows. Each list is a file in sql/report/."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.tables import DOCUMENTS
from plausibly.pipeline.stage import open_staging
from plausibly.report.trust import judge
from plausibly.report.verdicts import Verdict
from plausibly.runs import Run
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.runs import last_runs
from plausibly.warehouse.sql import header, identifier
from plausibly.warehouse.steps import Steps
from plausibly.wording import some

# The most rows of a list, and of all the shown cases' rankings. They keep the page to about 10 MB.
MOST_ROWS, MOST_RANKED = 25_000, 500_000
LONGEST_TEXT = 1000
# A list whose file says how to get the `Rest` is cut at `MOST_ROWS`. A later list may read an
# earlier one as it is shown, or whole as `all_<name>`.
_LISTS = (
    *("queue", "cases", "shares", "rankings", "categories", "confusions", "models", "guesses"),
    *("documents", "chances", "classes", "issues", "ratings", "rivalries", "effects", "history"),
    *("scores", "given_ratings", "habits", "questions", "estimates", "contrasts", "overlaps"),
    *("panels", "readers", "checks", "spread", "changes", "rejects"),
)


@dataclass(frozen=True)
class Findings:
    """An analysis's latest published run, and the run that it is compared with."""

    analysis: str
    run: Run
    earlier: Run | None
    totals: SimpleNamespace
    verdicts: list[Verdict]
    lists: dict[str, pl.DataFrame]
    left_out: dict[str, tuple[int, str]]  # of a list: how many rows, and a query for them


def read_findings(
    warehouse: Warehouse, analysis: str, since: int | None, *, texts: bool
) -> Findings:
    """Read what the report shows, and change nothing.

    The marts' queries stand in for the views, since a table of such a name may be the team's.
    """
    with as_if_current(warehouse) as connection, TemporaryDirectory(prefix="plausibly-") as folder:
        run, earlier = _choose_runs(
            last_runs(connection, analysis, 2**31, "published"), analysis, since
        )
        settings = Settings.stored(run.settings)
        whole = settings.model_copy(update={"full": False, "only": None})
        staging = open_staging(connection, whole, Path(folder))
        since = (earlier or run).run_id
        steps = Steps(staging, "report", since=since, most_rows=MOST_RANKED, longest=LONGEST_TEXT)
        steps.give(
            is_compared=since != run.run_id, texts=staging.read(DOCUMENTS) if texts else None
        )
        steps.save("standings")
        schema = "" if analysis == "main" else f"{identifier(analysis)}."
        left_out = {}
        for name in _LISTS:
            rows = steps.save(name)
            steps.give(**{f"all_{name}": rows})
            if rows.n_rows > MOST_ROWS and (rest := header(f"report/{name}").facts.get("Rest")):
                steps.give(**{name: steps.save("first", rows=rows, most=MOST_ROWS)})
                query = rest.format(schema=schema, since=since, run=run.run_id, kept=MOST_ROWS)
                left_out[name] = rows.n_rows - MOST_ROWS, query
        lists = {
            name: pl.read_parquet([*steps[name].files], glob=False, hive_partitioning=False)
            for name in _LISTS
        }
        totals = steps.row("totals")
        verdicts = judge(warehouse, staging, whole, run, totals, lists)
    return Findings(analysis, run, earlier, totals, verdicts, lists, left_out)


def _choose_runs(published: list[Run], analysis: str, since: int | None) -> tuple[Run, Run | None]:
    if not published:
        raise InputError(
            f"The analysis {analysis} has published nothing to report. Use `plausibly run`, or "
            "name another with --analysis."
        )
    earlier = next((run for run in published[since is None :] if since in (None, run.run_id)), None)
    if since is not None and not earlier:
        kept = some([str(run.run_id) for run in published], len(published))
        raise InputError(
            f"--since is {since}, but the analysis {analysis} has no such published run, or it has "
            f"been pruned. Name one of {kept}."
        )
    return published[0], earlier
