#pragma once

#include "codegen/expression/routine.hpp"

// Each pass keeps the value of every result, up to rounding.
namespace lbm::codegen {

/// Works out, in double precision, each value that depends on constants alone.
Routine fold_constants(Routine routine);

/// Horner's rule: takes out a value that several terms of a sum share.
Routine factor(Routine routine);

/// Makes one value of all that are defined alike.
Routine merge_equal_values(Routine routine);

/// Computes once each pair a + r b that stands in several sums, the most frequent first.
Routine share_sums(Routine routine);

/// All the passes in their order. The last two are the elimination of common subexpressions.
Routine simplify(Routine routine, bool eliminate_common = true);

}  // namespace lbm::codegen
