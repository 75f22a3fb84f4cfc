"""Each proof holds for the kernel, and fails for one that is broken on purpose."""

from functools import partial

import jax.numpy as jnp
import pytest

from sampler_core.mcmc.devices import as_for_a_gpu
from sampler_core.mcmc.positives import Plain
from sampler_core.plackett_luce import kernel, sampling
from tests.sampler_core.plackett_luce import checks

GIBBS = kernel.gibbs(Plain, 4)


def misreading(change):
    """A kernel that sees its data through `change`."""
    return GIBBS._replace(
        draw_noise=lambda key, pack, turn: GIBBS.draw_noise(key, change(pack), turn),
        step=lambda noise, state, pack, turn: GIBBS.step(noise, state, change(pack), turn),
    )


def one_more_pick(items):
    return misreading(lambda pack: pack._replace(item_shape=pack.item_shape + items(pack)))


FAVOURS_THE_FIRST_ITEM = one_more_pick(lambda pack: jnp.diff(pack.item_case, prepend=-1) > 0)
COUNTS_PADDING = one_more_pick(lambda pack: jnp.mean(pack.item_case == pack.item_case[-1]))
DOUBLES_THE_FIRST_EVENT = misreading(
    lambda pack: pack._replace(event_repeats=pack.event_repeats.at[0].multiply(2))
)
IGNORES_WEIGHTS = misreading(lambda pack: pack._replace(event_repeats=pack.event_repeats**0))
FORGETS_WHEN_TIES_FINISHED = GIBBS._replace(
    step=lambda noise, state, pack, turn: GIBBS.step(
        noise, state._replace(finishes=Plain(state.finishes.held * 0)), pack, turn
    )
)
ACCEPTS_EVERY_RESCALING = GIBBS._replace(
    step=lambda noise, state, pack, turn: GIBBS.step(
        noise._replace(
            exponentials=noise.exponentials.at[-4 * len(pack.case_shape) :].set(jnp.inf)
        ),
        *(state, pack, turn),
    )
)


def draw_from_the_prior(prior, state, pack, turn):
    shares = prior / prior.sum_by(pack.item_case, len(pack.case_shape))[pack.item_case]
    return state._replace(shares=shares, estimates=shares.held)


IGNORES_THE_READERS = GIBBS._replace(
    draw_noise=lambda key, pack, turn: GIBBS.init(key, pack).strengths, step=draw_from_the_prior
)

PROOFS = [
    (checks.first_choices_are_dirichlet, FAVOURS_THE_FIRST_ITEM),
    (checks.unanimous_readers_break_a_stick, FAVOURS_THE_FIRST_ITEM),
    (checks.small_cases_match_quadrature, FORGETS_WHEN_TIES_FINISHED),
    (checks.truth_ranks_evenly_among_draws, IGNORES_THE_READERS),
    (checks.names_do_not_matter, FAVOURS_THE_FIRST_ITEM),
    (checks.reader_order_does_not_matter, DOUBLES_THE_FIRST_EVENT),
    (checks.a_weight_is_a_repeated_reader, IGNORES_WEIGHTS),
    (checks.padding_and_neighbours_do_not_matter, COUNTS_PADDING),
]


@pytest.fixture
def assert_fails(monkeypatch):
    def assert_fails(check, broken):
        monkeypatch.setattr(kernel, "gibbs", lambda form, chains: broken)
        with pytest.raises(AssertionError):
            check()

    return assert_fails


@pytest.mark.parametrize(("check", "broken"), PROOFS, ids=[check.__name__ for check, _ in PROOFS])
def test_proof_holds_and_can_fail(check, broken, assert_fails):
    check()
    assert_fails(check, broken)


@pytest.mark.slow
def test_stiff_ties_hold_and_can_fail(assert_fails):
    checks.stiff_ties_match_quadrature()
    assert_fails(checks.stiff_ties_match_quadrature, ACCEPTS_EVERY_RESCALING)


@pytest.mark.parametrize("reliability", [1, 3])
@pytest.mark.slow
def test_dermatology_matches_the_reference(dermatology, reliability, assert_fails):
    check = partial(checks.dermatology_matches_the_reference, dermatology, reliability)
    check()
    assert_fails(check, FORGETS_WHEN_TIES_FINISHED)


@pytest.mark.parametrize(("prior_shape", "reliability"), [(0.2, 1), (3.0, 1), (1.0, 10)])
def test_quadrature_under_other_options(prior_shape, reliability):
    checks.small_cases_match_quadrature(prior_shape, reliability)


@pytest.mark.parametrize(("omitted", "prior_shape"), [("unseen", 1.0), ("below", 0.5)])
@pytest.mark.slow
def test_calibration_under_other_options(omitted, prior_shape):
    checks.truth_ranks_evenly_among_draws(omitted, prior_shape)


@pytest.mark.parametrize(
    "check", [*(check for check, _ in PROOFS[:4]), checks.stiff_ties_match_quadrature]
)
@pytest.mark.slow
def test_proof_holds_in_logs(check, monkeypatch):
    monkeypatch.setattr(sampling, "LEAST_PLAIN_SHAPE", float("inf"))
    check()


@pytest.mark.slow
def test_the_way_of_a_gpu_holds():
    with as_for_a_gpu():
        checks.small_cases_match_quadrature()
        checks.small_cases_match_quadrature(prior_shape=0.2, reliability=1)
