# The vortex street of cylinder.yaml on a grid of three levels, which has twice its cells across the
# cylinder.
#
#   lbm-solve cylinder-levels.yaml --dry-run     # draws the levels, and lists their cost
#   lbm-solve cylinder-levels.yaml
#
# The converged peaks of cx and cy in output/cylinder-levels/forces/cylinder.csv are 3.227 and 0.987.

constants:
  diameter: 0.1
  height: 0.41
  mean: 1               # The mean speed of the inflow.
  across: 10            # Cells of level 0 across the cylinder. Level 2 has four times as many.

domain:
  size: [2.2, height]
  spacing: diameter / across
  refine:
    - {level: 2, around: cylinder, distance: 0.5 * diameter}
    - {level: 1, shape: box, min: [0.04, 0], max: [1, height]}

fluid:
  reynolds: 100

reference:
  velocity: mean
  length: diameter
  area: diameter        # In 2D, forces are per unit depth and the area is a length.

boundaries:
  x_min:
    type: velocity
    velocity: [6 * mean * y * (height - y) / height^2, 0]   # A parabola.
    time_factor: (1 + tanh(10 * t - 5)) / 2                 # A gentle start makes little sound.
  x_max:
    type: pressure
    sponge: 0.5         # Absorbs sound, which would ring in the channel. Ignore the flow inside it.

bodies:
  cylinder: {shape: cylinder, center: [0.2, 0.2], radius: diameter / 2}

run:
  time: 10

output:
  images: {every_time: 1, quantity: vorticity, range: [-40, 40]}
  probes:
    wake: {at: [[0.6, 0.2]], every_time: 0.01}
