import jax
import jax.numpy as jnp
import numpy as np
import pytest

from sampler_core.mcmc.chains import Kernel, run_chains
from sampler_core.mcmc.devices import find_device

# It watches its turn, the turn that its noise was drawn for, that noise, and how far it has come.
COUNTER = Kernel(
    init=lambda key, data: jnp.zeros(4),
    draw_noise=lambda key, data, turn: jnp.array([turn, jax.random.uniform(key)]),
    step=lambda noise, state, data, turn: jnp.array([turn, *noise, state[3] + 1]),
    watch=lambda state: state[:, None],
)


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(
    ("sweeps", "keep", "end"), [(5, 4, 50), (150, 100, 150), (134, 61, 150), (127, 7, 150)]
)
def test_keeps_the_last_sweeps_of_whole_calls(sweeps, keep, end, on_device):
    random = np.random.default_rng(0)
    chains = run_chains(COUNTER, None, random, sweeps=sweeps, keep=keep, on_device=on_device)
    turns, drawn_for, noise, _ = np.asarray(chains.draws)[..., 0].T
    assert turns.tolist() == drawn_for.tolist() == list(range(end - keep, end))
    assert len(np.unique(noise)) == keep


def test_chains_go_on_from_their_state_with_fresh_noise():
    random = np.random.default_rng(0)
    before = run_chains(COUNTER, None, random, sweeps=100, keep=80)
    after = run_chains(COUNTER, None, random, sweeps=100, keep=160, before=before)
    *_, noise, count = after.draws[..., 0].T
    assert count.tolist() == list(range(41, 201))
    assert len(np.unique(noise)) == 160
    assert 0.5 not in noise


def test_a_missing_gpu_is_an_error():
    if find_device("auto").platform == "gpu":
        pytest.skip("there is a GPU")
    with pytest.raises(ValueError, match="no gpu"):
        find_device("gpu")
