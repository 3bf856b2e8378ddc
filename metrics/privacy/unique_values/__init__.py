"""Categories and extremes that only one member has, and that the samples give away."""
