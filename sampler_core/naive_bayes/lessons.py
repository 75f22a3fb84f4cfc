from sampler_core.naive_bayes.review import review_order as choose_lessons

__all__ = ["choose_lessons"]
