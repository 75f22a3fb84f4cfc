"""Hiding some matches, and setting the chances from the others beside what happened."""

from dataclasses import replace

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.checks import Check, compare
from sampler_core.rao_kupper.likelihood import Expansion, chances, margin_of
from sampler_core.rao_kupper.matches import A_WINS, B_WINS, TIE, Matches
from sampler_core.rao_kupper.mode import climb
from sampler_core.rao_kupper.priors import Prior

# With more hidden, a check would fail for a gap too small to matter.
_HIDDEN_SHARE, _MOST_HIDDEN = 0.1, 4000
_CLEAREST = 0.25  # the share of the hidden matches whose favourite is called clear
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


def check_chances(
    matches: Matches,
    pairings: Int[np.ndarray, "row"],
    prompts: Int[np.ndarray, "row"],
    prior: Prior,
    mode: Float[np.ndarray, "parameter"],
    random: np.random.Generator,
) -> list[Check]:
    """Check the favourite, a clear favourite, a tie, and the side with the better record.

    `pairings` numbers each row's two labels, from 1, with a sign for the one that is `a`.
    """
    rows, outcomes, shown = _hide(matches, pairings, prompts, random)
    if not len(rows):
        return []
    mode = climb(shown, prior, mode)
    terms, hidden = Expansion(shown, mode), matches[rows]
    variances = prior.variances(terms.diagonal())
    spreads = np.sqrt(variances[hidden.a] + variances[hidden.b])
    leads = hidden.leads(mode)[:, None] + spreads[:, None] * _NODES
    a, b = np.array(chances(leads, margin_of(mode))) @ _NODE_WEIGHTS / _NODE_WEIGHTS.sum()
    claimed = np.stack([a, 1 - a - b, b])

    def check(name: str, picks: Int[np.ndarray, "hidden"], kept: np.ndarray | slice) -> Check:
        chance = claimed[picks, np.arange(len(rows))][kept]
        return compare(name, chance, (outcomes == picks)[kept], chance * (1 - chance))

    favourites, best = np.where(a >= b, A_WINS, B_WINS), np.maximum(a, b)
    checks = [
        check("favourite_wins", favourites, slice(None)),
        check("clear_favourite_wins", favourites, best >= np.quantile(best, 1 - _CLEAREST)),
        check("ties", np.full(len(rows), TIE), slice(None)),
    ]
    # One strength a label can't tell of a pair in which the weaker usually wins.
    numbers = np.unique(np.abs(pairings), return_inverse=True)[1]
    records = np.bincount(numbers, terms.scores * np.sign(pairings))[numbers[rows]]
    if (have_met := records != 0).any():
        ahead = np.where(records * pairings[rows] > 0, A_WINS, B_WINS)
        checks.append(check("head_to_head", ahead, have_met))
    return checks


def _hide(
    matches: Matches,
    pairings: Int[np.ndarray, "row"],
    prompts: Int[np.ndarray, "row"],
    random: np.random.Generator,
) -> tuple[Int[np.ndarray, "hidden"], Int[np.ndarray, "hidden"], Matches]:
    """Return the row and the outcome of each hidden match, and the matches that are left.

    Votes on the same two answers are not independent, so one stands for them and all are hidden.
    """
    keys = np.where(prompts < 0, -1 - np.arange(len(prompts)), np.abs(pairings))
    contests = np.unique(keys * (prompts.max() + 2) + prompts + 1, return_inverse=True)[1]
    sizes = np.where(
        prompts < 0, 1, np.maximum(np.bincount(contests, matches.weights), 1)[contests]
    )
    counts = matches.counts / sizes[:, None]
    whole = np.ceil(counts)
    share = min(_HIDDEN_SHARE, _MOST_HIDDEN / max(counts.sum(), 1e-300))
    picks = random.binomial(whole.astype(np.int64), share * counts / np.maximum(whole, 1))
    rows, outcomes = np.nonzero(picks)
    left = matches.counts * (1 - picks / np.maximum(whole, 1))
    left[(prompts >= 0) & np.isin(contests, contests[rows])] = 0
    times = picks[rows, outcomes]
    return rows.repeat(times), outcomes.repeat(times), replace(matches, counts=left)
