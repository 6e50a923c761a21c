#include <stoker/core/error.h>
#include <stoker/core/function_ref.h>
#include <stoker/core/sizes.h>
#include <stoker/core/warning.h>
#include <stoker/kernels/jpeg/index_environment.h>

#include <cstdlib>

namespace stoker::kernels::jpeg {
namespace {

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
