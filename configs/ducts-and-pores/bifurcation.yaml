# Pulsatile blood through a bifurcation the size of a carotid artery. Metres, seconds and pascals.
#
#   lbm-solve bifurcation.yaml --dry-run                     # lists and draws the vessel's ends
#   lbm-solve bifurcation.yaml --set constants.cell=0.0004   # a first look, which a CPU can take
#   lbm-solve bifurcation.yaml
#
# Open output/bifurcation/surfaces/artery.xmf for the mean wall shear. See docs/ducts.md.

constants: {cell: 0.0002, beat: 0.8, blood: 1060}

domain: {origin: [-0.0168, -0.0116, -0.004], size: [0.04, 0.0252, 0.008], spacing: cell}

fluid:
  density: blood
  viscosity:            # Cho & Kensey, Biorheology 28, 1991.
    {model: carreau_yasuda, zero_shear: 0.056 / blood, infinite_shear: 0.00345 / blood, time: 3.313, a: 2, n: 0.3568}

method: {collision: cumulant}

initial: {pressure: 10500}   # Where the Windkessels start: near their pressure between two beats.

bodies:
  artery: {shape: mesh, file: bifurcation.obj, scale: 0.001, invert: true}

openings:
  common:
    body: artery
    near: [-0.016, 0, 0]
    type: velocity
    flow_rate: 6e-6     # The mean.
    profile: developed
    time_factor: min(t / 0.1, 1) * (1 - 0.5 * cos(2 * pi * t / beat - 0.5) - 0.35 * sin(4 * pi * t / beat - 4.2))
  internal:
    {body: artery, near: [0.0215, 0.0107, 0], type: windkessel, proximal_resistance: 5e8, compliance: 3e-10, distal_resistance: 2.6e9}
  external:
    {body: artery, near: [0.018, -0.009, 0], type: windkessel, proximal_resistance: 1e9, compliance: 1.2e-10, distal_resistance: 5.2e9}

run: {time: 3 * beat}

output:
  monitor: {every_time: beat / 200}
  forces: false
  images:
    - {quantity: speed, every_time: beat / 8}
    - {view: auto, surface: wall_shear, mean: true}
  averages: {start_time: 2 * beat, sample: {every_time: beat / 200}}
  surfaces:
    artery: {average: true, quantities: [pressure, wall_shear, osi]}
