# A wind tunnel round a mesh: a toy car, 200 mm long, in slow air. Units are metres and seconds.
#
#   lbm-solve wind-tunnel.yaml --dry-run     # draws the car as the grid sees it
#   lbm-solve wind-tunnel.yaml
#
# The drag coefficient is the column cx of output/wind-tunnel/forces/car.csv. The grid is coarse, to
# suit a laptop; on a GPU add --set constants.cell=0.002. docs/tutorial.md puts your own part here.

constants:
  wind: 0.04
  cell: 0.008

domain:
  origin: [-0.256, -0.192, 0]
  size: [1.024, 0.384, 0.256]
  spacing: cell

fluid:
  viscosity: 1.5e-5     # Air. The Reynolds number on the car's length is 533.
  density: 1.2

reference:
  velocity: wind
  length: 0.2
  area: 0.084 * 0.062   # The car's frontal area. Coefficients are 2 F / (density velocity^2 area).

method:
  collision: cumulant   # Stays stable at low viscosity, where the default (trt) does not.

initial:
  velocity: [wind, 0, 0]

boundaries:
  x_min: {type: velocity, velocity: [wind, 0, 0]}
  x_max: {type: pressure, sponge: 0.2}            # The sponge absorbs sound from the sudden start.
  y_min: {type: slip}
  y_max: {type: slip}
  z_min: {type: wall, velocity: [wind, 0, 0]}     # A rolling road.
  z_max: {type: slip}

bodies:
  car:
    shape: mesh
    file: car.stl       # Relative to this file.
    scale: 0.001        # The mesh is in millimetres.
    translate: [0, 0, 0.014]

run:
  time: 8 * 0.2 / wind  # The air passes the car eight times.

output:
  fields: {quantities: [velocity, pressure, q_criterion]}
  images:
    - {quantity: speed, plane: {y: 0}}
    - {quantity: pressure, plane: {z: 0.05}}
    - {view: auto, surface: cp}
  averages: {start_time: 4 * 0.2 / wind}
