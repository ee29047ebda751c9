# The permeability of a periodic pack of spheres, from creeping flow under a body force.
#
#   mpirun -n 4 lbm-solve sphere-pack.yaml
#
# The permeability is viscosity * mean_ux / acceleration, with mean_ux from the last row of
# output/sphere-pack/monitor.csv. With the numbers below it is mean_ux itself.
#
# For a scanned rock, use `lbm-solve permeability`: see docs/permeability.md.

constants:
  r: 0.3

domain:
  size: [1, 1, 1]
  cells: [48, 48, 48]
  periodic: [x, y, z]

fluid:
  viscosity: 1
  acceleration: [1, 0, 0]   # Weak enough that inertia plays no part.

method:
  relaxation_time: 1        # Sets the time step. With trt the result hardly depends on it.

bodies:                     # A body that crosses a periodic face comes back in at the other side.
  a: {shape: sphere, center: [0.02, 0.05, 0.00], radius: r}
  b: {shape: sphere, center: [0.55, 0.48, 0.04], radius: r}
  c: {shape: sphere, center: [0.47, 0.97, 0.52], radius: r}
  d: {shape: sphere, center: [0.98, 0.54, 0.46], radius: r}

run:
  steps: 20000
  steady: 1e-5

output:
  images: [{quantity: ux}, {view: auto, isosurface: ux}]
