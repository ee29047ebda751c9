domain: {size: [1, 1, 1], cells: [4, 4, 4]}
scalars:
  "T\u00b0": {diffusivity: 1, initial: 20, source: x*y}
  c: {diffusivity: 2}
boundaries: {x_min: {scalars: {c: {value: 1}}}, x_max: {scalars: {c: {flux: z}}}}
run: {time: 1}
output:
  directory: results
  monitor: {every_time: 0.1}
  fields: {every_minutes: 5, quantities: [c], region: {min: [0, 0, 0], max: [1, 1, 0.5]}, stride: 2}
  images: [{quantity: c, plane: {y: 0.3}, range: [-1, 1]}, false]
  probes: {a: {from: [0, 0, 0], to: [1, 1, 0], points: 5}, b: {every_steps: 1, at: [[0, 0, 0]]}}
  averages: {start_time: 2, write: {every_steps: 1000}}
checkpoint: {keep: 3}
