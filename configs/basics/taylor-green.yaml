# The Taylor-Green vortex in 2D: a periodic array of vortices that decays by viscosity.
#
#   lbm-solve taylor-green.yaml
#
# The exact kinetic energy is 0.25 exp(-4 nu t): compare with output/taylor-green/monitor.csv.

constants:
  nu: 0.01

domain:
  size: [2 * pi, 2 * pi]
  cells: [128, 128]
  periodic: [x, y]

fluid:
  viscosity: nu

reference:
  velocity: 1
  length: 1

initial:              # Formulas of x and y. The pressure that matches the flow avoids sound waves.
  velocity: [sin(x) * cos(y), -cos(x) * sin(y)]
  pressure: (cos(2 * x) + cos(2 * y)) / 4

run:
  time: 20

output:
  images: {every_time: 5, quantity: vorticity, range: [-2, 2]}
