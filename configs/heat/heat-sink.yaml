# An aluminium heat sink that gives 1 W to air in a duct. Metres, seconds and degrees Celsius.
#
#   lbm-solve heat-sink.yaml --set constants.cell=0.001 --set method.collision=cumulant   # a first look, under-resolved
#   lbm-solve heat-sink.yaml
#
# The probe `chip` has the temperature under the base. See docs/heat.md.

constants:
  cell: 0.00025
  air: 1200             # Its heat capacity, in J / (m^3 K).
  watts: 1
  capacity: 1           # Aluminium has 2,000 times the air's. The steady state is the same, and comes sooner.

domain: {size: [0.06, 0.02, 0.016], spacing: cell}

fluid: {viscosity: 1.5e-5, density: 1.2}

scalars:
  T: {diffusivity: 0.026 / air, initial: 20}

method: {max_velocity: 1}

boundaries:
  x_min: {type: velocity, velocity: [0.3, 0, 0], time_factor: "min(t / 0.02, 1)", scalars: {T: {value: 20}}}
  x_max: pressure
  z_min:
    - name: chip
      where: x > 0.02 && x < 0.03 && y > 0.005 && y < 0.015
      scalars: {T: {flux: watts / air / 0.01^2}}

bodies:
  base:
    shape: box
    min: [0.015, 0.003, 0]
    max: [0.035, 0.017, 0.003]
    scalars: &aluminium {T: {diffusivity: 208 / air / capacity, capacity: capacity}}
  left: {shape: box, min: [0.015, 0.003, 0.003], max: [0.035, 0.005, 0.014], scalars: *aluminium}
  middle: {shape: box, min: [0.015, 0.009, 0.003], max: [0.035, 0.011, 0.014], scalars: *aluminium}
  right: {shape: box, min: [0.015, 0.015, 0.003], max: [0.035, 0.017, 0.014], scalars: *aluminium}

run: {time: 5, steady: 1e-5}

output:
  forces: false
  images:
    - {quantity: T, plane: {z: 0.008}}
    - {quantity: T, plane: y}
    - {view: auto, surface: T_flux}
  probes:
    chip: {at: [0.025, 0.01, 0], every_time: 0.02}
