#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include "io/checkpoint/checkpoint.hpp"
#include "io/files/folder.hpp"
#include "io/files/table.hpp"
#include "io/files/text.hpp"
#include "tests/support/world.hpp"

namespace lbm::io {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class InFolder : public ::testing::Test {
 protected:
  InFolder() { fs::create_directories(folder); }
  ~InFolder() override { fs::remove_all(folder); }

  std::string content(const std::string& name) const {
    return file_content(folder / name).value_or("missing");
  }

  const fs::path folder = fs::temp_directory_path() / ("lbm-output-" + std::to_string(getpid()));
};

TEST(SafeText, MarkupAndBrokenBytesStayText) {
  EXPECT_EQ(escape_xml("<a b=\"c\">&'é"), "&lt;a b=&quot;c&quot;&gt;&amp;&#39;é");
  EXPECT_EQ(escape_xml("\x01\xff\xc3"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(escape_xml("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(csv_field("plain name"), "plain name");
  EXPECT_EQ(csv_field("a,\"b\"\n"), "\"a,\"\"b\"\" \"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(printable("a\x1b[2J\n"), "a\\x1b[2J\n");
}

TEST(SafeText, FileNamesStayInTheirFolderAndApart) {
  EXPECT_EQ(safe_file_name("aile avant é_1.5"), "aile avant é_1.5");
  EXPECT_EQ(safe_file_name("../a"), "%2E.%2Fa");
  const std::string lengthy(300, 'a');
  const std::vector<std::string> names{"", ".", "..", "%", "a/b", "a%2Fb", lengthy, lengthy + "b"};
  std::set<std::string> safe;
  for (const std::string& name : names) {
    safe.insert(safe_file_name(name));
    EXPECT_LT(safe_file_name(name).size(), 200);
  }
  EXPECT_EQ(safe.size(), names.size());
}

using Tables = InFolder;

TEST_F(Tables, GoOnWithNoGapAndNoRepeatedRow) {
  replace_file(folder / "t.csv", "step,a\n0,1\n10,2\n10,3\n20,4\n3");
  trim_table(folder / "t.csv", 15);
  Table table(folder / "t.csv", {"a"});
  table.add_row(10, {9});
  table.add_row(20, {0.1});
  table.add_row(20, {-0.0});
  table.flush(true);
  EXPECT_EQ(content("t.csv"), "step,a\n0,1\n10,2\n10,3\n20,0.1\n20,0\n");
  EXPECT_THROW(Table(folder / "t.csv", {"b"}), Failure);
}

TEST_F(Tables, DropALineThatWasCutShort) {
  replace_file(folder / "t.csv", "step,a\n10,1\n1");
  trim_table(folder / "t.csv", 100);
  EXPECT_EQ(content("t.csv"), "step,a\n10,1\n");
}

TEST_F(Tables, TakeUpAFileThatWasEditedBetweenTwoFlushes) {
  Table table(folder / "t.csv", {"a"});
  table.add_row(0, {1.25});
  table.flush(false);
  replace_file(folder / "t.csv", "step,a\r\n0,1.25");
  table.add_row(10, {2});
  table.flush(false);
  EXPECT_EQ(content("t.csv"), "step,a\n0,1.25\n10,2\n");
  EXPECT_EQ(table.take_loss(), std::nullopt);

  replace_file(folder / "t.csv", "step;a\n0;1,25");
  table.add_row(20, {3});
  table.flush(false);
  EXPECT_EQ(content("t.csv"), "step;a\n0;1,25\n20,3\n");
  EXPECT_THAT(table.take_loss().value_or(""), HasSubstr("first line"));
}

using Folders = InFolder;

TEST_F(Folders, TouchNothingOutsideWhateverTheirListSays) {
  replace_file(folder / "mine.csv", "mine");
  replace_file(folder / "out/.lbm-solve", "../mine.csv\n" + (folder / "mine.csv").string());
  OutputFolder(folder / "out").delete_earlier_run();
  EXPECT_EQ(content("mine.csv"), "mine");
}

class Checkpoints : public InFolder {
 protected:
  static std::int16_t value_at(int component, const comm::Index3& cell) {
    return static_cast<std::int16_t>(1000 * component + 100 * cell[2] + 10 * cell[1] + cell[0]);
  }

  static Snapshot sample() {
    const auto read = [](int component, const comm::Box& box, std::span<std::byte> bytes) {
      comm::for_each_cell(box, [&](const comm::Index3& cell) {
        const std::int16_t value = value_at(component, cell);
        std::memcpy(&bytes[2 * box.index_of(cell)], &value, 2);
      });
    };
    const ArraySpec spec{"a/b",  {5, 4, 3}, NumberType::int16,
                         {2, 3}, {0, 1},    {{0, 0, 0}, {1, -1, 0}}};
    // HDF5 keeps a long attribute apart, with no checksum of its own.
    return {42,
            {{spec, {{}, spec.extent}, read}},
            {{"some", {1.5, 2}}, {"none", {}}},
            {{"case", std::string(70'000, 'c')}, {"empty", ""}}};
  }

  const fs::path file = folder / "checkpoint.h5";
};

TEST_F(Checkpoints, GiveBackWhatWasSaved) {
  const Snapshot saved = sample();
  write_checkpoint(file, saved, testing::world());
  const Snapshot loaded = open_checkpoint(file, testing::world());
  EXPECT_EQ(loaded.step, 42);
  EXPECT_EQ(loaded.numbers, saved.numbers);
  EXPECT_THAT(loaded.texts, ::testing::IsSupersetOf(saved.texts));
  const Array& array = *loaded.find("a/b");
  EXPECT_EQ(array.spec.type, NumberType::int16);
  EXPECT_EQ(array.spec.extent, saved.arrays[0].spec.extent);
  EXPECT_EQ(array.spec.scales, saved.arrays[0].spec.scales);
  EXPECT_EQ(array.spec.offsets, saved.arrays[0].spec.offsets);
  EXPECT_EQ(array.spec.velocities, saved.arrays[0].spec.velocities);
  std::vector<std::int16_t> values(4);
  array.read(1, {{3, 2, 1}, {5, 3, 3}}, std::as_writable_bytes(std::span(values)));
  EXPECT_THAT(values, ::testing::ElementsAre(1123, 1124, 1223, 1224));
}

TEST_F(Checkpoints, AreFoundDamagedOrGiveTheSameWhicheverByteChanges) {
  const Snapshot saved = sample();
  write_checkpoint(file, saved, testing::world());
  const std::string sound = content("checkpoint.h5");
  int found = 0;
  for (std::size_t at = 0; at < sound.size(); at += sound[at] == 'c' ? 1999 : 47) {
    std::string bytes = sound;
    bytes[at] ^= 0x10;
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary) << bytes;
    try {
      const Snapshot loaded = open_checkpoint(file, testing::world());
      std::vector<std::byte> expected(120);
      std::vector<std::byte> read(120);
      for (int component = 0; component < 2; ++component) {
        saved.arrays[0].read(component, saved.arrays[0].available, expected);
        loaded.arrays.at(0).read(component, saved.arrays[0].available, read);
        ASSERT_EQ(read, expected) << at;
      }
      ASSERT_EQ(loaded.step, saved.step) << at;
      ASSERT_TRUE(loaded.texts.at("case") == saved.texts.at("case")) << at;
    } catch (const DamagedCheckpoint&) {
      ++found;
    }
  }
  EXPECT_GT(found, 50);
}

TEST_F(Checkpoints, LeaveNoFileIfTheDeviceFails) {
  Snapshot snapshot = sample();
  snapshot.arrays[0].read = [](int, const comm::Box&, std::span<std::byte>) {
    throw Failure("lost");
  };
  EXPECT_THAT([&] { write_checkpoint(file, snapshot, testing::world()); },
              ThrowsMessage<SharedFailure>(HasSubstr("lost")));
  EXPECT_TRUE(fs::is_empty(folder));
}

}  // namespace
}  // namespace lbm::io
