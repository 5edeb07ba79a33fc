"""Gains by age in real time: `tally` counts them, `views` fits the two curves, and `falls` tests those."""
