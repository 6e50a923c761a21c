#include <stoker/core/error.h>
#include <stoker/core/function_ref.h>
#include <stoker/core/warning.h>
#include <stoker/kernels/jpeg/index_environment.h>

#include <cstdlib>

namespace stoker::kernels::jpeg {
namespace {

size_t parse_size(std::string_view text) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string_view unit = text.substr(end - text.data());
  const size_t power = unit.size() == 1 ? std::string_view("KMGT").find(unit) + 1 : 0;
  require(error == std::errc() && (unit.empty() || power > 0) && count <= SIZE_MAX >> 10 * power,
          '"' + std::string(text),
          "\" is not a size; give whole bytes, or K, M, G or T, as in 512M");
  return count << 10 * power;
}

void with_variable(const char* name, FunctionRef<void(const char*)> use) {
  const char* value = std::getenv(name);
  try {
    if (value != nullptr && *value != '\0') {
      use(value);
    }
  } catch (const ArgumentError& error) {
    warn({concat(name, " is ignored: ", error.what())});
  }
}

}  // namespace

void configure_from_environment(IndexCache& cache) {
  with_variable("STOKER_JPEG_INDEX_MEMORY_BUDGET",
                [&](const char* value) { cache.set_budget(parse_size(value)); });
  with_variable("STOKER_JPEG_INDEX_DIRECTORY",
                [&](const char* value) { cache.set_directory(value); });
}

}  // namespace stoker::kernels::jpeg
