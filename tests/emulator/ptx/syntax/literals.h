#pragma once

#include <cstdint>

#include "emulator/ptx/syntax/tree.h"

namespace stoker::emulator::ptx {

/// Whether a number, or its sign, comes next.
bool is_at_literal(const Lexer& lexer);

/// Takes a number in any of PTX's notations. Throws a `Fault` if something else comes next.
Literal parse_literal(Lexer& lexer);

uint64_t parse_integer(Lexer& lexer);

}  // namespace stoker::emulator::ptx
