# Steady flow past a sphere at Reynolds number 100.
#
#   mpirun -n 4 lbm-solve sphere.yaml
#
# The drag coefficient is the column cx of output/sphere/forces/sphere.csv. In open fluid it is
# about 1.09. This tunnel is narrow and coarse, to suit a laptop, and gives 1.24. On a GPU, try
#
#   lbm-solve sphere.yaml --set constants.width=10 --set constants.across=32

constants:              # Lengths are in diameters.
  width: 4
  across: 12            # Cells across the sphere.

domain:
  origin: [-0.75 * width, -width / 2, -width / 2]
  size: [2.5 * width, width, width]
  spacing: 1 / across

fluid:
  reynolds: 100

reference:
  velocity: 1
  length: 1
  area: pi / 4

method:
  collision: recursive  # Stays stable on a coarse grid.
  lattice_velocity: 0.08

initial:
  velocity: [1, 0, 0]

boundaries:
  x_min: {type: velocity, velocity: [1, 0, 0]}
  x_max: {type: pressure, sponge: width / 2}
  y_min: {type: slip}   # Sides without friction.
  y_max: {type: slip}
  z_min: {type: slip}
  z_max: {type: slip}

bodies:
  sphere: {shape: sphere, center: [0, 0, 0], radius: 0.5}

run:
  time: 20

output:
  probes:
    # The wake's bubble ends where ux turns positive again.
    wake: {from: [0.5, 0, 0], to: [4, 0, 0], points: 71}
