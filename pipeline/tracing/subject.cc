#include <stoker/pipeline/tracing/subject.h>

#include <array>

namespace stoker {

std::string_view to_string(Activity activity) {
  static constexpr std::array kNames{
      "executor",      "stage",     "reader",       "operator", "batch_operator", "help",
      "help_wait",     "gpu_stage", "gpu_operator", "gpu_wait", "python",         "worker_wait",
      "consumer_wait", "batch",     "download",     "worker",   "storage_wait",   "python_wait"};
  static_assert(kNames.size() == static_cast<size_t>(Activity::PythonWait) + 1);
  return kNames.at(static_cast<size_t>(activity));
}

}  // namespace stoker
