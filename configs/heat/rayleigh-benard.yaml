# Rayleigh-Benard convection: a layer of air heated from below breaks into rolls.
#
#   mpirun -n 4 lbm-solve rayleigh-benard.yaml
#
# The Nusselt number is the column T of output/rayleigh-benard/fluxes/y_min.csv over the width.
# Below a Rayleigh number of 1708 the layer stays at rest and it is 1.

constants:
  rayleigh: 2e4
  prandtl: 0.71
  width: 4

domain:
  size: [width, 1]
  spacing: 1 / 48
  periodic: [x]

fluid:
  viscosity: prandtl

method:
  max_velocity: sqrt(rayleigh * prandtl)    # The free-fall speed.
  lattice_velocity: 0.1

scalars:
  T:
    diffusivity: 1
    initial: 1 - y + 0.01 * noise()         # The noise starts the rolls. It is the same every run.
    buoyancy: {gravity: [0, -rayleigh * prandtl], expansion: 1, reference: 0.5}

boundaries:
  y_min: {type: wall, scalars: {T: {value: 1}}}
  y_max: {type: wall, scalars: {T: {value: 0}}}

run:
  time: 1

output:
  images: {every_time: 0.1, quantity: T, range: [0, 1]}
