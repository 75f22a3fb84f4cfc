"""The sampling engine, which every sampler shares.

A sampler gives it a `Kernel`. `padding` and `packing` bring the data to a few shapes, `chains` runs
the kernel, `convergence` makes the chains longer until `diagnostics` pass them, and `summaries`
describes the draws on the device. The other modules are parts to build a kernel from.
"""
