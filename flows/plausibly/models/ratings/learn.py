"""Some questions' ratings in, their shared parameters and checks out."""

import polars as pl

from plausibly.models.checks import check_table
from plausibly.models.protocol import Batch, Tables
from plausibly.models.ratings.columns import Question, questions_of, stack
from plausibly.models.ratings.options import RatingOptions
from plausibly.models.ratings.parameters import parameter_tables
from sampler_core.mcmc.convergence import Lengths
from sampler_core.mcmc.devices import find_device
from sampler_core.ordered_probit.learn import learn_question
from sampler_core.ordered_probit.ratings import Scale


def learn_questions(batch: Batch, options: RatingOptions) -> Tables:
    """Return the rows of `scales` and its details."""

    def learn(question: Question) -> Tables:
        readers = question.tables["ratings"]["reader_id"].unique().drop_nulls().sort()
        segments, unit = (
            question.tables["segments"]["segment"].unique().sort(),
            question.tables["units"],
        )
        ratings = question.ratings(readers)
        found = learn_question(
            ratings,
            question.segments(segments),
            Scale.of(unit["points"][0].to_numpy(), len(ratings.value)),
            n_readers=len(readers),
            n_segments=len(segments),
            lengths=Lengths(options.chains, options.warmup, options.draws),
            device=find_device(batch.device),
            seed=options.seed,
        )
        batch.progress(unit["size"].item())
        tables = parameter_tables(found, readers, segments)
        scales = pl.concat([tables["scales"], unit.select("basis", "n_cases")], how="horizontal")
        held_out = pl.DataFrame({"case_id": question.cases, "proxy": found.held_out}).drop_nans()
        checks = check_table(found.checks)
        return {**tables, "scales": scales, "rating_checks": checks, "held_out_ratings": held_out}

    return stack([(question.name, learn(question)) for question in questions_of(batch.tables)])
