"""The fit in which a reader, at each place, knows the true label or guesses (equations 24 to 26).

It takes any ranking, and any number of labels.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.answers import Answers
from sampler_core.mcmc.devices import COMPILING, WIDE_VECTORS
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.segments import max_parts, sum_by, take
from sampler_core.plackett_luce.checks import REST

SWEEPS = 60
# A reader's skill starts from so many picks at the study's.
PRIOR_PICKS = 3.0
# The study's starts from two picks at this, so base rates overrule a reader only on evidence.
_UNTESTED_SKILL = 0.95


class Skills(NamedTuple):
    """The parameters. The last reader is the average one."""

    knows: Float[np.ndarray, "reader"]
    base_rates: Float[np.ndarray, "label"]
    guesses: Float[np.ndarray, "label"]  # how often a guess is each label
    silence: Float[np.ndarray, "label"]  # the log likelihood that no one-sided reader gives it

    def evidence(self, answers: Answers, *, with_firsts: bool = True) -> Float[np.ndarray, "_"]:
        """Return each candidate's log likelihood, or that of all but the `plain_firsts`."""
        picks = _find_picks(answers, self.guesses)
        misses = np.log1p(-self.knows)[answers.places.rows.reader]
        logs = _log_ratios(picks, misses)
        if not with_firsts:
            later = (picks.n_tied - answers.places.n_listed) * misses
            logs = np.where(plain_firsts(answers), later, logs)
        silence = np.append(self.silence, 0)[answers.candidates.label]
        return np.asarray(answers.by_candidate(answers.weight * logs) + silence)

    def table(self) -> Float[np.ndarray, "reader given true"]:
        """Return the chance of each first choice."""
        knows = self.knows[:, None, None]
        return np.asarray(
            knows * np.eye(len(self.guesses))[None] + (1 - knows) * self.guesses[None, :, None]
        )


class _Picks(NamedTuple):
    """For each row, what it would mean if its label were the true one."""

    n_missed: Any  # the picks that missed it, less those that miss a label left out
    n_tied: Any
    n_beaten: Any  # the guesses' share of the labels below its tie, over its own


class _Study(NamedTuple):
    picks: _Picks
    row_candidate: Int[Array, "row"]
    row_reader: Int[Array, "row"]
    row_weight: Float[Array, "row"]
    row_lesson: Float[Array, "row"]  # its weight, if its case teaches
    row_is_below: Bool[Array, "row"]
    case: Int[Array, "candidate"]
    label: Int[Array, "candidate"]  # the last stands for the REST
    may_be_true: Bool[Array, "candidate"]
    start: Float[Array, "candidate"]
    held: Float[Array, "candidate"]
    case_freedom: Float[Array, "case"]  # the part of its chances that is not held
    reader_is_named: Bool[Array, "reader"]
    reader_votes: Bool[Array | np.ndarray, "reader"]
    label_prior: Float[Array, "label"]


def plain_firsts(answers: Answers) -> Bool[np.ndarray, "row"]:
    """Return the first choices among all labels, by readers who give more than one label."""
    places = answers.places
    return np.asarray((places.n_before == 0) & ~places.rows.unseen & ~answers.is_one_sided)


def fit_skills(answers: Answers, n_readers: int, device: jax.Device) -> Skills:
    """Sweep from the vote, by expectation maximisation."""
    candidates, rows, n_labels = answers.candidates, answers.places.rows, answers.n_labels
    guesses = np.full(n_labels, 1 / n_labels)
    if not answers.is_dense:
        counts = np.bincount(rows.label, answers.weight / rows.place, n_labels) + 1
        guesses = counts / counts.sum()
    wins = answers.by_candidate(answers.first_choices * answers.votes) + 1e-6
    n_rows, n_candidates = padded_length(len(rows.case), 4096), padded_length(len(wins), 4096)
    n_cases, readers = padded_length(len(answers.has_gold), 1024), padded_length(n_readers, 256)
    labels = padded_length(n_labels, 256)
    held = answers.held_chances()
    study = _Study(
        _Picks(*(pad(1.0 * column, n_rows, 1) for column in _find_picks(answers, guesses))),
        row_candidate=pad(answers.candidate, n_rows),
        row_reader=pad(rows.reader % readers, n_rows),
        row_weight=pad(answers.weight, n_rows),
        row_lesson=pad(answers.weight * answers.teaches[rows.case], n_rows),
        row_is_below=pad(~rows.unseen, n_rows),
        case=pad(candidates.case, n_candidates, n_cases - 1),
        label=pad(candidates.label % labels, n_candidates, labels + REST),
        may_be_true=pad(candidates.may_be_true, n_candidates),
        start=pad(candidates.normalised(wins * candidates.may_be_true), n_candidates),
        held=pad(held, n_candidates),
        case_freedom=pad((1 - np.bincount(candidates.case, held)).clip(0), n_cases),
        reader_is_named=pad(np.ones(n_readers, bool), readers),
        reader_votes=np.bincount(rows.reader % readers, answers.votes, readers) > 0,
        label_prior=pad(np.ones(n_labels), labels),
    )
    with COMPILING["skills"]:
        found = _fit(jax.device_put(study, device), not answers.is_dense)
    knows, base_rates = (np.asarray(values, np.float64) for values in found)
    knows = np.append(knows[:n_readers], knows[-1])
    return Skills(knows, base_rates[:n_labels], guesses, silence=np.zeros(n_labels))


def _find_picks(answers: Answers, guesses: Float[np.ndarray, "label"]) -> _Picks:
    places, rows = answers.places, answers.places.rows
    before, tied, after = places.sums(guesses[rows.label])
    below = np.where(rows.unseen, after, np.maximum(guesses.sum() - before - tied, 0))
    n_missed = places.n_before - places.n_listed * ~rows.unseen
    return _Picks(n_missed, places.n_tied, below / guesses[rows.label])


def _log_ratios(picks: _Picks, misses: Any) -> Any:  # noqa: ANN401
    """Equation 25: the log odds of a ranking if a row's label is true, against one left out.

    `misses` is the log of the chance that its reader guesses.
    """
    xp: Any = np if isinstance(misses, np.ndarray) else jnp
    found = -xp.expm1(picks.n_tied * misses)
    return picks.n_missed * misses + xp.log1p(picks.n_beaten * found / picks.n_tied)


@partial(jax.jit, static_argnums=1, compiler_options=WIDE_VECTORS)
def _fit(study: _Study, has_rest: bool) -> tuple[Float[Array, "reader"], Float[Array, "label"]]:
    n_cases, n_readers = len(study.case_freedom), len(study.reader_is_named)
    n_labels, picks = len(study.label_prior), study.picks
    is_rest, freedom = study.label == n_labels + REST, take(study.case_freedom, study.case)

    def per_case(values: Float[Array, "candidate"]) -> Float[Array, "candidate"]:
        return take(sum_by(study.case, values, n_cases), study.case)

    def shares_of(base_rates: Float[Array, "label"]) -> Float[Array, "candidate"]:
        own = take(base_rates, study.label)
        return jnp.where(is_rest, jnp.maximum(1 - per_case(own), 1e-7) if has_rest else 1, own)

    def sweep(_: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        chances, knows, base_rates = state
        # Equation 26. The labels of a case's REST divide its chance by their base rates.
        rest = is_rest * chances / shares_of(base_rates)
        own = chances - per_case(rest) * take(base_rates, study.label) if has_rest else chances
        counts = sum_by(study.label, own * ~is_rest, n_labels) + base_rates * rest.sum()
        counts = jnp.maximum(counts, 0) + study.label_prior
        base_rates = counts / counts.sum()

        skill, true = take(knows, study.row_reader), take(chances, study.row_candidate)
        all_miss = jnp.exp(picks.n_tied * take(jnp.log1p(-knows), study.row_reader))
        ratio = 1 + picks.n_beaten * (1 - all_miss) / picks.n_tied
        knew = true * picks.n_beaten * skill * all_miss / (1 - skill) / ratio
        tried = knew + true * picks.n_missed + study.row_is_below
        knew, tried = (
            sum_by(study.row_reader, study.row_lesson * it, n_readers) for it in (knew, tried)
        )
        usual = ((knew * study.reader_votes).sum() + 2 * _UNTESTED_SKILL) / (
            (tried * study.reader_votes).sum() + 2
        )
        knows = (knew + PRIOR_PICKS * usual) / (tried + PRIOR_PICKS)
        knows = jnp.where(study.reader_is_named, knows, usual).clip(1e-3, 1 - 1e-4)

        ratios = study.row_weight * _log_ratios(picks, take(jnp.log1p(-knows), study.row_reader))
        logs = sum_by(study.row_candidate, ratios, len(chances)) + jnp.log(shares_of(base_rates))
        logs = jnp.where(study.may_be_true, logs, -1e30)
        highest = take(max_parts([(study.case, logs)], n_cases, -1e30), study.case)
        odds = jnp.exp(logs - highest) * study.may_be_true
        chances = odds / jnp.maximum(per_case(odds), 1e-30)
        return study.held + freedom * chances, knows, base_rates

    start = study.start, jnp.full(n_readers, 0.5), study.label_prior / study.label_prior.sum()
    _, knows, base_rates = jax.lax.fori_loop(0, SWEEPS, sweep, start)
    return knows, base_rates
