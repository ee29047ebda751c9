#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Users' text stays text wherever it is written.
namespace lbm::io {

/// For XML and HTML, between tags or in a quoted attribute. Control characters and bytes that are
/// not UTF-8 become U+FFFD.
std::string escape_xml(std::string_view text);

/// One CSV field: quoted where needed, and behind an apostrophe if a spreadsheet would run it.
std::string csv_field(std::string_view text);

/// A name for a file or an HDF5 dataset that cannot leave its folder. Letters, digits, "-", "_" and
/// inner dots and spaces stay; other bytes become %XX. Different names give different results.
std::string safe_file_name(std::string_view name);

/// For a terminal or a log: control characters other than the line feed become \xNN.
std::string printable(std::string_view text);

/// A step in a file name, padded so that names sort.
std::string padded_step(std::int64_t step);

/// Such as "1.5 GiB".
std::string bytes_text(double bytes);

/// Rounded to so many significant digits.
double with_digits(double value, int digits);

}  // namespace lbm::io
