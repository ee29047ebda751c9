#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "codegen/method.hpp"
#include "codegen/shear_law.hpp"
#include "io/case/duct_end.hpp"
#include "io/case/formula.hpp"
#include "io/case/motion.hpp"
#include "io/case/output.hpp"
#include "io/files/stored_number.hpp"

// A checked case, in the user's units, with every default filled in.
namespace lbm::io {

namespace text {
struct Node;
}

/// The extremes of a formula, from a fixed sample.
struct Range {
  double lowest = 0;
  double highest = 0;
};

struct Domain {
  int dimensions = 3;
  Vector3 origin{};
  Vector3 size{};
  comm::Index3 cells{1, 1, 1};
  double spacing = 1;
  std::array<bool, 3> periodic{};
  std::optional<std::array<int, 3>> decomposition;
  int level = 0;  ///< How often the case's own cells have been halved.

  Domain at_level(int other) const;

  Vector3 centre_of(const comm::Index3& cell) const {
    Vector3 point{};
    for (int axis = 0; axis < dimensions; ++axis) {
      point[axis] = origin[axis] + (static_cast<double>(cell[axis]) + 0.5) * spacing;
    }
    return point;
  }
};

struct Fluid {
  double viscosity = 0;  ///< With a shear law, the solver's estimate of that at the walls.
  double density = 1;
  VectorFormula acceleration;
  TimeFactor time_factor;          ///< Multiplies the acceleration.
  Vector3 largest_acceleration{};  ///< In size, along each axis, before the factor.
  std::optional<codegen::ShearLaw> shear_law;
  Vector3 gravity{};  ///< For free bodies alone.
};

/// A body's shadow along an axis.
struct Projection {
  std::string body;
  int axis = 0;
};

struct Reference {
  std::optional<double> velocity;
  std::optional<double> length;
  std::optional<double> area;
  std::optional<double> pressure;
  std::optional<Projection> projection;  ///< Gives the area, once the body has been read.

  bool gives_coefficients() const { return velocity && (area || projection); }
};

struct Turbulence {
  double constant = 0.1;
  double prandtl = 0.9;
};

struct Method {
  std::string lattice;
  std::string collision = "trt";
  codegen::Precision precision = codegen::Precision::f32;
  std::optional<codegen::Storage> storage;    ///< None means auto.
  std::optional<codegen::LayoutKind> layout;  ///< Likewise.
  double lattice_velocity = 0.05;             ///< Sets the time step unless relaxation_time does.
  std::optional<double> relaxation_time;      ///< With no fluid, that of the fastest scalar.
  std::optional<double> max_velocity;         ///< Given or derived; none if no speed is known.
  bool sets_time_step = false;  ///< Whether the user gave lattice_velocity or relaxation_time.
  bool sets_max_velocity = false;
  std::optional<double> magic;  ///< TRT's parameter; none means auto.
  std::optional<Turbulence> turbulence;
};

struct Initial {
  VectorFormula velocity;
  Formula pressure;
  bool sets_pressure = false;
  double fastest = 0;
  Range pressures;
};

struct ScalarCondition {
  enum class Kind { natural, value, flux, transfer };
  Kind kind = Kind::natural;  ///< Natural: no flux through a wall, and out through an opening.
  Formula amount;             ///< With `transfer`, the ambient value.
  Formula transfer;

  /// Whether `amount` is a value of the scalar.
  bool gives_value() const { return kind == Kind::value || kind == Kind::transfer; }
};

/// Into the fluid, as a volume in a unit of time.
struct FlowRate {
  enum class Profile { uniform, developed };
  double rate = 0;
  Profile profile = Profile::uniform;
};

/// What lies beyond an outlet: p = Rp Q + pc, with C dpc/dt = Q - (pc - pressure) / Rd.
struct Windkessel {
  double proximal_resistance = 0;
  double compliance = 0;
  double distal_resistance = 0;
};

struct Boundary {
  enum class Type { wall, slip, velocity, pressure, outflow };
  Type type = Type::wall;
  VectorFormula velocity;
  std::optional<FlowRate> flow_rate;  ///< In place of the velocity.
  Formula pressure;
  std::optional<Windkessel> windkessel;  ///< Between a `pressure` boundary and that pressure.
  bool is_total = false;                 ///< The pressure includes that of the entering speed.
  TimeFactor time_factor;                ///< Multiplies the velocity or the pressure.
  double sponge = 0;                     ///< Its thickness.
  std::vector<ScalarCondition> scalars;  ///< One for each of the case's scalars.
  bool has_wall_model = false;
  double roughness = 0;  ///< As the height of sand grains.
  bool sets_pressure = false;
  double fastest = 0;  ///< Like the pressures, before the time factor.
  Range pressures;

  bool is_open() const { return type != Type::wall && type != Type::slip; }
  bool is_resting_wall() const {
    return type == Type::wall && velocity[0].is_zero() && velocity[1].is_zero() &&
           velocity[2].is_zero();
  }

  /// Whether the fluid at it is at rest too.
  bool holds_fluid_still() const { return is_resting_wall() && !has_wall_model; }
};

struct Patch {
  std::string name;   ///< May be empty.
  Formula where = 1;  ///< The patch lies where this is not zero.
  Boundary boundary;
};

/// The first match wins, and the last patch matches everywhere. Empty on a periodic axis.
using Face = std::vector<Patch>;

bool has_opening(const Face& face);

/// Whether its last patch, which has all that the others leave, is of this type.
inline bool is_mostly(const Face& face, Boundary::Type type) {
  return !face.empty() && face.back().boundary.type == type;
}

/// In the order of Case::faces: twice the axis, plus one for the high side.
constexpr std::array<const char*, 6> face_names{"x_min", "x_max", "y_min",
                                                "y_max", "z_min", "z_max"};

struct Sphere {
  Vector3 center{};
  double radius = 0;
};

struct Cylinder {
  Vector3 center{};
  double radius = 0;
  Vector3 axis{0, 0, 1};         ///< A unit vector.
  std::optional<double> length;  ///< None means without end.
};

struct Cuboid {
  Vector3 min{};
  Vector3 max{};
};

struct MeshFile {
  std::filesystem::path file;
  Vector3 scale{1, 1, 1};
  Vector3 rotate{};  ///< Degrees about x, then y, then z.
  Vector3 translate{};
  Vector3 rotate_about{};          ///< After scaling.
  std::vector<FileTriangle> lids;  ///< Which the solver adds, to close the ends that are openings.
};

/// An image that a program hands over with its case.
struct VoxelArray {
  comm::Index3 cells{1, 1, 1};
  StoredNumber type;
  std::string values;  ///< With x fastest.
};

using VoxelArrays = std::map<std::string, std::shared_ptr<const VoxelArray>>;

/// With neither `dataset` nor `dtype`, the file or folder describes itself.
struct VoxelFile {
  std::filesystem::path file;
  std::string dataset;               ///< For HDF5.
  comm::Index3 cells{1, 1, 1};       ///< For raw bytes.
  std::string dtype;                 ///< For raw bytes: uint8, int8, ..., int64, float32, float64.
  std::vector<double> solid_values;  ///< If empty, the closed range below is solid.
  double solid_min = 0;
  double solid_max = 0;
  Vector3 origin{};
  Vector3 spacing{1, 1, 1};
  bool is_smoothed = false;
  std::shared_ptr<const VoxelArray> array;  ///< With this, `file` is only words for a complaint.
};

/// A scalar within a body.
struct SolidScalar {
  double diffusivity = 0;
  double capacity = 1;  ///< For a volume, over the fluid's.
  Formula source;
  Formula initial;
};

struct Body {
  std::string name;
  std::variant<Sphere, Cylinder, Cuboid, MeshFile, VoxelFile> shape;
  bool invert = false;
  bool staircase = false;
  Boundary boundary;
  std::optional<Vector3> torque_center;
  std::map<std::size_t, SolidScalar> scalars;  ///< Those that it conducts, by their index.
  std::optional<Motion> motion;

  bool conducts() const { return !scalars.empty(); }
};

/// A boundary on one end of an inverted body.
struct Opening {
  std::string name;
  std::size_t body = 0;
  std::optional<Vector3> near;  ///< This or the part says which end.
  std::string part;
  Boundary boundary;
  std::shared_ptr<const DuctEnd> end;  ///< None until the solver has found it.
};

/// Where the cells are at least as fine as a level's. One of the last four is given.
struct Refinement {
  std::string key;  ///< For Case::place_of.
  int level = 1;
  double distance = 0;  ///< From the body or the face.
  std::optional<std::size_t> body;
  std::optional<std::size_t> moving_body;
  std::optional<int> face;
  std::optional<Body> inside;
};

struct Buoyancy {
  Vector3 gravity{};
  double expansion = 0;
  double reference = 0;
};

struct Scalar {
  std::string name;
  double diffusivity = 0;
  Formula initial;
  Formula source;
  std::optional<Buoyancy> buoyancy;
};

/// A column to be known to within a share of its mean.
struct Until {
  std::string table;
  std::string column;
  double within = 0;
};

/// Exactly one of `steps` and `time` is given.
struct Run {
  std::optional<std::int64_t> steps;
  std::optional<double> time;
  std::optional<double> max_minutes;
  std::optional<double> steady;
  std::vector<Until> until;  ///< All must be met.
};

struct Case {
  std::filesystem::path file;
  Domain domain;
  std::optional<Fluid> fluid;  ///< None means pure diffusion.
  Reference reference;
  Method method;
  Initial initial;
  std::array<Face, 6> faces;
  std::vector<Body> bodies;  ///< Those that stay in their places.
  std::vector<Body> moving_bodies;
  std::vector<Opening> openings;
  std::vector<Refinement> refinements;
  std::vector<Scalar> scalars;
  Run run;
  Output output;
  std::optional<Checkpointing> checkpoint;

  /// Of input that can be read in more than one way. Each names its place.
  std::vector<std::string> warnings;

  /// The case as run, for case.yaml and checkpoints.
  std::string resolved_yaml;
  std::shared_ptr<const text::Node> resolved_tree;

  /// For physics_of, by dotted path: the values that a restart must keep, and the files read.
  std::map<std::string, std::string> physics;
  std::map<std::string, std::filesystem::path> input_files;

  /// By the same keys: a folder's slices, or the data files that a header names.
  std::map<std::string, std::vector<std::filesystem::path>> data_files;

  /// Where each key was given, such as "cavity.yaml:12", by its dotted path.
  std::map<std::string, std::string> places;

  /// Starts a complaint about a key, such as "cavity.yaml:12: fluid.viscosity". A key that was not
  /// given takes the line of its nearest parent.
  std::string place_of(const std::string& key) const;

  int finest_level() const;
  bool has_wall_model() const;
  bool has_windkessel() const;
  bool has_conduction() const;
  bool has_bodies() const { return !bodies.empty() || !moving_bodies.empty(); }
  bool has_free_body() const;

  /// Whether what a step brings to a conducting body may be lost in single precision.
  bool has_slow_solids() const;

  /// A run that is interrupted writes a checkpoint even if the case asks for none.
  bool packs_checkpoints() const {
    if (checkpoint && checkpoint->packed) return *checkpoint->packed;
    return method.layout == codegen::LayoutKind::packed || !refinements.empty();
  }
};

/// With the moving bodies after the others, held where the case draws them.
Case with_bodies_at_rest(Case setup);

/// The faces' patches, the openings and then the bodies that stay in their places.
std::vector<const Boundary*> boundaries_of(const Case& setup);
std::vector<Boundary*> boundaries_of(Case& setup);

/// Their keys for Case::place_of, in the same order.
std::vector<std::string> boundary_paths(const Case& setup);

}  // namespace lbm::io
