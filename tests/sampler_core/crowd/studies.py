"""Small tools for the tests of learning: simulated votes, and the fits on their own."""

import numpy as np

from sampler_core import Ranking
from sampler_core.crowd.answers import find_answers
from sampler_core.crowd.screening import Roles
from sampler_core.plackett_luce.checks import NO_GOLD
from sampler_core.plackett_luce.rankings import as_columns


def vote(random, tables, truth, readers_a_case):
    """Each reader answers from their table [true, given]. Return a dict of rankings a case."""
    ends = np.cumsum(tables, axis=2)
    return [
        {
            int(reader): Ranking([[int(ends[reader, label].searchsorted(random.random()))]])
            for reader in random.choice(len(tables), readers_a_case, replace=False)
        }
        for label in truth
    ]


def one_coin(accuracy, n_labels):
    return np.where(np.eye(n_labels), accuracy, (1 - accuracy) / (n_labels - 1))


def columns_of(cases):
    columns = as_columns(case.values() for case in cases)
    readers = np.array([reader for case in cases for reader in case])
    return columns._replace(reader=readers[columns.ranking])


def answers_of(cases, n_labels, *, gold=None, is_dense=True):
    """Lay out cases whose readers are all believed."""
    columns = columns_of(cases)
    n = int(columns.reader.max()) + 1
    roles = Roles(np.ones(n + 1, bool), np.ones(n + 1, bool), np.zeros(n + 1, bool))
    gold = np.full(len(cases), NO_GOLD) if gold is None else gold
    return find_answers(columns, gold, roles, n_labels, is_dense=is_dense)
