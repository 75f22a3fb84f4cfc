"""A package a model. `protocol` says what one is, and `registry` lists them."""
