"""Ridge regression, with the penalty that best predicts each row from the others."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Float

# As multiples of a feature's mean square. The largest leaves next to nothing of any feature.
_PENALTIES = np.geomspace(0.3, 1e5, 24)


class Ridge(NamedTuple):
    """The fitted weights, and what each row's target is predicted to be when it is left out."""

    weights: Float[np.ndarray, "feature"]
    held_out: Float[np.ndarray, "row"]


def fit_ridge(
    features: Float[np.ndarray, "row feature"], targets: Float[np.ndarray, "row"]
) -> Ridge:
    """Regress centred targets on centred features of like size."""
    left, sizes, right = np.linalg.svd(features, full_matrices=False)
    penalties = _PENALTIES[:, None] * max(np.mean(features**2), 1e-12)
    kept, along = sizes**2 / (sizes**2 + penalties), left.T @ targets
    errors = (targets - (kept * along) @ left.T) / (1 - kept @ (left**2).T)
    best = (errors**2).sum(axis=1).argmin()
    return Ridge((sizes / (sizes**2 + penalties[best]) * along) @ right, targets - errors[best])
