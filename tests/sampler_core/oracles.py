"""The right answers, by routes that share no code with the sampler."""

import itertools
import math

import numpy as np


def log_likelihood(rankings, shares):
    """By the definition, summing over every order of each tie: [..., label] -> [...]."""
    total = np.zeros(shares.shape[:-1])
    for ranking in rankings:
        listed = [label for group in ranking.groups for label in group]
        left = set(listed if ranking.omitted == "unseen" else range(shares.shape[-1]))
        for group in ranking.groups:
            chance = 0
            for order in itertools.permutations(group):
                chance = chance + math.prod(
                    shares[..., label] / shares[..., sorted(left - set(order[:k]))].sum(axis=-1)
                    for k, label in enumerate(order)
                )
            total += ranking.weight * np.log(chance)
            left -= set(group)
    return total


def quadrature(rankings, shapes, reliability=1, rates=None):
    """Shares [point, label] of 2 or 3 labels on a grid of log ratios, and posterior weights."""
    shapes = np.asarray(shapes, float)
    rates = np.ones(len(shapes)) if rates is None else np.asarray(rates)
    axis = np.sinh(np.linspace(-5, 5, 401))  # fine near 0, and out to e^±74
    grid = np.stack(np.meshgrid(*[axis] * (len(shapes) - 1), [0.0]), axis=-1).reshape(
        -1, len(shapes)
    )
    shares = np.exp(grid) / np.exp(grid).sum(axis=1, keepdims=True)
    log_prior = np.log(shares) @ shapes - shapes.sum() * np.log(shares @ rates)
    log_cell = np.log1p(grid**2).sum(axis=1) / 2
    weights = log_prior + log_cell + reliability * log_likelihood(rankings, shares)
    weights = np.exp(weights - weights.max())
    return shares, weights / weights.sum()


def unanimous_means(n_labels, readers, shape):
    """When all rank alike, the k-th label's share of what remains is Beta(n + a, (K - k)a)."""
    later = shape * np.arange(n_labels - 1, -1, -1)
    taken = (readers + shape) / (readers + shape + later)
    return taken * np.cumprod([1, *(later / (readers + shape + later))[:-1]])


def top_chances(shares, k):
    """How often each label is among the k largest: [draw, label] -> [label]."""
    return (np.argsort(np.argsort(-shares)) < k).mean(axis=0)


def by_label(posterior, name):
    """A posterior's values in the order of the labels' numbers."""
    return getattr(posterior, name)[..., np.argsort(posterior.labels)]


def enumerate_labels(counts, class_prior, word_prior, known=None, priors=None):
    """Naive Bayes by summing over every labelling of a tiny corpus: [document, class]."""

    def log_beta(shapes):
        return sum(map(math.lgamma, shapes)) - math.lgamma(sum(shapes))

    counts, n_classes, priors = np.asarray(counts), len(class_prior), priors or {}
    word_prior = np.broadcast_to(word_prior, (n_classes, counts.shape[1]))
    choices = [range(n_classes) if k < 0 else [k] for k in known or [-1] * len(counts)]
    marginals = np.zeros((len(counts), n_classes))
    for labels in map(np.array, itertools.product(*choices)):
        sizes = np.bincount(np.delete(labels, list(priors)), minlength=n_classes)
        log = log_beta(class_prior + sizes)
        log += sum(
            log_beta(word_prior[k] + counts[labels == k].sum(axis=0)) for k in range(n_classes)
        )
        chance = math.prod(row[labels[document]] for document, row in priors.items())
        marginals[np.arange(len(counts)), labels] += chance * math.exp(log)
    return marginals / marginals.sum(axis=1, keepdims=True)


def stein_errors(rankings, shares):
    """Test draws [draw, label] under a flat prior, however large the case. Returns z-scores.

    With g the slope of the log posterior along a label's log strength x, a right sample has
    E[g] = 0, which fixes its place, and E[g (x - mean x)] = -1, which fixes its spread.
    """
    n, k = shares.shape
    logs = np.log(shares.astype(float))
    moved = np.exp(logs + 1e-6 * np.vstack([np.eye(k), np.zeros(k)])[:, None])
    moved /= moved.sum(axis=-1, keepdims=True)
    density = log_likelihood(rankings, moved) + np.log(moved).sum(axis=-1)
    slopes = (density[:-1] - density[-1]).T / 1e-6
    centred = logs - logs.mean(axis=1, keepdims=True)
    spreads = slopes * (centred - centred.mean(axis=0)) + (1 - 1 / k)
    terms = np.hstack([slopes, spreads])
    return terms.mean(axis=0) / terms.std(axis=0) * math.sqrt(n)
