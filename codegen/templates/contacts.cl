// Where a scalar passes from one medium to another, each end of a link has the rule for a fixed value
// on the surface. The value is the one at which what one end loses, the other gains.

// An offer is the value at which the end would pass nothing, and what it passes for each unit more.
kernel void offer_contacts(${offer_contacts}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const ContactEnd end = ends[item];
  const int leaving = component_of(end.population), arriving = component_of(opposite_of(end.population));
  const real value = fma(end.own, value_at(SOURCE, leaving, end.cell),
                         end.other != 0 ? end.other * value_at(SOURCE, leaving, end.behind)
                                        : end.back * value_at(SOURCE, arriving, end.cell));
  offers[item] = (${real}2)(value, end.conductance);
}

// Both ends round alike, so nothing is lost.
kernel void join_contacts(${join_contacts}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const Contact contact = contacts[item];
  const ${real}2 own = offers[contact.own], other = offers[contact.other];
  increments[contact.link] = (other.x - own.x) * (own.y * other.y / (own.y + other.y)) * contact.over_capacity;
}
