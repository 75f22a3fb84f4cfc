"""The fit in which a reader, at each place, knows the true label or guesses (equations 24 to 26).

It takes any ranking, and any number of labels.
"""

from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.answers import Answers
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.programs import program
from sampler_core.mcmc.segments import max_parts, sum_by, take

SWEEPS, _SILENCE_SWEEPS = 60, 3
# A reader's skill starts from so many picks at the study's.
PRIOR_PICKS = 3.0
# The study's starts from two picks at this, so base rates overrule a reader only on evidence.
_UNTESTED_SKILL = 0.95
_LEAST_SKILL, _MOST_SKILL = 1e-3, 1 - 1e-4


class Skills(NamedTuple):
    """The parameters of equation 24. The last reader is the average one."""

    knows: Float[np.ndarray, "reader"]
    base_rates: Float[np.ndarray, "label"]
    guesses: Float[np.ndarray, "label"]  # how often a guess is each label
    silence: Float[np.ndarray, "label"]  # the log likelihood that no one-sided reader gives it

    def evidence(self, answers: Answers, *, with_firsts: bool = True) -> Float[np.ndarray, "_"]:
        """Return each candidate's log likelihood, or that of all rows but the `plain_firsts`."""
        picks = _Picks.of(answers, self.guesses)
        misses = np.log1p(-self.knows)[answers.places.rows.reader]
        logs = picks.log_ratios(misses)
        if not with_firsts:
            later = (picks.n_tied - answers.places.n_listed) * misses
            logs = np.where(answers.plain_firsts, later, logs)
        silence = np.append(self.silence, 0)[answers.candidates.label]
        return np.asarray(answers.by_candidate(answers.weight * logs) + silence)

    def chances(self, answers: Answers) -> Float[np.ndarray, "candidate"]:
        """Return each candidate's chance of being true."""
        return answers.candidates.chances(self.evidence(answers), self.base_rates)

    def table(self) -> Float[np.ndarray, "reader given true"]:
        """Return the chance of each first choice."""
        knows = self.knows[:, None, None]
        return np.asarray(knows * np.eye(len(self.guesses)) + (1 - knows) * self.guesses[:, None])


class _Picks(NamedTuple):
    """For each row of a ranking, what it would mean if its label were the true one."""

    n_missed: Any  # the picks that missed it, less those that miss a label left out
    n_tied: Any
    n_beaten: Any  # the guesses' share of the labels below its tie, over its own

    @classmethod
    def of(cls, answers: Answers, guesses: Float[np.ndarray, "label"]) -> Self:
        places, rows = answers.places, answers.places.rows
        before, tied, after = places.sums(guesses[rows.label])
        below = np.where(rows.unseen, after, np.maximum(guesses.sum() - before - tied, 0))
        n_missed = places.n_before - places.n_listed * ~rows.unseen
        return cls(n_missed, places.n_tied, below / guesses[rows.label])

    def log_ratios(self, misses: Any) -> Any:  # noqa: ANN401
        """Equation 25: the log odds of a ranking if a row's label is true, against one left out.

        `misses` is the log of the chance that its reader guesses, in NumPy or in JAX.
        """
        xp = misses.__array_namespace__()
        found = -xp.expm1(self.n_tied * misses)
        return self.n_missed * misses + xp.log1p(self.n_beaten * found / self.n_tied)


class _PaddedRankings(NamedTuple):
    picks: _Picks
    row_candidate: Int[Array, "row"]
    row_reader: Int[Array, "row"]  # the last stands for the anonymous
    row_weight: Float[Array, "row"]
    row_taught: Float[Array, "row"]  # its weight, if its case teaches
    row_is_below: Bool[Array, "row"]
    case: Int[Array, "candidate"]
    label: Int[Array, "candidate"]  # the last stands for the REST
    may_be_true: Bool[Array, "candidate"]
    start: Float[Array, "candidate"]
    held: Float[Array, "candidate"]
    case_freedom: Float[Array, "case"]  # the part of its chances that is not held
    reader_votes: Bool[Array | np.ndarray, "reader"]
    label_prior: Float[Array, "label"]


def padded_rows(n: int) -> int:
    """Round up coarsely, so that the fits with and without hidden readers share a program."""
    return padded_length(n, 2**12 if n < 2**12 else 2**14, 2)


def fit_skills(answers: Answers, device: jax.Device) -> Skills:
    """Sweep from the vote, by expectation maximisation."""
    candidates, rows, n_labels = answers.candidates, answers.places.rows, answers.n_labels
    guesses = np.full(n_labels, 1 / n_labels)
    if not answers.is_dense:
        counts = np.bincount(rows.label, answers.weight / rows.place, n_labels) + 1
        guesses = counts / counts.sum()
    wins = answers.by_candidate(answers.first_choices * answers.votes) + 1e-6
    n_rows, n_candidates = padded_rows(len(rows.case)), padded_rows(len(wins))
    n_cases, readers = padded_length(answers.n_cases, 1024), padded_length(answers.n_readers, 256)
    labels, (held, freedom) = padded_length(n_labels, 256), answers.held_chances()
    data = _PaddedRankings(
        _Picks(*(pad(1.0 * column, n_rows, 1) for column in _Picks.of(answers, guesses))),
        row_candidate=pad(answers.candidate, n_rows),
        row_reader=pad(rows.reader % readers, n_rows),
        row_weight=pad(answers.weight, n_rows),
        row_taught=pad(answers.weight * answers.teaches[rows.case], n_rows),
        row_is_below=pad(~rows.unseen, n_rows),
        case=pad(candidates.case, n_candidates, n_cases - 1),
        label=pad(candidates.label % labels, n_candidates, labels - 1),
        may_be_true=pad(candidates.may_be_true, n_candidates),
        start=pad(candidates.normalised(wins * candidates.may_be_true), n_candidates),
        held=pad(held, n_candidates),
        case_freedom=pad(freedom, n_cases),
        reader_votes=np.bincount(rows.reader % readers, answers.votes, readers) > 0,
        label_prior=pad(np.ones(n_labels), labels),
    )
    found = _fit(not answers.is_dense, jax.device_put(data, device))
    knows, base_rates = (np.asarray(values, np.float64) for values in found)
    knows, base_rates = knows[: answers.n_readers + 1], base_rates[:n_labels]
    return _with_silence(Skills(knows, base_rates, guesses, np.zeros(n_labels)), answers)


@program(n_fixed=1)
def _fit(has_rest: bool, data: _PaddedRankings) -> tuple[Array, Array]:
    """Return the skills and the base rates. A reader with no rows gets the study's skill."""
    n_cases, n_readers, n_labels = map(
        len, (data.case_freedom, data.reader_votes, data.label_prior)
    )
    picks, is_rest = data.picks, data.label == n_labels - 1
    freedom = take(data.case_freedom, data.case)

    def per_case(values: Float[Array, "candidate"]) -> Float[Array, "candidate"]:
        return take(sum_by(data.case, values, n_cases), data.case)

    def shares_of(base_rates: Float[Array, "label"]) -> Float[Array, "candidate"]:
        own = take(base_rates, data.label)
        return jnp.where(is_rest, jnp.maximum(1 - per_case(own), 1e-7) if has_rest else 1, own)

    def sweep(_: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        chances, knows, base_rates = state
        # Equation 26. The labels of a case's REST divide its chance by their base rates.
        rest = is_rest * chances / shares_of(base_rates)
        own = chances - per_case(rest) * take(base_rates, data.label) if has_rest else chances
        counts = sum_by(data.label, own * ~is_rest, n_labels) + base_rates * rest.sum()
        counts = jnp.maximum(counts, 0) + data.label_prior
        base_rates = counts / counts.sum()

        skill, true = take(knows, data.row_reader), take(chances, data.row_candidate)
        all_miss = jnp.exp(picks.n_tied * take(jnp.log1p(-knows), data.row_reader))
        ratio = 1 + picks.n_beaten * (1 - all_miss) / picks.n_tied
        knew = true * picks.n_beaten * skill * all_miss / (1 - skill) / ratio
        tried = knew + true * picks.n_missed + data.row_is_below
        knew = sum_by(data.row_reader, data.row_taught * knew, n_readers)
        tried = sum_by(data.row_reader, data.row_taught * tried, n_readers)
        voters = data.reader_votes
        usual = (knew.sum(where=voters) + 2 * _UNTESTED_SKILL) / (tried.sum(where=voters) + 2)
        knows = (knew + PRIOR_PICKS * usual) / (tried + PRIOR_PICKS)
        knows = knows.at[-1].set(usual).clip(_LEAST_SKILL, _MOST_SKILL)

        ratios = data.row_weight * picks.log_ratios(take(jnp.log1p(-knows), data.row_reader))
        logs = sum_by(data.row_candidate, ratios, len(chances)) + jnp.log(shares_of(base_rates))
        logs = jnp.where(data.may_be_true, logs, -1e30)
        highest = take(max_parts([(data.case, logs)], n_cases, -1e30), data.case)
        odds = jnp.exp(logs - highest) * data.may_be_true
        chances = odds / jnp.maximum(per_case(odds), 1e-30)
        return data.held + freedom * chances, knows, base_rates

    start = data.start, jnp.full(n_readers, 0.5), data.label_prior / data.label_prior.sum()
    _, knows, base_rates = jax.lax.fori_loop(0, SWEEPS, sweep, start)
    return knows, base_rates


def _with_silence(skills: Skills, answers: Answers) -> Skills:
    """Refit the readers who give one label or abstain, as rules do. Their silence is evidence too.

    Find how often each answers where their label is true, and where it is not. The odds ratio of
    the two becomes their skill. What is left is the same in every case.
    """
    rows = answers.places.rows
    own = np.flatnonzero(answers.is_one_sided & (answers.places.n_listed == 1) & ~rows.unseen)
    if not len(own):
        return skills
    readers, first, reader = np.unique(rows.reader[own], return_index=True, return_inverse=True)
    label, part = rows.label[own[first]], answers.weight[own] / rows.weight[own].clip(1)
    rate, guess, usual = skills.base_rates[label], skills.guesses[label], skills.knows[-1]
    n_true, n_false = (answers.n_cases * share + PRIOR_PICKS + 1 for share in (rate, 1 - rate))
    # Their answers start from a few that are as often right as the usual reader's.
    due = rate * (usual + (1 - usual) * guess) / (rate * usual + (1 - usual) * guess)
    for _ in range(_SILENCE_SWEEPS):
        right = np.bincount(reader, part * skills.chances(answers)[answers.candidate[own]])
        wrong = np.bincount(reader, part) - right
        if_true = np.minimum((right + PRIOR_PICKS * due) / n_true, 0.95)
        if_false = np.clip((wrong + PRIOR_PICKS * (1 - due)) / n_false, 1e-9, if_true)
        silent = (1 - if_true) / (1 - if_false)
        ratio, knows = if_true / if_false / silent, skills.knows.copy()
        knows[readers] = np.minimum((ratio - 1) / (ratio + 1 / guess - 1), _MOST_SKILL)
        silence = np.bincount(label, np.log(silent), answers.n_labels)
        skills = skills._replace(knows=knows, silence=silence)
    return skills
