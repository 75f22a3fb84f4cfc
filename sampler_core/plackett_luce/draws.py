"""Draw the shares of a pack of races, in the fastest form that is safe."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import numpy as np
from numpy.typing import NDArray

from sampler_core.chains import THREADS, Kernel, run_chains
from sampler_core.plackett_luce.kernel import GIBBS
from sampler_core.plackett_luce.packing import pack
from sampler_core.plackett_luce.races import Race
from sampler_core.plackett_luce.rooms import LITTLE_WORK, Size
from sampler_core.positives import Log, Plain

# Plain numbers are trusted while every share stays above this, and tried from this prior shape up.
LEAST_PLAIN_SHARE, LEAST_PLAIN_SHAPE = 1e-25, 0.25


def draw_log_shares(
    races: Sequence[Race],
    room: Size,
    random: np.random.Generator,
    device: jax.Device,
    *,
    chains: int,
    warmup: int,
    draws: int,
) -> NDArray[np.float32]:
    """Return [slot, chain, draw]. Plain numbers serve unless they near underflow."""
    some_chains = partial(
        run_chains,
        data=pack(races, room, device),
        quantities=sum(len(race.picks) for race in races),
        warmup=warmup,
        draws=draws,
    )

    def run(kernel: Kernel) -> NDArray[np.float32]:
        if device.platform != "cpu" or sum(room) <= LITTLE_WORK:
            return some_chains(kernel, random=random, chains=chains)
        # So large a case tends to be alone, and would leave the other cores idle.
        with ThreadPoolExecutor(THREADS) as threads:
            each = threads.map(
                lambda own: some_chains(kernel, random=own, chains=1), random.spawn(chains)
            )
            return np.concatenate(list(each), axis=1)

    if min(min(race.prior_shapes) for race in races) >= LEAST_PLAIN_SHAPE:
        log_shares = run(GIBBS[Plain])
        if log_shares.min() > np.log(LEAST_PLAIN_SHARE):
            return log_shares
    log_shares = run(GIBBS[Log])
    if not np.isfinite(log_shares).all():
        raise FloatingPointError("the sampler drew a value that is not finite; this is a bug")
    return log_shares
