#!run.time=U*2
#!boundaries.x_min[0].name='a.b'
constants: {U: 0.3, H: 1/2}
domain: {size: [1, H], origin: [0, 0], spacing: 0.125, decomposition: [2, 1]}
fluid: {reynolds: 1e2, density: 2, acceleration: [0, -1]}
reference: {velocity: U, length: H}
method: {collision: cumulant, storage: moments, max_velocity: 1, turbulence: smagorinsky}
initial: {velocity: [0.01*noise(), "max(x, y)"], pressure: "x < 1 && y >= 0 ? sin(pi*x)^2 : -1"}
spare: &in {type: velocity, velocity: [U, 0]}
boundaries:
  x_min:
    - {<<: *in, where: y > 0.1, time_factor: {table: waveform/comma.csv, period: 1}}
    - slip
  x_max: {type: pressure, pressure: 5, sponge: 0.25, time_factor: t}
  y_min: *in
run: {steps: 10, steady: 1e-7, max_minutes: 90}
