// A pressure on a surface at any angle, by anti-bounce-back (Ginzburg, Verhaeghe & d'Humieres, Commun.
// Comput. Phys. 3, 2008). That sets the sum of a link's two populations, which needs the density, the
// velocity and the stress at the link's middle. They come from a fit. docs/ducts.md has the rule.
#define PRESSURE_KERNEL kernel __attribute__((reqd_work_group_size(PRESSURE_GROUP, 1, 1)))

// Volumes are summed as integers, so that the ranks do not show.
#define VOLUME_UNIT 0x1p-46f

INLINE long sum_of_group(long own, local long* scratch) {
  enum { PARTS = 8 };
  const int item = get_local_id(0);
  scratch[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < PARTS) {
    UNROLL for (int i = PARTS; i < PRESSURE_GROUP; i += PARTS) own += scratch[item + i];
    scratch[item] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  long sum = 0;
  UNROLL for (int i = 0; i < PARTS; ++i) sum += scratch[i];
  return sum;
}

// As PressurePlan::Tap. The last slope is the density's, and `smoother` leads from the cell's velocity to the fit's.
typedef struct {
  ${real}3 slopes, bends, smoother;
} Fit;

INLINE void fit_taps(${real}3 normal, ${real}3 velocity, const global FittedTap* taps, const global uint* slots,
                     const global real* samples, Fit* fit) {
  fit->slopes = fit->bends = fit->smoother = 0;
  UNROLL for (int i = 0; i < PRESSURE_TAPS; ++i) {
    const global real* value = samples + (long)slots[i] * VALUES;
    const FittedTap tap = taps[i];
    const ${real}3 change = vload3(0, value + 1) - velocity;
    const real faster = inner(normal, change);
    fit->slopes += tap.slopes.xyz * (${real}3)(faster, faster, value[0]);
    fit->bends += tap.bends.xyz * faster;
    fit->smoother += tap.bends.w * change;
  }
}

// Over the weight and the density.
INLINE real kinetic_part(${real}3 c, ${real}3 velocity) {
  return (real)4.5f * inner(c, velocity) * inner(c, velocity) - (real)1.5f * inner(velocity, velocity);
}

// Links that only fill a group have the population at rest.
PRESSURE_KERNEL void fit_pressures(${fit_pressures}) {
  local long scratch[PRESSURE_GROUP];
  const FittedLink link = links[get_global_id(0)];
  const FittedCell cell = cells[link.cell];
  const real leaving = population_at(SOURCE, cell.cell, link.population);
  slots += (long)link.cell * PRESSURE_TAPS;
  const global real* own = samples + (long)slots[0] * VALUES;
  const ${real}3 normal = cell.normal.xyz, c = velocity_of(link.population), velocity = vload3(0, own + 1);
  Fit fit;
  fit_taps(normal, velocity, taps + cell.first_tap, slots, samples, &fit);

  // Of the speed along the normal, over the whole link.
  const real a = inner(c, cell.across.xyz), b = inner(c, cell.up.xyz), steep = inner(c, normal);
  const real rise = fit.slopes.x * a + fit.slopes.y * b, bend = inner(fit.bends, (${real}3)(a * a, 2 * a * b, b * b));
  const real slope = rise + bend / 2, shear_rate = sqrt(fit.slopes.x * fit.slopes.x + fit.slopes.y * fit.slopes.y);
  real viscosity;
  viscosity_at(&shear_rate, &viscosity);

  // What enters brings no velocity along the surface, which keeps backflow stable.
  const real density = 1 + own[0], inflow = max(inner(normal, velocity), (real)0);
  const ${real}3 middle = normal * (rise / 2 + bend / 8) + (inflow > 0 ? inflow * normal : velocity);
  factors += factor_row + cell.factor;
  const real held = fma(link.density, factors[0], factors[1]) - cell.head * density * inflow * inflow;
  const real excess = held + link.depth * (fit.slopes.z - cell.density_weight * held);
  // The kinetic part's curvature, without which a pipe at Re 100 carries 4% too little.
  const real curvature = kinetic_part(c, normal) * (slope * slope + inner(middle, normal) * bend);
  const real moving = kinetic_part(c, middle) + (2 * MAGIC_AT(3 * viscosity) - (real)0.25f) * curvature -
                      9 * viscosity * steep * slope;
  real increment = 2 * (link.weight * (excess + density * moving) - leaving);

  // The rule returns every ripple. Where viscosity is too weak to damp them, some of what the fit
  // does not explain is let out.
  const real damping = clamp(DAMPING_GAIN * (sqrt(inner(velocity, velocity)) - DAMPED_REYNOLDS * viscosity), (real)0, MOST_DAMPING);
  const real explained = 3 * inner(c, velocity + fit.smoother) + kinetic_part(c, velocity) -
                         (9 * viscosity - (real)1.5f) * steep * rise;
  increment += damping * (leaving - link.weight * (own[0] + density * explained));

  if (link.population != 0) increments[link.link] = increment;
  const long volume = sum_of_group(link.population != 0 ? convert_long_rte(increment / VOLUME_UNIT) : 0, scratch);
  if (get_local_id(0) == 0) volumes[get_group_id(0)] = volume;
}

// The flow falls as the pressure rises, so the two are solved together: a pressure from the last step's
// flow would ring under a large resistance. A Windkessel's factor is the flow that the host foresees,
// and its state is what it stores beyond that, before an even and an odd step, and its last pressure.
PRESSURE_KERNEL void settle_windkessels(${settle_windkessels}) {
  local long scratch[PRESSURE_GROUP];
  const FittedLink link = links[get_global_id(0)];
  const Windkessel outlet = windkessels[link.windkessel];
  // Loaded before the sum's barriers, so that the waits overlap.
  states += 3 * link.windkessel;
  const widest kept = outlet.keep * states[step % 2];
  const real foreseen = factors[factor_row + outlet.factor];
  const real fitted = link.population != 0 ? increments[link.link] : 0;
  long volume = 0;
  for (uint group = outlet.first_group + get_local_id(0); group < outlet.end_group; group += PRESSURE_GROUP) {
    volume += volumes[group];
  }
  const widest surplus = -(widest)sum_of_group(volume, scratch) * VOLUME_UNIT - foreseen;
  const widest flow = (surplus - outlet.admittance * kept) / (1 + outlet.admittance * outlet.resistance);
  const widest pressure = kept + outlet.resistance * flow;
  if (link.population != 0) increments[link.link] = fitted + link.gain * (real)pressure;
  if (get_global_id(0) != outlet.first_group * PRESSURE_GROUP) return;
  states[1 - step % 2] = kept + outlet.gain * flow;
  states[2] = pressure;
}
