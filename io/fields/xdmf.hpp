#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/fields/field_file.hpp"

namespace lbm::io {

/// One time series for ParaView over files that lie in or below the folder of `file`.
void write_xdmf(const std::filesystem::path& file, const std::vector<FieldFile>& series);

/// The same for a series that grows, at a cost for each file that does not. Two copies take turns:
/// the spare one is brought up to date under the partial name and then renamed, so the index is
/// whole whenever the run is killed.
class GrowingXdmf {
 public:
  /// Writes nothing yet.
  GrowingXdmf(std::filesystem::path file, const std::vector<FieldFile>& earlier);
  ~GrowingXdmf();
  GrowingXdmf(const GrowingXdmf&) = delete;
  GrowingXdmf& operator=(const GrowingXdmf&) = delete;

  void add(const FieldFile& content);

 private:
  std::filesystem::path file_;
  std::string text_;                 ///< Without the closing tags.
  std::size_t published_bytes_ = 0;  ///< How much of the text the index holds.
  std::size_t spare_bytes_ = 0;
};

}  // namespace lbm::io
