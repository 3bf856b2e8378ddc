# SDV's hierarchical model, for related tables only
_target_: synthboard.generators.sdv.hma.Hma
