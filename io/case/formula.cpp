#include "io/case/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include "comm/failure.hpp"
#include "io/case/evaluator.hpp"

namespace lbm::io {
namespace {

/// Uniform in [-1, 1), from the arguments' bits. The mixing is SplitMix64's (Steele et al. 2014).
double noise_of(const double* arguments, int count) {
  std::uint64_t hash = 0;
  for (int i = 0; i < count; ++i) {
    hash += std::bit_cast<std::uint64_t>(arguments[i] + 0.0) + 0x9e3779b97f4a7c15;  // No -0.
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
    hash ^= hash >> 31;
  }
  return static_cast<double>(hash >> 11) * 0x1p-52 - 1;
}

constexpr std::pair<const char*, double (*)(double)> unary_functions[] = {
    {"sin", ::sin},
    {"cos", ::cos},
    {"tan", ::tan},
    {"asin", ::asin},
    {"acos", ::acos},
    {"atan", ::atan},
    {"sinh", ::sinh},
    {"cosh", ::cosh},
    {"tanh", ::tanh},
    {"exp", ::exp},
    {"log", ::log},
    {"ln", ::log},
    {"log2", ::log2},
    {"log10", ::log10},
    {"sqrt", ::sqrt},
    {"cbrt", ::cbrt},
    {"abs", ::fabs},
    {"floor", ::floor},
    {"ceil", ::ceil},
    {"round", ::round},
    {"erf", ::erf},
    {"erfc", ::erfc},
    {"sign", [](double a) { return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a); }}};

constexpr std::pair<const char*, double (*)(double, double)> binary_functions[] = {
    {"atan2", ::atan2}, {"pow", ::pow}, {"hypot", ::hypot}, {"mod", [](double a, double b) {
                                                               return a - b * std::floor(a / b);
                                                             }}};

constexpr std::pair<const char*, double (*)(const double*, int)> variadic_functions[] = {
    {"min", [](const double* a, int count) { return *std::min_element(a, a + count); }},
    {"max", [](const double* a, int count) { return *std::max_element(a, a + count); }},
    {"noise", noise_of}};

/// A parser holds its variables and its stack, so each thread needs its own.
class Evaluator {
 public:
  explicit Evaluator(const std::string& expression) {
    // Our own functions, since newer versions add one that is random. The optimiser reorders
    // arithmetic and truncates the operands of && and ||.
    parser_.ClearFun();
    parser_.EnableOptimizer(false);
    for (const auto& [name, function] : unary_functions) parser_.DefineFun(name, function);
    for (const auto& [name, function] : binary_functions) parser_.DefineFun(name, function);
    for (const auto& [name, function] : variadic_functions) parser_.DefineFun(name, function);
    for (int axis = 0; axis < 3; ++axis) parser_.DefineVar({"xyz"[axis]}, &point_[axis]);
    parser_.SetExpr(expression);
  }
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  double operator()(const Vector3& point) {
    point_ = point;
    return parser_.Eval();
  }

 private:
  mu::Parser parser_;
  Vector3 point_{};
};

Evaluator& evaluator_in_this_thread(const std::shared_ptr<const Formula::Parsed>& parsed) {
  struct Kept {
    explicit Kept(const std::shared_ptr<const Formula::Parsed>& formula)
        : owner(formula), evaluator(formula->expression) {}
    std::shared_ptr<const Formula::Parsed> owner;  ///< So that no other formula takes its address.
    Evaluator evaluator;
  };
  thread_local std::unordered_map<const Formula::Parsed*, Kept> kept;
  if (const auto found = kept.find(parsed.get()); found != kept.end()) {
    return found->second.evaluator;
  }
  if (kept.size() % 64 == 63) {
    std::erase_if(kept, [](const auto& entry) { return entry.second.owner.use_count() == 1; });
  }
  return kept.try_emplace(parsed.get(), parsed).first->second.evaluator;
}

}  // namespace

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& entry : unary_functions) names.emplace_back(entry.first);
  for (const auto& entry : binary_functions) names.emplace_back(entry.first);
  for (const auto& entry : variadic_functions) names.emplace_back(entry.first);
  return names;
}

std::optional<std::string> syntax_objection(const std::string& expression) {
  try {
    value_of_expression(expression);
    return std::nullopt;
  } catch (const mu::ParserError& error) {
    switch (error.GetCode()) {
      case mu::ecTOO_MANY_PARAMS:
        return error.GetToken() + " has too many arguments; remove some (is one a decimal comma?)";
      case mu::ecTOO_FEW_PARAMS:
        return error.GetToken() + " has too few arguments; add the rest";
      case mu::ecEXPRESSION_TOO_LONG:
        return "there are too many terms; move parts into constants";
      case mu::ecUNEXPECTED_CONDITIONAL:
      case mu::ecMISSING_ELSE_CLAUSE:
      case mu::ecMISPLACED_COLON:
        return "? and : do not pair up; write CONDITION ? A : B";
      default:
        return "an operator or a bracket lacks a value; complete the formula";
    }
  }
}

double value_of_expression(const std::string& expression) { return Evaluator(expression)({}); }

Formula::Formula(std::shared_ptr<const Parsed> parsed) : parsed_(std::move(parsed)) {}

Formula Formula::computed(std::function<double(const Vector3&)> function) {
  return Formula(std::make_shared<Parsed>(Parsed{.computed = std::move(function)}));
}

double Formula::unchecked(const Vector3& point) const {
  if (!parsed_) return constant_;
  return parsed_->computed ? parsed_->computed(point) : evaluator_in_this_thread(parsed_)(point);
}

double Formula::operator()(const Vector3& point) const {
  const double value = unchecked(point);
  if (std::isfinite(value) || !parsed_) return value;
  throw InputError(fmt::format(
      "{}: the formula is not finite at x = {}, y = {}{}; guard it with CONDITION ? A : B",
      parsed_->place, point[0], point[1],
      parsed_->dimensions == 3 ? fmt::format(", z = {}", point[2]) : ""));
}

double Formula::not_negative_at(const Vector3& point) const {
  const double value = (*this)(point);
  if (value >= 0 || !parsed_) return value;
  throw InputError(fmt::format(
      "{}: the formula is negative at x = {}, y = {}{}; keep it from that with max(0, ...)",
      parsed_->place, point[0], point[1],
      parsed_->dimensions == 3 ? fmt::format(", z = {}", point[2]) : ""));
}

TimeFactor::TimeFactor(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

std::vector<double> TimeFactor::table_times() const {
  return source_ ? source_->times : std::vector<double>{};
}

double TimeFactor::operator()(double time) const {
  if (!source_) return 1;
  const std::vector<double>& times = source_->times;
  const std::vector<double>& values = source_->values;
  if (times.empty()) {
    const double value = source_->formula.unchecked({time, 0, 0});
    if (std::isfinite(value)) return value;
    throw InputError(
        fmt::format("{}: the formula is not finite at t = {}; guard it with CONDITION ? A : B",
                    source_->place, time));
  }
  if (const auto period = source_->period) {
    time -= *period * std::floor((time - times.front()) / *period);
  }
  const std::size_t next = std::upper_bound(times.begin(), times.end(), time) - times.begin();
  if (next == 0) return values.front();
  if (next == times.size()) return values.back();
  return std::lerp(values[next - 1], values[next],
                   (time - times[next - 1]) / (times[next] - times[next - 1]));
}

}  // namespace lbm::io
