"""A question's shared parameters as rows of history, and back."""

import numpy as np
import polars as pl

from plausibly.models.protocol import Tables
from sampler_core.ordered_probit.learn import LearnedQuestion
from sampler_core.ordered_probit.parameters import SharedDraws
from sampler_core.ordered_probit.proxy import Proxy
from sampler_core.ordered_probit.ratings import STRANGER, Scale

_DRAWN = pl.List(pl.Float32)


def parameter_tables(found: LearnedQuestion, readers: pl.Series, segments: pl.Series) -> Tables:
    """Return the rows of `scales`, `raters` and `segment_effects`."""
    shared = found.shared

    def lists(draws: np.ndarray) -> pl.Series:
        return pl.Series(np.atleast_2d(draws).astype(np.float32)).cast(_DRAWN)

    def of_readers(column: np.ndarray) -> np.ndarray:
        return np.delete(column, STRANGER, axis=0)

    scales = {
        "points": [shared.scale.points.tolist()],
        "cutpoints": lists(shared.cutpoints.ravel()),
        "means": lists(shared.means),
        "spreads": lists(shared.spreads),
        "stranger_noises": lists(shared.noises[STRANGER]),
        "proxy_effects": lists(shared.effects[-1]),
        "proxy_weight": float(shared.proxy.mean_weight),
    }
    raters = {
        "reader_id": pl.Series([*readers, None], dtype=pl.String),
        "flag": pl.Series([*found.flags, None], dtype=pl.String),
        **{name: np.append(column, np.nan) for name, column in found.habits._asdict().items()},
        "pool_share": of_readers(shared.pool),
        "leniencies": lists(of_readers(shared.leniencies)),
        "noises": lists(of_readers(shared.noises)),
        "proxy_centre": of_readers(shared.proxy.centres),
        "proxy_weight": of_readers(shared.proxy.weights),
    }
    return {
        "scales": pl.DataFrame(scales),
        "raters": pl.DataFrame(raters, nan_to_null=True),
        "segment_effects": pl.DataFrame(
            {"segment": segments, "effects": lists(shared.effects[:-1])}
        ),
    }


def read_parameters(tables: Tables) -> tuple[SharedDraws, pl.Series, pl.Series]:
    """Return one question's parameters, with the names of their readers and segments."""
    scale, segments = tables["scales"], tables["segment_effects"].sort("segment")
    raters = tables["raters"].sort("reader_id", nulls_last=True)

    n_draws = len(scale["means"][0])

    def draws(lists: pl.Series) -> np.ndarray:
        return lists.explode().drop_nulls().to_numpy().astype(float).reshape(-1, n_draws)

    def of_readers(column: np.ndarray, stranger: object) -> np.ndarray:
        return np.insert(column, -1, np.asarray(stranger), axis=0)

    proxy = Proxy(
        of_readers(raters["proxy_centre"].to_numpy(), np.nan),
        of_readers(raters["proxy_weight"].to_numpy(), 0),
        scale["proxy_weight"].item(),
    )
    shared = SharedDraws(
        scale=Scale(scale["points"][0].to_numpy()),
        cutpoints=draws(scale["cutpoints"]),
        means=draws(scale["means"])[0],
        spreads=draws(scale["spreads"])[0],
        effects=np.vstack([draws(segments["effects"]), draws(scale["proxy_effects"])]),
        leniencies=of_readers(draws(raters["leniencies"]), 0),
        noises=of_readers(draws(raters["noises"]), draws(scale["stranger_noises"])[0]),
        pool=of_readers(raters["pool_share"].to_numpy(), 0),
        is_heard=of_readers(raters["flag"].is_null().to_numpy(), True),
        proxy=proxy,
    )
    return shared, raters["reader_id"].drop_nulls(), segments["segment"]
