"""Learning across cases, on eleven crowd studies and on dermatology, beside crowd-kit."""
