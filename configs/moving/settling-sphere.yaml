# A nylon sphere that sinks through silicone oil, at Re 31.9 (ten Cate et al., Phys. Fluids 14, 2002).
# Metres, seconds and kilograms.
#
#   lbm-solve settling-sphere.yaml --set constants.cell=0.00125    # a first look, which a CPU can take
#   lbm-solve settling-sphere.yaml
#
# forces/sphere.csv has its height `z` and its speed `uz`. See docs/moving-bodies.md.

constants: {cell: 0.000625, oil: 960, viscosity: 0.058}

domain: {size: [0.1, 0.1, 0.16], spacing: cell}

fluid: {density: oil, viscosity: viscosity / oil, gravity: [0, 0, -9.81]}

bodies:
  sphere:
    shape: sphere
    center: [0.05, 0.05, 0.1275]
    radius: 0.0075
    motion: {free: true, density: 1120}

run: {time: 1.5}

output:
  images: {quantity: speed, plane: y, range: [0, 0.12], every_time: 0.05, film: sinking.png}
