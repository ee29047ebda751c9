# The Taylor-Green vortex in 3D at Reynolds number 1,600: smooth vortices that break into turbulence.
#
#   lbm-solve taylor-green3d.yaml --set constants.cells=64     # a first look, which a CPU can take
#   lbm-solve taylor-green3d.yaml
#
# output/taylor-green3d/vortices.png is a film, which a browser plays. See docs/pictures.md.
constants: {cells: 256}
domain: {size: [2 * pi, 2 * pi, 2 * pi], cells: [cells, cells, cells], periodic: [x, y, z]}
fluid: {viscosity: 1 / 1600}
method: {collision: cumulant, lattice_velocity: 0.1}
initial:
  velocity: [sin(x) * cos(y) * cos(z), -cos(x) * sin(y) * cos(z), 0]
  pressure: (cos(2 * x) + cos(2 * y)) * (cos(2 * z) + 2) / 16
run: {time: 12}
output:
  fields: false
  images: {view: auto, range: [0, 1], every_time: 0.5, film: vortices.png}
