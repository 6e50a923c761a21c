#pragma once

#include <stoker/operators/builtin.h>

namespace stoker::operators {

struct Builtin {
  std::string_view name;
  OperatorSchema (*schema)(std::string_view);
};

std::vector<Builtin> colour_operators();
std::vector<Builtin> geometry_operators();
std::vector<Builtin> filter_operators();
std::vector<Builtin> detection_operators();
std::vector<Builtin> audio_operators();
std::vector<Builtin> batch_operators();

}  // namespace stoker::operators
