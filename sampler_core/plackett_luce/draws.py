"""Draw the shares of a pack of cases, in the fastest form that is safe."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import jax
import numpy as np

from sampler_core.mcmc.chains import Kernel, run_chains
from sampler_core.mcmc.positives import Log, Plain
from sampler_core.mcmc.threads import every_core
from sampler_core.plackett_luce.buckets import LITTLE_WORK, Size
from sampler_core.plackett_luce.events import Choices
from sampler_core.plackett_luce.kernel import GIBBS
from sampler_core.plackett_luce.packing import pack_cases

if TYPE_CHECKING:
    from jaxtyping import Float

# Plain numbers are trusted while every share stays above this, and tried from this prior shape up.
LEAST_PLAIN_SHARE, LEAST_PLAIN_SHAPE = 1e-25, 0.25


def draw_log_shares(
    cases: Sequence[Choices],
    bucket: Size,
    random: np.random.Generator,
    device: jax.Device,
    *,
    chains: int,
    warmup: int,
    draws: int,
) -> Float[np.ndarray, "item chain draw"]:
    """Sample the cases together. Plain numbers serve unless they near underflow."""
    some_chains = partial(
        run_chains,
        data=pack_cases(cases, bucket, device),
        quantities=sum(len(case.picks) for case in cases),
        warmup=warmup,
        draws=draws,
    )

    def run(kernel: Kernel) -> Float[np.ndarray, "item chain draw"]:
        if device.platform != "cpu" or sum(bucket) <= LITTLE_WORK:
            return some_chains(kernel, random=random, chains=chains)
        # So large a case tends to be alone, and would leave the other cores idle.
        with every_core() as threads:
            each = threads.map(
                lambda own: some_chains(kernel, random=own, chains=1), random.spawn(chains)
            )
            return np.concatenate(list(each), axis=1)

    if min(min(case.prior_shapes) for case in cases) >= LEAST_PLAIN_SHAPE:
        log_shares = run(GIBBS[Plain])
        if log_shares.min() > np.log(LEAST_PLAIN_SHARE):
            return log_shares
    log_shares = run(GIBBS[Log])
    if not np.isfinite(log_shares).all():
        raise FloatingPointError("the sampler drew a value that is not finite; this is a bug")
    return log_shares
