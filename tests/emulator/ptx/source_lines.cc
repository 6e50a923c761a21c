#include "emulator/ptx/source_lines.h"

#include "emulator/ptx/faults.h"

namespace stoker::emulator::ptx {
namespace {

bool is_foreign_header(std::string_view file) {
  const size_t include = file.rfind("/include/");
  return include != std::string_view::npos &&
         file.find("/stoker/", include) == std::string_view::npos;
}

}  // namespace

uint32_t SourceLines::add(std::string_view file, uint64_t line, uint32_t caller) {
  lines_.push_back({file, line, caller});
  return lines_.size() - 1;
}

bool SourceLines::is_in_cub(Origin origin) const {
  return lines_[origin.source].file.find("/cub/") != std::string_view::npos;
}

std::string SourceLines::describe(Origin origin) const {
  std::string text;
  for (uint32_t index = origin.source; index != 0; index = lines_[index].caller) {
    const Line& line = lines_[index];
    const bool is_last_chance = text.empty() && line.caller == 0;
    if (!is_foreign_header(line.file) || is_last_chance) {
      text += concat(text.empty() ? "" : ", from ", line.file, ":", line.number);
    }
  }
  return text.empty() ? concat("PTX line ", origin.ptx_line)
                      : concat(text, " (PTX line ", origin.ptx_line, ")");
}

}  // namespace stoker::emulator::ptx
