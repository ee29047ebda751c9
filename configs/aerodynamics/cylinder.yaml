# A vortex street behind a cylinder in a channel, at Reynolds number 100: case 2D-2 of
# Schaefer & Turek (1996).
#
#   mpirun -n 4 lbm-solve cylinder.yaml
#
# output/cylinder/forces/cylinder.csv has the drag (cx) and the lift (cy). Their converged peaks are
# 3.227 and 0.987, at 3.018 cycles per unit time. For a closer match add --set constants.across=80.

constants:
  diameter: 0.1
  height: 0.41
  mean: 1               # The mean speed of the inflow.
  across: 20            # Cells across the cylinder.

domain:
  size: [2.2, height]
  spacing: diameter / across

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
