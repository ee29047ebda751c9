#pragma once

#include "io/fields/field_file.hpp"
#include "solver/observers/facet_weights.hpp"
#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// The values on a body's own facets. The root gathers what the cut cells measure, and spreads it.
/// All calls but skin() are collective, and only the root gets anything.
class FacetValues {
 public:
  /// `make_skin` is called on the root, with the spacing of the finest cells at the body.
  FacetValues(const RunView& run, std::size_t body, const std::function<Skin(double)>& make_skin);

  const Skin& skin() const { return skin_; }

  /// For each facet the fields' components, and then its wetted area.
  std::vector<double> read(const std::vector<io::Field>& fields, bool means) const;

 private:
  bool is_on_body(const RunView& level, const WallFoot& foot) const;

  const RunView& run_;
  std::size_t body_;
  Skin skin_;
  std::vector<std::size_t> order_;
  FacetWeights weights_;
};

}  // namespace lbm::solver
