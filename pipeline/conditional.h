#pragma once

#include <stoker/pipeline/node.h>

// A branch of a conditional is an output of the operator "_if". A node that is given one as its
// argument "_when" runs only for the samples that take it, and "_merge" joins the two again.

namespace stoker {

inline constexpr std::string_view kGuardArgument = "_when";

/// From a condition to two bools: whether it holds, and whether it does not.
const OperatorSchema& if_schema();
/// From the values of the two branches, and the first output of their "_if", to each sample's own.
const OperatorSchema& merge_schema();

inline bool is_if(const Node& node) { return node.schema->name == if_schema().name; }
inline bool is_merge(const Node& node) { return node.schema->name == merge_schema().name; }

/// Throws unless every input exists for each sample that `node` reads it for.
void check_branches(const Node& node);

/// Throws unless `output` exists for every sample.
void check_outside_branches(const DataNode& output);

}  // namespace stoker
