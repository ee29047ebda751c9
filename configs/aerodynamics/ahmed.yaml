# The Ahmed body, a simplified car, at 40 m/s over a floor at rest. Metres and seconds.
#
#   lbm-solve ahmed.yaml --dry-run                  # draws the levels, and lists their cost
#   lbm-solve ahmed.yaml --set constants.cell=0.008 --set run.time=0.3   # a first look
#   lbm-solve ahmed.yaml                            # 3.5 minutes on an H200
#
# The drag coefficient is the mean of cx in output/ahmed/forces/car.csv. See docs/tutorial.md.

constants:
  cell: 0.0025          # At the body. The far field's cells are 16 times as large.

domain:                 # The body blocks 1.8% of the tunnel.
  origin: [-2.56, -1.6, 0]
  size: [8.96, 3.2, 1.92]
  spacing: 16 * cell
  refine:
    - {level: 4, around: car, distance: 0.03}
    - {level: 4, shape: box, min: [0.75, -0.23, 0], max: [1.15, 0.23, 0.37]}
    - {level: 4, shape: box, min: [-0.05, -0.23, 0], max: [0.75, 0.23, 0.05]}
    - {level: 3, shape: box, min: [-0.2, -0.3, 0], max: [1.7, 0.3, 0.45]}
    - {level: 2, shape: box, min: [-0.5, -0.45, 0], max: [2.6, 0.45, 0.6]}

fluid: {viscosity: 1.5e-5, density: 1.2}

reference:
  velocity: 40
  length: 1.044
  area: {projected: car, along: x}

method:
  lattice_velocity: 0.08

initial:
  velocity: [40, "2 * noise() * exp(-10 * ((x - 1.2)^2 + y^2 + z^2))", 0]   # Breaks the symmetry.

boundaries:
  x_min: {type: velocity, velocity: [40, 0, 0], sponge: 0.8}
  x_max: {type: pressure, sponge: 1.6}
  y_min: slip
  y_max: slip
  z_min:
    - {where: x < -1.5, type: slip}
    - {name: floor, wall_model: true}
  z_max: slip

bodies:
  car: {shape: mesh, file: ahmed.obj, boundary: {wall_model: true}}

run:
  time: 1.2             # The air passes the body 46 times.

output:
  forces: {every_time: 0.0005}
  images:
    - {quantity: speed, plane: {y: 0}, range: [0, 55], region: {min: [-0.4, -1, 0], max: [2.4, 1, 0.6]}}
    - {view: auto, surface: cp, mean: true}
    - {view: auto, size: [1600, 700]}
  averages: {start_time: 0.15, sample: {every_time: 0.001}, region: {min: [-0.3, -0.4, 0], max: [2, 0.4, 0.6]}}
  fields: false
  surfaces:
    car: {average: true, quantities: [cp, wall_shear, y_plus]}
