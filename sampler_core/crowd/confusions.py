"""The fit in which each reader confuses labels in a way of their own (equations 27 to 29).

It is Dawid and Skene's (1979), with each reader's rows shrunk toward the study's. It explains first
choices among few labels, and leaves the rest of each ranking to `skills`.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.answers import Answers
from sampler_core.crowd.skills import Skills, plain_firsts
from sampler_core.mcmc.devices import COMPILING, WIDE_VECTORS
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.segments import sum_by, take

SWEEPS = 20
# A reader's row starts from so many answers at the study's, tilted by how often they are right.
PRIOR_ANSWERS = 3.0


class Confusions(NamedTuple):
    """The parameters. The last reader is the average one."""

    table: Float[np.ndarray, "reader given true"]
    base_rates: Float[np.ndarray, "label"]

    def evidence(self, answers: Answers, skills: Skills) -> Float[np.ndarray, "candidate"]:
        """Return each candidate's log likelihood."""
        rows, weight = answers.places.rows, answers.first_choices * plain_firsts(answers)
        logs = np.log(self.table)[rows.reader, rows.label].T
        firsts = np.column_stack([np.bincount(rows.case, weight * column) for column in logs])
        return np.asarray(firsts.ravel() + skills.evidence(answers, with_firsts=False))


class _Study(NamedTuple):
    row_case: Int[Array, "row"]
    row_cell: Int[Array, "row"]  # reader * labels + given label
    row_weight: Float[Array, "row"]
    row_lesson: Float[Array, "row"]  # its weight, if its case teaches
    row_votes: Bool[Array, "row"]
    other_evidence: Float[Array, "case label"]  # far below 0 if the label can't be true
    start: Float[Array, "case label"]
    held: Float[Array, "case label"]
    case_freedom: Float[Array, "case"]  # the part of its chances that is not held
    case_teaches: Bool[Array, "case"]
    reader_is_named: Bool[Array, "reader"]
    skills_table: Float[Array, "reader given true"]
    skills_rates: Float[Array, "label"]


def fit_confusions(
    answers: Answers, skills: Skills, device: jax.Device
) -> tuple[Confusions, float]:
    """Sweep from the vote. Also return the log odds of this fit against that of the skills."""
    n_labels, n_readers, is_first = answers.n_labels, len(skills.knows) - 1, plain_firsts(answers)
    rows, weight = answers.places.rows.take(is_first), answers.first_choices[is_first]
    candidates, readers = answers.candidates, padded_length(n_readers + 1, 256)
    n_rows, n_cases = padded_length(len(weight), 4096), padded_length(len(answers.has_gold), 1024)
    other = np.where(candidates.may_be_true, skills.evidence(answers, with_firsts=False), -1e30)
    fitted = candidates.chances(skills.evidence(answers), skills.base_rates)
    start, table = candidates.normalised(answers.vote() + 1e-6 * fitted), skills.table()
    held = answers.held_chances().reshape(-1, n_labels)
    study = _Study(
        row_case=pad(rows.case, n_rows),
        row_cell=pad(rows.reader % readers * n_labels + rows.label, n_rows),
        row_weight=pad(weight, n_rows),
        row_lesson=pad(weight * answers.teaches[rows.case], n_rows),
        row_votes=pad(answers.votes[is_first], n_rows),
        other_evidence=pad(other.reshape(-1, n_labels), n_cases),
        start=pad(start.reshape(-1, n_labels), n_cases),
        held=pad(held, n_cases),
        case_freedom=pad((1 - held.sum(axis=1)).clip(0), n_cases),
        case_teaches=pad(answers.teaches, n_cases),
        reader_is_named=pad(np.ones(n_readers, bool), readers),
        skills_table=pad(table[np.minimum(np.arange(readers), n_readers)], readers),
        skills_rates=pad(skills.base_rates, n_labels),
    )
    with COMPILING["confusions"]:
        found = _fit(jax.device_put(study, device))
    table, base_rates, log_odds = (np.asarray(values, np.float64) for values in found)
    return Confusions(table[[*range(n_readers), -1]], base_rates), float(log_odds)


@partial(jax.jit, compiler_options=WIDE_VECTORS)
def _fit(study: _Study) -> tuple[Array, Array, Array]:
    n_readers, n_labels, _ = study.skills_table.shape

    def count(chances: Float[Array, "case label"]) -> Float[Array, "reader given true"]:
        terms = take(chances, study.row_case) * study.row_lesson[:, None]
        return sum_by(study.row_cell, terms, n_readers * n_labels).reshape(-1, n_labels, n_labels)

    def of_rows(table: Float[Array, "reader given true"]) -> Float[Array, "row label"]:
        return take(table.reshape(-1, n_labels), study.row_cell)

    def log_joint(logs: Float[Array, "row label"], base_rates: Array) -> Float[Array, "case label"]:
        evidence = sum_by(study.row_case, logs * study.row_weight[:, None], len(study.start))
        return evidence + study.other_evidence + jnp.log(base_rates)[None]

    def estimate(chances: Float[Array, "case label"]) -> tuple[Array, Array]:
        """Equation 28. The row before the last has no answers, so it is the study's."""
        counts, totals = count(chances), chances.sum(axis=0) + 1
        shapes = counts + PRIOR_ANSWERS * _expected_rows(counts, study.skills_table[-1])
        shapes = jnp.where(study.reader_is_named[:, None, None], shapes, shapes[-2:-1])
        return shapes, totals / totals.sum()

    def sweep(_: Array, chances: Float[Array, "case label"]) -> Float[Array, "case label"]:
        shapes, base_rates = estimate(chances)
        logs = of_rows(jnp.log(shapes / shapes.sum(axis=1, keepdims=True)))
        chances = jax.nn.softmax(log_joint(logs, base_rates))
        return study.held + study.case_freedom[:, None] * chances

    def left_out(logs: Float[Array, "row label"], base_rates: Array) -> Float[Array, "row"]:
        """Return the log probability of each answer, given the others of its case."""
        joint = take(log_joint(logs, base_rates), study.row_case)
        others = jax.nn.log_softmax(joint - logs * jnp.minimum(study.row_weight, 1)[:, None])
        return jax.nn.logsumexp(others + logs, axis=1)

    chances = jax.lax.fori_loop(0, SWEEPS, sweep, study.start)
    shapes, base_rates = estimate(chances)
    totals, reader = shapes.sum(axis=1), study.row_cell // n_labels

    # Equation 29. An answer is scored against counts that leave it out.
    lesson = study.row_lesson * take(study.reader_is_named, reader)
    own = take(chances, study.row_case) * lesson[:, None]
    logs = jnp.log(jnp.maximum(of_rows(shapes) - own, 1e-6) / (take(totals, reader) - own))
    # To foresee the habit of a reader who does not vote is no gain.
    habit = jax.nn.logsumexp(logs + jnp.log(base_rates)[None], axis=1, keepdims=True)
    simple = jnp.where(study.row_votes[:, None], of_rows(jnp.log(study.skills_table)), habit)
    gains = left_out(logs, base_rates) - left_out(simple, study.skills_rates)
    price = n_labels * (n_labels - 1) * jnp.log1p(study.case_teaches.sum() / n_labels)
    return shapes / totals[:, None], base_rates, ((study.row_lesson * gains).sum() - price) / 2


def _expected_rows(
    counts: Float[Array, "reader given true"], simple: Float[Array, "given true"]
) -> Float[Array, "reader given true"]:
    """Equation 27: the study's rows, with the odds of being right scaled to each reader's."""
    rows = counts.sum(axis=0) + PRIOR_ANSWERS * simple
    rows /= rows.sum(axis=0, keepdims=True)
    is_right, met = jnp.eye(len(rows), dtype=bool)[None], counts.sum(axis=1)
    accuracy = jnp.diagonal(rows)[None]
    right, due = (counts * is_right).sum(axis=(1, 2)), (met * accuracy).sum(axis=1)
    wrong, undue = (counts * ~is_right).sum(axis=(1, 2)), (met * (1 - accuracy)).sum(axis=1)
    odds = (right + 1) / (due + 1) * (undue + 1) / (wrong + 1)
    tilted = rows[None] * jnp.where(is_right, odds[:, None, None], 1)
    return tilted / tilted.sum(axis=1, keepdims=True)
