#include <gmock/gmock.h>

#include <cstring>

#include "comm/failure.hpp"
#include "io/geometry/mesh.hpp"
#include "io/report/plot.hpp"
#include "tests/support/meshes.hpp"

namespace lbm::io {
namespace {

using testing::binary_stl;
using testing::box_mesh;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string facet =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 -2e1 +3\nendloop\n"
    "endfacet\n";
const StlTriangle facet_corners{{{0, 0, 0}, {1.5, 0, 0}, {0, -20, 3}}};

std::string stl_complaint(const std::string& bytes) {
  try {
    parse_stl(bytes, "part.stl");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no complaint";
}

TEST(Stl, ReadsAsciiAsToolsWriteIt) {
  const std::string plain = "solid my facet part\n" + facet + "endsolid my facet part\n";
  std::string upper;
  std::string crlf = " ";
  for (const char c : plain) {
    upper += static_cast<char>(std::toupper(c));
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
  }
  const std::string no_normal = "solid\nfacet normal nan nan nan" + facet.substr(18) + "endsolid";
  for (const std::string& text : {plain, upper, crlf, "\xEF\xBB\xBF" + plain, no_normal}) {
    EXPECT_THAT(parse_stl(text, "part.stl"), ElementsAre(facet_corners)) << text;
  }
  EXPECT_EQ(parse_stl(plain + plain, "part.stl").size(), 2);
}

TEST(Stl, ReadsBinaryWhateverItsHeaderSays) {
  const auto box = box_mesh({0, 0, 0}, {1, 2, 3});
  for (const std::string header : {"", "solid part\nfacet", "COLOR=\x01\x02\x03\x04"}) {
    EXPECT_EQ(parse_stl(binary_stl(box, header), "part.stl"), box);
    EXPECT_EQ(parse_stl(binary_stl(box, header) + "\n", "part.stl"), box);
  }
}

TEST(Stl, RefusesEveryTruncation) {
  const std::string ascii = "solid a\n" + facet + facet + "endsolid";
  const std::string binary = binary_stl(box_mesh({0, 0, 0}, {1, 1, 1}), "solid a");
  for (const std::string& whole : {ascii, binary}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(stl_complaint(whole.substr(0, size)), HasSubstr("part.stl")) << size;
    }
  }
  EXPECT_THAT(stl_complaint(ascii.substr(0, 60)), HasSubstr("truncated"));
  EXPECT_THAT(stl_complaint(binary.substr(0, 300)), HasSubstr("truncated"));
}

TEST(Stl, RefusesACountThatDoesNotMatchTheFile) {
  std::string bytes = binary_stl(box_mesh({0, 0, 0}, {1, 1, 1}));
  std::memset(&bytes[80], 0xFF, 4);
  EXPECT_THAT(stl_complaint(bytes), HasSubstr("counts 4294967295 triangles"));
  std::memset(&bytes[80], 0, 4);
  EXPECT_THAT(stl_complaint(bytes), HasSubstr("hold 12"));
}

TEST(Stl, RefusesBadNumbersAndEmptyFiles) {
  for (const std::string number : {"1,5", "nan", "1e99"}) {
    std::string text = "solid\n" + facet + "endsolid\n";
    text.replace(text.find("1.5"), 3, number);
    EXPECT_THAT(stl_complaint(text), HasSubstr("part.stl:5: expected a finite number"));
  }
  EXPECT_THAT(stl_complaint(binary_stl(box_mesh({0, 0, 0}, {1, 1, INFINITY}))),
              HasSubstr("not finite"));
  EXPECT_THAT(stl_complaint("solid a\nendsolid a\n"), HasSubstr("no triangles"));
}

TEST(Weld, CountsOpenEdgesButNotRoundOffOrCollapsedTriangles) {
  auto box = box_mesh({0, 0, 0}, {1, 1, 1});
  box[3][1][0] += 3e-7F;
  box[7][2][1] -= 1e-7F;
  box.push_back({box[0][0], box[0][0], box[0][1]});
  EXPECT_EQ(weld(box).open_edges, 0);
  box.erase(box.begin());
  EXPECT_EQ(weld(box).open_edges, 3);
}

TEST(Plot, EscapesNamesAndLeavesOutWhatItCannotShow) {
  const std::string svg =
      plot_svg({"<b>", {"x"}, {"y", true}, {{"a&b", {0, 1, 2, 3, 4}, {1, NAN, 0, INFINITY, 100}}}});
  EXPECT_THAT(svg, HasSubstr("&lt;b&gt;"));
  EXPECT_THAT(svg, HasSubstr("a&amp;b"));
  EXPECT_THAT(svg, HasSubstr(">100<"));
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
  EXPECT_THAT(svg, Not(HasSubstr("inf")));
}

TEST(Plot, KeepsASpikeWhenItThinsALongSeries) {
  Series series;
  for (int i = 0; i < 100'000; ++i) {
    series.x.push_back(i);
    series.y.push_back(i == 54'321 ? 1 : 0);
  }
  const std::string svg = plot_svg({"", {}, {}, {series}});
  EXPECT_LT(svg.size(), 40'000);
  // The frame runs from 290 up to 32, with a margin of 4% of the data at each end.
  EXPECT_THAT(svg, HasSubstr(" 41.6L"));
}

}  // namespace
}  // namespace lbm::io
