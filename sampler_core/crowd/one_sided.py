"""Readers who give one label or abstain, as rules do. Their silence is evidence too."""

import numpy as np

from sampler_core.crowd.answers import Answers
from sampler_core.crowd.skills import PRIOR_PICKS, Skills

_SWEEPS = 3


def hear_silence(skills: Skills, answers: Answers) -> Skills:
    """Find how often each such reader answers where their label is true, and where it is not.

    The odds ratio of the two becomes their skill. What is left is the same in every case.
    """
    rows, candidates = answers.places.rows, answers.candidates
    own = np.flatnonzero(answers.is_one_sided & (answers.places.n_listed == 1) & ~rows.unseen)
    if not len(own):
        return skills
    readers, first, reader = np.unique(rows.reader[own], return_index=True, return_inverse=True)
    label, part = rows.label[own[first]], answers.weight[own] / rows.weight[own].clip(1)
    rate, guess, usual = skills.base_rates[label], skills.guesses[label], skills.knows[-1]
    n_true, n_false = (
        len(answers.has_gold) * share + PRIOR_PICKS + 1 for share in (rate, 1 - rate)
    )
    # Their answers start from a few that are as often right as the usual reader's.
    due = rate * (usual + (1 - usual) * guess) / (rate * usual + (1 - usual) * guess)
    for _ in range(_SWEEPS):
        truths = candidates.chances(skills.evidence(answers), skills.base_rates)
        right = np.bincount(reader, part * truths[answers.candidate[own]])
        wrong = np.bincount(reader, part) - right
        if_true = np.minimum((right + PRIOR_PICKS * due) / n_true, 0.95)
        if_false = np.clip((wrong + PRIOR_PICKS * (1 - due)) / n_false, 1e-9, if_true)
        silent = (1 - if_true) / (1 - if_false)
        ratio, knows = if_true / if_false / silent, skills.knows.copy()
        knows[readers] = np.minimum((ratio - 1) / (ratio + 1 / guess - 1), 1 - 1e-4)
        silence = np.bincount(label, np.log(silent), answers.n_labels)
        skills = skills._replace(knows=knows, silence=silence)
    return skills
