from sampler_core.naive_bayes.chains import pair_by_overlap as match

__all__ = ["match"]
