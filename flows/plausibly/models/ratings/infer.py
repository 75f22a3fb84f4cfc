"""A batch of ratings in, their cases' scores out."""

import numpy as np
import polars as pl

from plausibly.models.protocol import Batch, Tables
from plausibly.models.ratings.columns import Question, questions_of, stack
from plausibly.models.ratings.parameters import read_parameters
from sampler_core.mcmc.devices import find_device
from sampler_core.ordered_probit.parameters import judge_batches
from sampler_core.ordered_probit.scores import infer


def score_batch(batch: Batch) -> Tables:
    """Return the rows of `scores`, under each question's stored parameters."""

    def score(question: Question) -> Tables:
        shared, readers, segments = read_parameters(question.tables)
        ratings, device = question.ratings(readers), find_device(batch.device)
        found = infer(shared, ratings, question.segments(segments), device, batch.progress)
        weights, heard = ratings.weights(), shared.is_heard[ratings.reader]
        columns = {
            "case_id": question.cases,
            **{
                name: getattr(found, name)
                for name in ("score", "low", "high", "p_near", "p_high", "shared_sd")
            },
            "probabilities": pl.Series(found.probabilities.tolist(), dtype=pl.List(pl.Float32)),
            "mean": np.bincount(ratings.case, weights * ratings.value)
            / np.bincount(ratings.case, weights),
            "n_ratings": np.bincount(ratings.case),
            "n_heard": np.bincount(ratings.case, weights * heard).round().astype(int),
            "proxy": shared.proxy.predict(ratings, len(question.cases)),
            "converged": judge_batches(found.drift).converged,
        }
        return {"scores": pl.DataFrame(columns)}

    return stack([(question.name, score(question)) for question in questions_of(batch.tables)])
