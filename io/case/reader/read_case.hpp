#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/case/case.hpp"

namespace lbm::io {

/// What a program that calls the library may add to a case.
struct CaseExtras {
  std::optional<std::string> text;  ///< In place of the file's own.
  VoxelArrays arrays;
  std::optional<std::int64_t> usual_steps;  ///< For a case that has no `run`.
};

/// Reads and checks a case file. Each override is KEY.PATH=YAML. Throws InputError.
Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides = {},
               const CaseExtras& extras = {});

/// The same for text in memory. `file` names it in complaints and anchors relative paths.
Case parse_case(const std::string& text, const std::filesystem::path& file = "case.yaml",
                const std::vector<std::string>& overrides = {}, const CaseExtras& extras = {});

/// Records a default that only the solver can work out, so that the resolved case repeats the run.
void settle_default(Case& setup, const std::string& section, const std::string& key, double value);

/// What a restart must not change, as text for a checkpoint: the resolved case less `constants`,
/// `run`, `output`, `checkpoint`, the decomposition, precision, storage and layout, with a hash of
/// each input file's content in place of its path.
std::string physics_of(const Case& setup);

/// One line for each key that differs between two results of physics_of, with both values.
std::vector<std::string> physics_changes(const std::string& before, const std::string& now);

std::string content_hash(const VoxelArray& array);

/// Reads the whole of one of Case::input_files, and its data files.
std::string content_hash(const Case& setup, const std::string& key);

}  // namespace lbm::io
