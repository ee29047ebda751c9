# The lid-driven cavity in a cube, at Reynolds number 400.
#
#   mpirun -n 4 lbm-solve cavity3d.yaml
#
# The grid is small enough for a laptop. On a GPU, try
#
#   lbm-solve cavity3d.yaml --set 'domain.cells=[256, 256, 256]' --set fluid.reynolds=1000

domain:
  size: [1, 1, 1]     # Three lengths make a 3D case.
  cells: [64, 64, 64]

fluid:
  reynolds: 400

reference:
  velocity: 1
  length: 1

method:
  lattice_velocity: 0.1   # Cells that the lid moves per step. Smaller is slower and more accurate.

boundaries:           # The other five faces are walls at rest.
  y_max: {type: wall, velocity: [1, 0, 0]}

run:
  time: 30

output:
  # Open fields.xmf in ParaView to see these as a time series.
  fields: {every_time: 10, quantities: [velocity, pressure, vorticity]}
  probes:
    vertical: {from: [0.5, 0, 0.5], to: [0.5, 1, 0.5], points: 65}
    horizontal: {from: [0, 0.5, 0.5], to: [1, 0.5, 0.5], points: 65}
