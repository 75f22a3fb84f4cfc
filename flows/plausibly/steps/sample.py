"""Sample: a batch of rankings in, their posteriors out. The warehouse is never opened here."""

from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from plausibly import progress
from plausibly.errors import InputError
from plausibly.settings import Settings
from plausibly.steps.batch import Cases
from plausibly.steps.device import prepare
from plausibly.wording import quoted
from sampler_core import CaseTooLargeError, Posterior, Ranking, fit_rankings, inverse_rank

_OF_A_LABEL = ("plausibility", "sd", "q05", "q95", "p_top1", "p_top3", "mcse")
_OF_A_CASE = ("n_unlisted", "unlisted_plausibility", "unlisted_p_top1", "rhat", "ess", "converged")


def sample(work: Cases, settings: Settings) -> pl.DataFrame:
    """Fit some cases. Return a row for each case and listed label."""
    prepare(settings.device)
    cases, labels = _numbered(work.rows)
    try:
        posteriors = fit_rankings(
            cases.values(),
            work.n_labels,
            reliability=settings.reliability,
            unlisted=settings.unlisted,
            prior_shape=settings.prior_shape,
            seed=settings.seed,
            chains=settings.chains,
            warmup=settings.warmup,
            draws=settings.draws,
            keep_draws=settings.keep_draws,
            device=settings.device,
            progress=progress.advance,
        )
    except CaseTooLargeError as error:
        raise InputError(
            f"Case {quoted(list(cases)[error.case])} is too large: {error.cause}. Split it, or "
            "lower --reliability, the weights of its ties, --chains or --draws."
        ) from error
    return _tabulate(cases, labels, posteriors)


def _numbered(rows: pl.DataFrame) -> tuple[dict[str, list[Ranking]], pl.Series]:
    """Return each case's rankings, and the labels that their numbers stand for."""
    labels = rows["label"].explode().unique().sort()
    numbers = pl.col("label").list.eval(pl.element().cast(pl.Enum(labels)).to_physical())
    cases: dict[str, list[Ranking]] = {}
    for case, omitted, places, listed, weight in rows.with_columns(numbers).iter_rows():
        ties = groupby(zip(places, listed, strict=True), itemgetter(0))
        groups = [[label for _, label in tie] for _, tie in ties]
        cases.setdefault(case, []).append(Ranking(groups, weight, omitted))
    return cases, labels


def _tabulate(
    cases: dict[str, list[Ranking]], labels: pl.Series, posteriors: list[Posterior]
) -> pl.DataFrame:
    """Return one row a case and listed label."""
    irn: list[float | None] = []
    for rankings, posterior in zip(cases.values(), posteriors, strict=True):
        # It would reward a label for being shown, where readers saw different ones.
        unseen = any(ranking.omitted == "unseen" for ranking in rankings)
        irn += map(({} if unseen else inverse_rank(rankings)).get, posterior.labels.tolist())

    case = np.repeat(np.arange(len(cases)), [len(posterior.labels) for posterior in posteriors])
    draws = np.concatenate([posterior.draws.T for posterior in posteriors])
    return pl.DataFrame(
        {
            "case_id": pl.Series(list(cases)).gather(case),
            "label": labels.gather(np.concatenate([posterior.labels for posterior in posteriors])),
            "irn": pl.Series(irn, dtype=pl.Float64),
            "draws": pl.Series(
                draws if draws.size else [None] * len(case), dtype=pl.List(pl.Float32)
            ),
        }
        | {name: np.concatenate([getattr(p, name) for p in posteriors]) for name in _OF_A_LABEL}
        | {name: np.array([getattr(p, name) for p in posteriors])[case] for name in _OF_A_CASE}
    )
