#include <stoker/c_api/boundary.h>
#include <stoker/c_api/overrides.h>
#include <stoker/core/strings.h>

#include <utility>

namespace stoker::c_api {

static_assert(STOKER_ON_ERROR_SKIP == static_cast<int>(OnError::Skip) &&
              STOKER_ON_ERROR_SUBSTITUTE == static_cast<int>(OnError::Substitute));

void override_option(PipelineOptions& options, const stoker_option& given) {
  require(given.name != nullptr, "an option's 'name' is NULL");
  const std::string_view name = given.name;
  const auto as_int = [&] {
    require(std::in_range<int>(given.value), "'", name, "' is ", given.value,
            ", which is out of range");
    return static_cast<int>(given.value);
  };
  if (name == "batch_size") {
    options.batch_size = as_int();
  } else if (name == "num_threads") {
    options.num_threads = as_int();
  } else if (name == "seed") {
    options.seed = given.value;
  } else if (name == "prefetch_queue_depth") {
    options.prefetch_queue_depth = as_int();
  } else if (name == "device_id") {
    options.device_id = as_int();
  } else if (name == "on_error") {
    require(given.value >= STOKER_ON_ERROR_RAISE && given.value <= STOKER_ON_ERROR_SUBSTITUTE,
            "'on_error' is ", given.value, "; give a constant such as STOKER_ON_ERROR_SKIP");
    options.on_error = static_cast<OnError>(given.value);
  } else if (name == "max_bad_samples") {
    options.max_bad_samples = given.value;
  } else {
    throw ArgumentError("there is no option ", excerpt(name),
                        "; the options are batch_size, num_threads, seed, prefetch_queue_depth, "
                        "device_id, on_error and max_bad_samples");
  }
}

}  // namespace stoker::c_api
