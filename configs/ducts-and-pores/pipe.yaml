# Water enters a round pipe at a uniform speed and develops a parabolic profile. SI units.
#
#   mpirun -n 4 lbm-solve pipe.yaml
#
# Far downstream the speed on the axis is twice the mean, and the pressure falls by
# 32 density viscosity mean / diameter^2 = 1.6 Pa per metre: see output/pipe/probes/axis.csv.
# This coarse grid and long time step fall 4% short of that speed.

constants:
  diameter: 0.01
  mean: 0.005           # The Reynolds number is 50.

domain:
  origin: [0, -diameter / 2, -diameter / 2]
  size: [6 * diameter, diameter, diameter]
  spacing: diameter / 16

fluid:
  viscosity: 1e-6
  density: 1000

method:
  max_velocity: 2 * mean    # The fastest flow is inside the pipe, not at a boundary.
  lattice_velocity: 0.1

boundaries:
  x_min: {type: velocity, velocity: [mean, 0, 0], time_factor: 1 - exp(-t^2)}
  x_max: {type: pressure, pressure: 0}

bodies:
  # `invert` puts the fluid inside. It works on a mesh too, for flow through a part.
  wall: {shape: cylinder, center: [0, 0, 0], radius: diameter / 2, axis: x, invert: true}

run:
  time: 100
  steady: 1e-4

output:
  probes:
    axis: {from: [0, 0, 0], to: [6 * diameter, 0, 0], points: 61}
    profile: {from: [5 * diameter, -diameter / 2, 0], to: [5 * diameter, diameter / 2, 0], points: 17}
