#include "io/geometry/formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/case/text/words.hpp"
#include "io/geometry/lines.hpp"

namespace lbm::io {
namespace {

const std::vector<FileFormat>& known_formats() {
  using namespace std::string_view_literals;
  using enum FileFormat::Id;
  constexpr auto as_mesh = "Use shape: mesh for it";
  constexpr auto as_voxels = "Use shape: voxels for it, without dataset, cells and dtype";
  constexpr auto by_cad = "Export it as STL from a CAD program, such as FreeCAD or Gmsh";
  constexpr auto by_blender = "Import it into Blender or MeshLab, and export it as STL";
  constexpr auto by_paraview =
      "Open it in ParaView, and save a surface as STL (after Extract Surface) or an image as .mhd";
  constexpr auto by_slicer = "Open it in 3D Slicer or ITK-SNAP, and save it as NRRD";
  constexpr auto by_fiji = "Open it in Fiji (ImageJ), and save it as TIFF";
  constexpr auto by_magick = "Convert it to TIFF with ImageMagick: mogrify -format tif FILES";
  constexpr auto unpack = "Unpack it, and name the file that comes out";
  static const std::vector<FileFormat> formats{
      {stl, "an STL mesh", as_mesh, ".stl"},
      {obj, "an OBJ mesh", as_mesh, ".obj"},
      {ply, "a PLY mesh", as_mesh, ".ply", "ply\n"},
      {ply, "a PLY mesh", as_mesh, "", "ply\r"},
      {tiff, "a TIFF image", as_voxels, ".tif .tiff", "II*\0"sv},
      {tiff, "a TIFF image", as_voxels, "", "MM\0*"sv},
      {tiff, "a TIFF image", as_voxels, "", "II+\0"sv},
      {tiff, "a TIFF image", as_voxels, "", "MM\0+"sv},
      {npy, "a NumPy array", as_voxels, ".npy", "\x93NUMPY"},
      {metaimage, "a MetaImage", as_voxels, ".mhd .mha", "ObjectType"},
      {nrrd, "an NRRD image", as_voxels, ".nrrd .nhdr", "NRRD000"},
      {foreign, "a MATLAB file", "Save its array with imwrite as TIFF, or with h5write", ".mat",
       "MATLAB "},
      {hdf5, "an HDF5 file", "Use shape: voxels with dataset; h5ls -r lists the datasets",
       ".h5 .hdf5", "\x89HDF"},
      {gzip, "compressed with gzip", "Unpack it with gunzip", "", "\x1F\x8B\x08"},

      {foreign, "a STEP model", by_cad, ".step .stp", "ISO-10303"},
      {foreign, "an IGES model", by_cad, ".iges .igs"},
      {foreign, "a CAD program's own file", "Export it as STL from that program",
       ".sldprt .sldasm .catpart .prt .ipt .f3d .fcstd .3dm .x_t .x_b .sat .brep .skp .scad"},
      {foreign, "an AutoCAD drawing", by_cad, ".dxf .dwg"},
      {foreign, "a 3MF or AMF model", "Open it in a slicer or FreeCAD, and export it as STL",
       ".3mf .amf"},
      {foreign, "a glTF scene", by_blender, ".gltf .glb", "glTF"},
      {foreign, "an FBX scene", by_blender, ".fbx", "Kaydara FBX"},
      {foreign, "a COLLADA scene", by_blender, ".dae"},
      {foreign, "a 3D Studio scene", by_blender, ".3ds"},
      {foreign, "a VRML or X3D scene", by_blender, ".wrl .x3d", "#VRML"},
      {foreign, "an OFF mesh", by_blender, ".off", "OFF\n"},
      {foreign, "a Blender scene", "Export it as STL from Blender", ".blend", "BLENDER"},
      {foreign, "a Gmsh or Fluent mesh", "Export its surface as STL from that program", ".msh",
       "$MeshFormat"},
      {foreign, "a VTK file", by_paraview, ".vtk .vtp .vtu .vti", "# vtk DataFile"},

      {foreign, "a DICOM image", by_slicer, ".dcm .dicom .ima", "DICM", 128},
      {foreign, "a NIfTI image", by_slicer, ".nii", "n+1\0"sv, 344},
      {foreign, "an Analyze image", by_slicer, ".hdr"},
      {foreign, "an Amira or Avizo file", "Export it as TIFF or STL from that program", ".am",
       "# AmiraMesh"},
      {foreign, "an MRC image", by_fiji, ".mrc", "MAP ", 208},
      {foreign, "a scanner's own file", "Export its slices as TIFF from the scanner's software",
       ".txm .txrm .vgi .vgl .isq .aim .czi .lif .nd2"},
      {foreign, "a NetCDF file", "Convert it with nccopy -k nc4, and give its variable as dataset",
       ".nc", "CDF\x01"},
      {foreign, "a PNG picture", by_magick, ".png", "\x89PNG"},
      {foreign, "a JPEG picture", by_magick, ".jpg .jpeg .jp2", "\xFF\xD8\xFF"},
      {foreign, "a BMP picture", by_magick, ".bmp"},
      {foreign, "a GIF picture", by_magick, ".gif", "GIF8"},
      {foreign, "a Netpbm picture", by_magick, ".pbm .pgm .ppm"},

      {foreign, "a NumPy archive", "Unpack it with unzip, and name one of its .npy files", ".npz"},
      {foreign, "a ZIP archive", unpack, ".zip", "PK\x03\x04"},
      {foreign, "a tar archive", unpack, ".tar .tgz", "ustar", 257},
      {foreign, "a 7-Zip archive", unpack, ".7z", "7z\xBC\xAF"},
      {foreign, "compressed with bzip2", unpack, ".bz2", "1AY&SY", 4},
      {foreign, "compressed with xz", unpack, ".xz", "\3757zXZ"},
      {foreign, "compressed with Zstandard", unpack, ".zst", "\x28\xB5\x2F\xFD"},
      {foreign, "a Git LFS pointer", "Fetch the file itself with git lfs pull", "",
       "version https://git-lfs"},
      {foreign, "text in UTF-16", "Save it as UTF-8", "", "\xFF\xFE"},
      {foreign, "text in UTF-16", "Save it as UTF-8", "", "\xFE\xFF"},
  };
  return formats;
}

}  // namespace

std::string FileFormat::complaint() const {
  return fmt::format("this is {}{}. {}", name,
                     id == Id::foreign ? ", which lbm-solve does not read" : "", remedy);
}

const FileFormat* format_of(std::string_view start, const std::filesystem::path& file) {
  const std::string extension = text::lower_case(file.extension().string());
  const FileFormat* by_magic = nullptr;
  const FileFormat* by_name = nullptr;
  for (const FileFormat& format : known_formats()) {
    if (std::ranges::count(words_in(format.extensions), extension) != 0) by_name = &format;
    if (by_magic == nullptr && !format.magic.empty() && format.magic_offset < start.size() &&
        start.substr(format.magic_offset).starts_with(format.magic)) {
      by_magic = &format;
    }
  }
  // Many foreign formats are archives inside, and their own name says more.
  const auto is_foreign = [](const FileFormat* format) {
    return format != nullptr && format->id == FileFormat::Id::foreign;
  };
  return by_magic == nullptr || (is_foreign(by_magic) && is_foreign(by_name)) ? by_name : by_magic;
}

}  // namespace lbm::io
