# The turbulent wake of a sphere at Reynolds number 3,700, on a grid of five levels.
#
#   lbm-solve sphere-wake.yaml --dry-run     # draws the levels, and lists their cost
#   lbm-solve sphere-wake.yaml
#
# It takes four minutes on an H200. A uniform grid of the finest cells would have 38 billion of them.
# The mean of cx in output/sphere-wake/forces/sphere.csv is the drag coefficient. It comes out 5.5%
# below the published 0.394: see docs/validation.md.

constants:              # Lengths are in diameters.
  across: 12            # Cells of level 0 across the sphere. Level 4 has 16 times as many.

domain:
  origin: [-8, -6.5, -6.5]
  size: [32, 13, 13]
  spacing: 1 / across
  refine:
    - {level: 4, around: sphere, distance: 0.08}   # The boundary layer decides the drag.
    - {level: 3, shape: cylinder, axis: x, center: [1.15, 0, 0], length: 3.7, radius: 0.85}
    - {level: 2, shape: cylinder, axis: x, center: [2.05, 0, 0], length: 5.9, radius: 1.15}
    - {level: 1, shape: cylinder, axis: x, center: [3.25, 0, 0], length: 9.5, radius: 1.7}

fluid:
  reynolds: 3700

reference:
  velocity: 1
  length: 1
  area: pi / 4

method:
  lattice_velocity: 0.1

initial:
  velocity: [1, "0.05 * noise() * exp(-x^2 - y^2 - z^2)", 0]   # The noise breaks the symmetry.

boundaries:
  x_min: {type: velocity, velocity: [1, 0, 0]}
  x_max: {type: pressure, sponge: 5}
  y_min: {type: slip}
  y_max: {type: slip}
  z_min: {type: slip}
  z_max: {type: slip}

bodies:
  sphere: {shape: sphere, center: [0, 0, 0], radius: 0.5}

run:
  time: 200

output:
  images:
    - {every_time: 50, quantity: vorticity, plane: {z: 0}, range: [-8, 8], region: {min: [-1, -2, -2], max: [7, 2, 2]}}
    - {view: auto}
  forces: {every_time: 0.25}
  probes:
    wake: {at: [[4, 0, 0], [5, 0, 0], [6, 0, 0]], every_time: 0.25}
  surfaces: {sphere: true}
