# Laplace's equation in a cube. With no `fluid`, only the scalar is stored and stepped.
#
#   mpirun -n 4 lbm-solve laplace3d.yaml
#
# The exact solution is sin(pi x) sin(pi y) sinh(sqrt(2) pi z) / sinh(sqrt(2) pi), which is 0.10719
# at the centre: compare with output/laplace3d/probes/centre.csv.

domain:
  size: [1, 1, 1]
  cells: [48, 48, 48]

method:
  relaxation_time: 2    # Longer steps reach the same steady state sooner.

scalars:
  T: {diffusivity: 1}   # Add `source: FORMULA` for Poisson's equation.

boundaries:             # A face that is not listed is insulated.
  x_min: {scalars: {T: {value: 0}}}
  x_max: {scalars: {T: {value: 0}}}
  y_min: {scalars: {T: {value: 0}}}
  y_max: {scalars: {T: {value: 0}}}
  z_min: {scalars: {T: {value: 0}}}
  z_max: {scalars: {T: {value: sin(pi * x) * sin(pi * y)}}}

run:
  time: 2
  steady: 1e-5

output:
  images: {quantity: T, plane: y}
  probes:
    centre: {at: [[0.5, 0.5, 0.5]]}
    axis: {from: [0.5, 0.5, 0], to: [0.5, 0.5, 1], points: 49}
