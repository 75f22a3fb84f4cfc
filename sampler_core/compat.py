"""The interfaces of the two programs that Plausibly replaces, without their faults."""

from sampler_core.naive_bayes.compat import GibbsSampler, generate_corpus, multinomial_sample
from sampler_core.plackett_luce.compat import GibbsSamplerPlackettLuce

__all__ = ["GibbsSampler", "GibbsSamplerPlackettLuce", "generate_corpus", "multinomial_sample"]
