#include "solver/observers/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace lbm::solver {

std::vector<std::int64_t> checkpoint_steps(const std::filesystem::path& folder,
                                           const comm::World& world) {
  std::vector<std::int64_t> steps;
  world.together([&] {
    if (world.is_root() && !folder.empty()) steps = io::checkpoint_series.steps_in(folder);
  });
  steps.resize(world.max(static_cast<std::int64_t>(steps.size())));
  world.sum(steps);
  return steps;
}

RunFiles::RunFiles(std::filesystem::path folder, const comm::World& world,
                   std::function<void(const std::string&)> warn)
    : path_(std::move(folder)), world_(world), warn_(std::move(warn)) {
  on_root([&] { held_.emplace(path_); });
}

std::filesystem::path RunFiles::announce(const std::string& name) {
  names_.push_back(name);
  return path_ / name;
}

void RunFiles::announce(const io::FileSeries& series) { series_.push_back(series); }

int RunFiles::announce_table(const std::string& name, std::vector<std::string> columns) {
  announce(name);
  headers_.emplace_back(name, std::move(columns));
  return static_cast<int>(headers_.size()) - 1;
}

std::optional<std::filesystem::path> RunFiles::begin_afresh(bool overwrite) {
  std::optional<std::filesystem::path> previous;
  on_root([&] {
    for (const std::string& name : announced_names()) held_->refuse_foreign(name);
    if (overwrite) {
      held_->delete_earlier_run();
    } else {
      previous = held_->set_aside();
    }
    open_announced("");
  });
  return previous;
}

void RunFiles::resume_at(std::int64_t step, const std::vector<std::int64_t>& damaged,
                         const std::string& extents) {
  on_root([&] {
    const bool list_is_lost =
        std::ranges::none_of(names_, [&](const std::string& name) { return held_->is_ours(name); });
    for (const std::string& name : announced_names()) {
      if (list_is_lost) held_->adopt(name);
      held_->refuse_foreign(name);
    }
    for (const std::int64_t bad : damaged) {
      const std::string name = io::checkpoint_series.name_at(bad);
      held_->adopt(name + ".damaged");
      std::filesystem::rename(path_ / name, path_ / (name + ".damaged"));
    }
    held_->rewind(step);
    open_announced(extents);
  });
}

std::filesystem::path RunFiles::claim(const io::FileSeries& series, std::int64_t step) {
  on_root([&] { held_->claim(series.name_at(step)); });
  return path_ / series.name_at(step);
}

void RunFiles::add_row(int table, std::int64_t step, const std::vector<double>& values) {
  if (!world_.is_root()) return;
  tables_.at(table).add_row(step, values);
  const auto follower = followers_.find(headers_[table].first);
  if (follower != followers_.end()) follower->second(step, values);
}

void RunFiles::follow_table(const std::string& name, RowFollower follower) {
  followers_[name] = std::move(follower);
}

void RunFiles::flush_tables(bool durable) {
  on_root([&] {
    for (io::Table& table : tables_) table.flush(durable);
    report_losses();
  });
}

std::string RunFiles::table_extents() const {
  std::string text;
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    const auto& [rows, last_value] = tables_[table].extent();
    if (rows > 0) text += fmt::format("{},{},{}\n", rows, last_value, headers_[table].first);
  }
  world_.broadcast(text);
  return text;
}

void RunFiles::on_root(const std::function<void()>& work) const {
  world_.together([&] {
    if (world_.is_root()) work();
  });
}

std::vector<std::string> RunFiles::announced_names() const {
  std::vector<std::string> names = names_;
  for (const io::FileSeries& series : series_) {
    for (const std::int64_t step : series.steps_in(path_)) names.push_back(series.name_at(step));
  }
  return names;
}

void RunFiles::open_announced(const std::string& extents) {
  std::map<std::string, std::optional<io::TableExtent>> written;
  std::istringstream lines(extents);
  for (std::string rows, last_value, name; std::getline(lines, rows, ',') &&
                                           std::getline(lines, last_value, ',') &&
                                           std::getline(lines, name);) {
    written[name] = {std::stoll(rows), last_value};
  }
  for (const std::string& name : names_) held_->claim(name);
  for (const auto& [name, columns] : headers_)
    tables_.emplace_back(path_ / name, columns, written[name]);
  report_losses();
}

void RunFiles::report_losses() {
  // Deleting a folder of a thousand bodies' tables is one event.
  std::vector<std::string> losses;
  for (io::Table& table : tables_) {
    if (std::optional<std::string> loss = table.take_loss()) losses.push_back(std::move(*loss));
  }
  constexpr std::size_t most_named = 8;
  for (std::size_t i = 0; i < std::min(losses.size(), most_named); ++i) warn_(losses[i]);
  if (losses.size() <= most_named) return;
  warn_(fmt::format("{} more tables in {} have lost rows too.", losses.size() - most_named,
                    path_.string()));
}

}  // namespace lbm::solver
