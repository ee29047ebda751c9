#include "solver/observers/observer.hpp"

namespace lbm::solver {

std::vector<RunView> RunView::levels() const {
  std::vector<RunView> views;
  views.reserve(problem.levels());
  for (int number = 0; number < problem.levels(); ++number) views.push_back(at_level(number));
  return views;
}

}  // namespace lbm::solver
