"""What each judge's votes are worth.

`panel` sets each judge against the ratings of the others, `habits` finds how closely they follow
those, `tastes` finds what they favour, `verdicts` flags the worst, and `weigh` puts it together.
"""
