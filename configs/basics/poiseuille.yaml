# Plane Poiseuille flow: a body force drives fluid between two plates.
#
#   lbm-solve poiseuille.yaml
#
# The exact profile is ux = 4 peak y (height - y) / height^2. The default collision (TRT)
# reproduces it to rounding: compare with output/poiseuille/probes/profile.csv.

constants:            # Any number below may be a formula of these.
  height: 1
  peak: 1             # The speed on the centre line.
  nu: 0.1
  rows: 32

domain:
  size: [2 * height, height]
  spacing: height / rows
  periodic: [x]       # What leaves on the right enters on the left. The y faces are walls.

fluid:
  viscosity: nu
  acceleration: [8 * nu * peak / height^2, 0]

reference:
  velocity: peak      # No boundary moves, so this is what sets the time step.
  length: height

method:
  precision: double

run:
  time: 100
  steady: 1e-12       # Stop as soon as the flow changes by less than this in 1,000 steps.

output:
  probes:
    # One point at the centre of each row of cells.
    profile:
      from: [height, 0.5 * height / rows]
      to: [height, height - 0.5 * height / rows]
      points: rows
