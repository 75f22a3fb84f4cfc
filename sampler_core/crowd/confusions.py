"""The fit in which each reader confuses labels in a way of their own (equations 27 to 29).

It is Dawid and Skene's (1979), with each reader's rows shrunk toward the study's. It explains first
choices among few labels, and leaves the rest of each ranking to `skills`.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.answers import Answers
from sampler_core.crowd.skills import Skills, padded_rows
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.programs import Program
from sampler_core.mcmc.segments import sum_by, take

SWEEPS = 20
# A reader's row starts from so many answers at the study's, tilted by how often they are right.
PRIOR_ANSWERS = 3.0


class Confusions(NamedTuple):
    """The parameters of equation 28. The last reader is the average one."""

    table: Float[np.ndarray, "reader given true"]
    base_rates: Float[np.ndarray, "label"]

    def chances(self, answers: Answers, skills: Skills) -> Float[np.ndarray, "candidate"]:
        """Return each candidate's chance of being true."""
        rows, weight = answers.places.rows, answers.first_choices * answers.plain_firsts
        logs = np.log(self.table)[rows.reader, rows.label].T
        firsts = np.column_stack([np.bincount(rows.case, weight * column) for column in logs])
        evidence = firsts.ravel() + skills.evidence(answers, with_firsts=False)
        return answers.candidates.chances(evidence, self.base_rates)


class _PaddedFirsts(NamedTuple):
    row_case: Int[Array, "row"]
    row_cell: Int[Array, "row"]  # reader * labels + given label. The last reader is anonymous.
    row_weight: Float[Array, "row"]
    row_taught: Float[Array, "row"]  # its weight, if its case teaches
    row_votes: Bool[Array, "row"]
    other_evidence: Float[Array, "case label"]  # far below 0 if the label can't be true
    start: Float[Array, "case label"]
    held: Float[Array, "case label"]
    case_freedom: Float[Array, "case"]  # the part of its chances that is not held
    skills_table: Float[Array, "reader given true"]
    skills_rates: Float[Array, "label"]


def fit_confusions(
    answers: Answers, skills: Skills, device: jax.Device
) -> tuple[Confusions, float]:
    """Sweep from the vote. Also return the log odds of this fit against that of the skills."""
    candidates, n_labels, is_first = answers.candidates, answers.n_labels, answers.plain_firsts
    rows, weight = answers.places.rows.take(is_first), answers.first_choices[is_first]
    n_rows, n_cases = padded_rows(len(weight)), padded_length(answers.n_cases, 1024, 2)
    readers, (held, freedom) = padded_length(answers.n_readers, 256), answers.held_chances()
    other = np.where(candidates.may_be_true, skills.evidence(answers, with_firsts=False), -1e30)
    start = candidates.normalised(answers.vote() + 1e-6 * skills.chances(answers))
    data = _PaddedFirsts(
        row_case=pad(rows.case, n_rows),
        row_cell=pad(rows.reader % readers * n_labels + rows.label, n_rows),
        row_weight=pad(weight, n_rows),
        row_taught=pad(weight * answers.teaches[rows.case], n_rows),
        row_votes=pad(answers.votes[is_first], n_rows),
        other_evidence=pad(other.reshape(-1, n_labels), n_cases),
        start=pad(start.reshape(-1, n_labels), n_cases),
        held=pad(held.reshape(-1, n_labels), n_cases),
        case_freedom=pad(freedom, n_cases),
        skills_table=pad(skills.table().take(range(readers), axis=0, mode="clip"), readers),
        skills_rates=pad(skills.base_rates, n_labels),
    )
    found = _fit(jax.device_put(data, device))
    table, base_rates, gain = (np.asarray(values, np.float64) for values in found)
    price = n_labels * (n_labels - 1) * np.log1p(answers.teaches.sum() / n_labels)
    return Confusions(table[: answers.n_readers + 1], base_rates), float(gain - price) / 2


@Program
def _fit(data: _PaddedFirsts) -> tuple[Array, Array, Array]:
    """Return the table, the base rates, and the G of equation 29."""
    n_readers, n_labels, _ = shape = data.skills_table.shape

    def of_rows(table: Float[Array, "reader given true"]) -> Float[Array, "row label"]:
        return take(table.reshape(-1, n_labels), data.row_cell)

    def log_joint(logs: Float[Array, "row label"], base_rates: Array) -> Float[Array, "case label"]:
        evidence = sum_by(data.row_case, logs * data.row_weight[:, None], len(data.start))
        return evidence + data.other_evidence + jnp.log(base_rates)[None]

    def estimate(chances: Float[Array, "case label"]) -> tuple[Array, Array]:
        """Return the right side of equation 28, and the base rates."""
        terms, totals = take(chances, data.row_case) * data.row_taught[:, None], chances.sum(0) + 1
        counts = sum_by(data.row_cell, terms, n_readers * n_labels).reshape(shape)
        return _shrunk(counts, data.skills_table[-1]), totals / totals.sum()

    def sweep(_: Array, chances: Float[Array, "case label"]) -> Float[Array, "case label"]:
        counts, base_rates = estimate(chances)
        logs = of_rows(jnp.log(counts / counts.sum(axis=1, keepdims=True)))
        return data.held + data.case_freedom[:, None] * jax.nn.softmax(log_joint(logs, base_rates))

    def left_out(logs: Float[Array, "row label"], base_rates: Array) -> Float[Array, "row"]:
        """Return the log probability of each answer, given the others of its case."""
        joint = take(log_joint(logs, base_rates), data.row_case)
        others = jax.nn.log_softmax(joint - logs * jnp.minimum(data.row_weight, 1)[:, None])
        return jax.nn.logsumexp(others + logs, axis=1)

    chances = jax.lax.fori_loop(0, SWEEPS, sweep, data.start)
    counts, base_rates = estimate(chances)
    totals, reader = counts.sum(axis=1), data.row_cell // n_labels

    # An answer is scored against counts that leave it out. An anonymous one is in none.
    own = take(chances, data.row_case) * (data.row_taught * (reader < n_readers - 1))[:, None]
    logs = jnp.log(jnp.maximum(of_rows(counts) - own, 1e-6) / (take(totals, reader) - own))
    # To foresee the habit of a reader who does not vote is no gain.
    habit = jax.nn.logsumexp(logs + jnp.log(base_rates)[None], axis=1, keepdims=True)
    simple = jnp.where(data.row_votes[:, None], of_rows(jnp.log(data.skills_table)), habit)
    gains = left_out(logs, base_rates) - left_out(simple, data.skills_rates)
    return counts / totals[:, None], base_rates, (data.row_taught * gains).sum()


def _shrunk(
    counts: Float[Array, "reader given true"], by_skills: Float[Array, "given true"]
) -> Float[Array, "reader given true"]:
    """Add equation 27: the study's rows, with the odds of being right scaled to each reader's."""
    rows = counts.sum(axis=0) + PRIOR_ANSWERS * by_skills
    rows /= rows.sum(axis=0, keepdims=True)
    counts = counts.at[-1].set(0)  # anonymous answers count toward the study's rows alone
    is_right, met = jnp.eye(len(rows), dtype=bool)[None], counts.sum(axis=1)
    accuracy = jnp.diagonal(rows)[None]
    right, due = (counts * is_right).sum(axis=(1, 2)), (met * accuracy).sum(axis=1)
    wrong, undue = (counts * ~is_right).sum(axis=(1, 2)), (met * (1 - accuracy)).sum(axis=1)
    odds = (right + 1) / (due + 1) * (undue + 1) / (wrong + 1)
    tilted = rows[None] * jnp.where(is_right, odds[:, None, None], 1)
    return counts + PRIOR_ANSWERS * tilted / tilted.sum(axis=1, keepdims=True)
