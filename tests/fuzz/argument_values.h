#pragma once

#include <stoker/pipeline/operator.h>

#include "fuzz/rounds.h"
#include "fuzz/stored_pipeline.h"

// Arguments that are plausible enough to pass a first check, and awkward enough to matter. No text
// that they make up has a slash, so it names neither a URL nor a file outside the working folder.

namespace stoker::testing {

/// Of any dtype and a small shape.
format::Tensor awkward_tensor(Dice& dice);

/// Usually of the type that `declared` asks for.
void set_awkward_value(format::Argument& argument, const ArgumentSchema& declared, Dice& dice);

/// Changes one element or a few letters of a constant.
void nudge_value(format::Argument& argument, Dice& dice);

}  // namespace stoker::testing
