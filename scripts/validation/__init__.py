"""The validation suite: lbm-solve against exact solutions and published results."""
