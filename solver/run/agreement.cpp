#include "solver/run/agreement.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <random>
#include <sstream>

#include "comm/failure.hpp"
#include "comm/launch.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/files/folder.hpp"

namespace lbm::solver {
namespace {

std::string rank_in_words(const comm::World& world) {
  return fmt::format("rank {} on {}", world.rank(), comm::host_name());
}

std::string as_on_root(std::string text, const comm::World& world) {
  world.broadcast(text);
  return text;
}

/// The case as run, with the name of each input file in place of its path, and what its arrays
/// hold.
std::string text_without_folders(const io::Case& setup) {
  std::string text = setup.resolved_yaml;
  for (const auto& [key, file] : setup.input_files) {
    const std::size_t at = text.find(file.string());
    if (at != std::string::npos) text.replace(at, file.string().size(), file.filename().string());
  }
  for (const auto& [key, meaning] : setup.physics) {
    if (key.ends_with(".array")) text += fmt::format("{}: {}\n", key, meaning);
  }
  return text;
}

/// The first line of each text that the other does not have in its place.
std::array<std::string, 2> first_difference(const std::string& one, const std::string& other) {
  std::array streams{std::istringstream(one), std::istringstream(other)};
  std::array<std::string, 2> lines;
  while (lines[0] == lines[1] && (streams[0] || streams[1])) {
    for (int i = 0; i < 2; ++i) {
      if (!std::getline(streams[i], lines[i])) lines[i] = "nothing more";
    }
  }
  for (std::string& line : lines) line.erase(0, line.find_first_not_of(' '));
  return lines;
}

/// A network file system may take a moment to show another node's new file.
bool appears_soon(const std::filesystem::path& file) {
  for (int tries = 0; tries < 30; ++tries) {
    if (::access(file.c_str(), F_OK) == 0) return true;
    ::usleep(100'000);
  }
  return false;
}

}  // namespace

void require_same_options(const Request& request, const comm::World& world) {
  std::string options = "--halo " + request.halo;
  if (request.restart) options += " --restart";
  if (!request.restart_from.empty()) options += " --restart-from";
  if (request.dry_run) options += " --dry-run";
  if (request.ranks) options += fmt::format(" --ranks {}", *request.ranks);
  if (request.emit_kernel) options += " --emit-kernel";
  if (request.verify) options += " --verify";
  const std::string root = as_on_root(rank_in_words(world), world);
  const std::string root_options = as_on_root(options, world);
  world.together([&] {
    if (options == root_options) return;
    throw InputError(fmt::format(
        "the ranks have different options.\n  {} has: {}\n  {} has: {}\nStart all with the same.",
        root, root_options, rank_in_words(world), options));
  });
}

void require_same_input(const io::Case& setup, const comm::World& world) {
  if (world.size() == 1) return;
  const std::string root = as_on_root(rank_in_words(world), world);
  const std::string text = text_without_folders(setup);
  const std::string root_text = as_on_root(text, world);
  world.together([&] {
    if (text == root_text) return;
    const auto [theirs, ours] = first_difference(root_text, text);
    throw InputError(fmt::format(
        "{}: the ranks have read different cases.\n  {} has: {}\n  {} has: {}\nGive every node the "
        "same file and options, and leave the file alone while a job starts.",
        setup.file.string(), root, theirs, rank_in_words(world), ours));
  });

  // An image may take gigabytes, so one rank hashes for all those of its node that name that path.
  const bool has_own_paths = as_on_root(setup.resolved_yaml, world) != setup.resolved_yaml;
  const bool hashes = world.node_rank() == 0 || has_own_paths;
  if (!world.any(hashes && !world.is_root())) return;
  for (const auto& input : setup.input_files) {
    const std::string place = setup.place_of(input.first);
    std::string hash;
    world.together([&] {
      if (hashes) hash = io::content_hash(setup, input.first);
    });
    const std::string root_hash = as_on_root(hash, world);
    world.together([&] {
      if (!hashes || hash == root_hash) return;
      throw InputError(fmt::format(
          "{}: {} has different content for {} than for {}. Give every node the same {}.", place,
          input.second.string(), rank_in_words(world), root,
          setup.data_files.contains(input.first) ? "slices, or header and data" : "file"));
    });
  }
}

void require_shared_folder(const io::Case& setup, Console& console, const comm::World& world) {
  if (world.size() == 1) return;
  // A name of its own, since a node may have a folder of the same name from an earlier run.
  const std::filesystem::path& folder = setup.output.directory;
  const std::filesystem::path token =
      folder / as_on_root(io::folder_token_name(std::random_device()()), world);
  world.together([&] {
    if (world.is_root()) io::Descriptor(token, O_WRONLY | O_CREAT).sync();
  });
  const auto outsider =
      static_cast<int>(world.min(appears_soon(token) ? world.size() : world.rank()));
  if (world.is_root()) ::unlink(token.c_str());
  if (outsider == world.size()) return;

  std::string who = rank_in_words(world);
  world.broadcast(who, outsider);
  const std::string cause = fmt::format("{} does not see the output folder {} of {}", who,
                                        folder.string(), as_on_root(rank_in_words(world), world));
  const char* remedy = "Choose a folder on a file system that all nodes share, with --output.";
  if (setup.checkpoint || setup.output.fields || setup.output.averages || setup.run.max_minutes) {
    throw SharedFailure(fmt::format(
        "{}, and every rank writes its part of fields and checkpoints. {}", cause, remedy));
  }
  console.warn(
      fmt::format("{}, so an early stop could not write its checkpoint. {}", cause, remedy));
}

}  // namespace lbm::solver
