"""The learnt membership attack: signals of each real row, and a model that weighs them."""
