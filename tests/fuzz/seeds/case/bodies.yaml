domain: {size: [2, 1, 1], cells: [8, 4, 4], periodic: [z]}
fluid: {viscosity: 0.1}
method: {lattice: d3q19, relaxation_time: 0.8}
bodies:
  a: {shape: sphere, center: [0, 0, 0], radius: 1, torque_center: [0, 0, 0]}
  b: {shape: cylinder, center: [1, 0, 0], radius: 1, axis: [0, 3, 4], length: 1, boundary: {type: wall, velocity: [y, 0, 0]}}
  c: {shape: box, min: [0, 0, 0], max: [1, 1, 1], invert: true, surface: staircase}
  d: {shape: mesh, file: stl/text.stl, scale: 2, rotate: [0, 0, 10], translate: [1, 0, 0]}
  e: {shape: voxels, file: stl/binary.stl, cells: [2, 3, 4], dtype: uint8, solid: {min: 7}}
  f: {shape: voxels, file: stl/binary.stl, dataset: /rock, solid: {values: [1, 2]}}
run: {steps: 10}
