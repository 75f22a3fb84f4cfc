"""What every sampler shares: the chain driver, diagnostics, random variates and arithmetic."""
