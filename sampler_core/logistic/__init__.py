"""Multinomial logistic regression: the discriminative reading of documents.

`features` turns words and embeddings into columns, and `regression` fits their coefficients.
"""
