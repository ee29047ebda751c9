# The lid-driven cavity: a square box of fluid whose lid slides to the right.
#
#   mpirun -n 4 lbm-solve cavity.yaml
#
# Results go to output/cavity/; open report.html there. Any key can be changed for one run:
#
#   lbm-solve cavity.yaml --set fluid.reynolds=1000 --set 'domain.cells=[256, 256]' --set run.time=100

domain:
  size: [1, 1]        # Two lengths make a 2D case. Use any consistent units.
  cells: [128, 128]

fluid:
  reynolds: 100       # Sets the viscosity from the two reference values. Or give `viscosity`.

reference:
  velocity: 1
  length: 1

boundaries:           # A face that is not listed is a wall at rest.
  y_max: {type: wall, velocity: [1, 0]}

run:
  time: 30            # The lid travels 30 box lengths; the flow is steady by then.

output:
  # The velocity along both centre lines, which is what papers tabulate.
  probes:
    vertical: {from: [0.5, 0], to: [0.5, 1], points: 129}
    horizontal: {from: [0, 0.5], to: [1, 0.5], points: 129}
