#include "io/geometry/mesh_file.hpp"

#include <gmock/gmock.h>

#include "io/geometry/polygons.hpp"
#include "tests/io/case/cases.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/meshes.hpp"

namespace lbm::io {
namespace {

using ::testing::ElementsAre;
using testing::fixture_bytes;
using ::testing::HasSubstr;
using testing::with_replaced;

std::string mesh_refusal(const std::string& bytes, const std::string& name) {
  return testing::cases::complaint_of([&] { parse_mesh(bytes, name); });
}

TEST(MeshFiles, GiveTheTrianglesOfTheSameMeshSavedAsStl) {
  const auto box = parse_stl(fixture_bytes("meshes/box.stl"), "box.stl");
  ASSERT_EQ(box.size(), 12);
  for (const char* name : {"box.stl", "box.obj", "text.ply", "coloured.ply", "big-endian.ply",
                           "box.stl.gz", "box.obj.gz", "coloured.ply.gz"}) {
    EXPECT_EQ(read_mesh(testing::fixtures / "meshes" / name), box) << name;
  }
}

TEST(MeshFiles, AreStlWhateverTheirNameAndBinaryHeaderSay) {
  const auto box = testing::box_mesh({0, 0, 0}, {1, 2, 3});
  for (const char* header : {"ply\n", "\x1F\x8B\x08", "glTF"}) {
    EXPECT_EQ(parse_mesh(testing::binary_stl(box, header), "part.obj"), box);
  }
}

TEST(MeshFiles, AreRefusedWhenCutShort) {
  for (const std::string name : {"coloured.ply", "big-endian.ply", "text.ply", "box.obj.gz"}) {
    const std::string whole = fixture_bytes("meshes/" + name);
    for (std::size_t size = 0; size + 3 < whole.size(); ++size) {
      EXPECT_THAT(mesh_refusal(whole.substr(0, size), name), HasSubstr(name)) << size;
    }
  }
}

TEST(MeshFiles, OfOtherFormatsAreNamedWithARemedy) {
  EXPECT_THAT(mesh_refusal("ISO-10303-21;\n", "a.stl"),
              HasSubstr("a STEP model, which lbm-solve does not read. Export it as STL"));
  EXPECT_THAT(mesh_refusal("PK\x03\x04", "a.3MF"), HasSubstr("3MF"));
  EXPECT_THAT(mesh_refusal("version https://git-lfs.github.com", "a.obj"), HasSubstr("lfs pull"));
  EXPECT_THAT(mesh_refusal(fixture_bytes("images/lzw.tif"), "a"), HasSubstr("shape: voxels"));
}

TEST(Obj, ReadsWhatModellersWrite) {
  const StlTriangle expected{{{0, 0, 0}, {1.5, 0, 0}, {0, -20, 3}}};
  const std::string vertices = "v 0 0 0 1 0.5 0.5\r\nv\t1.5 0 0 # a\\\r\nv 0 -2e1 \\\r\n +3\r\n";
  for (const std::string& text :
       {"\xEF\xBB\xBF" + vertices + "f 1 2 3", vertices + "g a b\nf -3//1 -2//1 -1//1\nl 1 2\n",
        "mtllib none.mtl\nusemtl \xE9\nf 1/1/1 2/2/2 3/3/3\n" + vertices}) {
    EXPECT_THAT(parse_mesh(text, "A.OBJ"), ElementsAre(expected)) << text;
  }
}

TEST(Obj, NamesTheWrongLine) {
  for (const auto& [line, expected] : std::vector<std::array<std::string, 2>>{
           {"v 1,5 0 0", "a.obj:4: expected a finite number with a decimal point but found '1,5'"},
           {"v 1 nan 0", "a.obj:4: expected a finite"},
           {"v 1 0", "a.obj:4: a vertex needs three"},
           {"f 1 2", "a.obj:4: a face needs three"},
           {"f 0 1 2", "a.obj:4: expected a vertex's number"},
           {"f 1 2 4\nf 1 2 3", "a.obj:4: a face names vertex 4, but there are only 3"},
           {"\nf 1 2 -4", "a.obj:5: a face names vertex -4"},
           {"surf 0 1 0 1", "NURBS"},
           {"", "points but no faces"}}) {
    EXPECT_THAT(mesh_refusal("v 0 0 0\nv 1 0 0\nv 0 1 0\n" + line, "a.obj"), HasSubstr(expected));
  }
}

TEST(Ply, ReadsBinaryDataThatStartWithALineFeed) {
  const std::string bytes =
      "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty uchar x\nproperty uchar y\n"
      "property uchar z\nelement face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
      "\n\1\2\3\4\5\6\7\r\3\2\1";
  const StlTriangle expected{{{6, 7, 13}, {3, 4, 5}, {10, 1, 2}}};
  EXPECT_THAT(parse_mesh(bytes + '\0', "a.ply"), ElementsAre(expected));
}

TEST(Ply, RefusesCountsThatDoNotMatchTheData) {
  for (const char* name : {"meshes/text.ply", "meshes/coloured.ply"}) {
    const auto refusal_with = [&](const std::string& part, const std::string& by) {
      return mesh_refusal(with_replaced(fixture_bytes(name), part, by), name);
    };
    EXPECT_THAT(refusal_with("vertex 8", "vertex 4000000000"), HasSubstr("counts 4000000000"));
    EXPECT_THAT(refusal_with("face 12", "face 13"), HasSubstr("truncated"));
    EXPECT_THAT(refusal_with("face 12", "face 11"), HasSubstr("more than its header"));
    EXPECT_THAT(refusal_with("float z", "float w"), HasSubstr("x, y and z"));
  }
  EXPECT_THAT(mesh_refusal(with_replaced(fixture_bytes("meshes/text.ply"), "\n3 1", "\n3 8"), "a"),
              HasSubstr("8 is not a vertex's number"));
}

TEST(Polygons, CoverAConcaveFaceExactlyOnce) {
  // A comb of area 11, with a corner in the middle of its back.
  std::vector<std::array<float, 2>> comb{{0, 0}, {2, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                                         {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
  for (int turn = 0; turn < 6 * 13; ++turn) {
    std::rotate(comb.begin(), comb.begin() + 1, comb.end());
    if (turn == 3 * 13) std::ranges::reverse(comb);
    const int u = turn % 3;
    const int v = (turn + 1) % 3;
    Polygons face{.corner_counts = {13}};
    for (const auto& point : comb) {
      face.corners.push_back(face.vertices.size());
      StlVertex& vertex = face.vertices.emplace_back();
      vertex[u] = point[0];
      vertex[v] = point[1];
    }
    double area = 0;
    for (const auto& [a, b, c] : triangles_of(face, "comb")) {
      area += std::abs((b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u])) / 2;
    }
    EXPECT_EQ(area, 11) << turn;
  }
}

}  // namespace
}  // namespace lbm::io
