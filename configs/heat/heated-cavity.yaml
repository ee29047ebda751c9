# Natural convection in a square of air with a hot left wall and a cold right one
# (de Vahl Davis 1983).
#
#   mpirun -n 4 lbm-solve heated-cavity.yaml
#
# The side, the diffusivity and the temperature difference are all 1, so the column T of
# output/heated-cavity/fluxes/x_min.csv is the Nusselt number. The published value is 4.519.

constants:
  rayleigh: 1e5
  prandtl: 0.71

domain:
  size: [1, 1]
  cells: [96, 96]

fluid:
  viscosity: prandtl

method:
  # No boundary moves, so say what speed to expect. This is the free-fall speed, a safe bound.
  max_velocity: sqrt(rayleigh * prandtl)
  lattice_velocity: 0.1

scalars:
  T:
    diffusivity: 1
    initial: 1 - x
    # The acceleration is -gravity * expansion * (T - reference): warm fluid rises.
    buoyancy: {gravity: [0, -rayleigh * prandtl], expansion: 1, reference: 0.5}

boundaries:             # The floor and the ceiling are insulated walls.
  x_min: {type: wall, scalars: {T: {value: 1}}}
  x_max: {type: wall, scalars: {T: {value: 0}}}

run:
  time: 1
  steady: 1e-4

output:
  images:
    - {quantity: T}
    - {quantity: speed}
  probes:
    mid-height: {from: [0, 0.5], to: [1, 0.5], points: 97}
