#include <stoker/operators/jpeg_index.h>

#include <future>

#include "bindings.h"
#include "gil.h"

namespace stoker::python {
namespace {

constexpr std::chrono::milliseconds kInterval{50};

/// A path, and perhaps its contents, which the caller's list keeps alive.
using Item = std::pair<std::string, std::optional<std::string_view>>;
using Source = std::variant<std::string, std::vector<Item>>;

jpeg_index::BuildReport build_from(const Source& source, const jpeg_index::BuildOptions& options) {
  if (const auto* path = std::get_if<std::string>(&source)) {
    return jpeg_index::build(*path, options);
  }
  std::vector<jpeg_index::File> files;
  for (const auto& [path, contents] : std::get<std::vector<Item>>(source)) {
    files.push_back({.path = path});
    if (contents) {
      files.back().contents.emplace(reinterpret_cast<const uint8_t*>(contents->data()),
                                    contents->size());
    }
  }
  return jpeg_index::build(files, options);
}

// On a thread of its own, so that this one can draw the bar and look for Ctrl-C.
py::tuple build(const Source& source, int num_threads, const py::function& progress) {
  std::atomic<int64_t> done = 0;
  std::atomic<int64_t> total = -1;
  std::atomic<bool> is_cancelled = false;
  const auto note = [&](int64_t new_done, int64_t new_total) {
    done = new_done;
    total = new_total;
    if (is_cancelled) {
      throw Error("cancelled");
    }
  };
  auto result =
      std::async(std::launch::async, [&] { return build_from(source, {num_threads, note}); });
  try {
    for (bool is_ready = false; !is_ready;) {
      without_gil([&] { is_ready = result.wait_for(kInterval) == std::future_status::ready; });
      // Running Python code raises a pending KeyboardInterrupt.
      progress(done.load(), total.load());
    }
  } catch (...) {
    is_cancelled = true;
    without_gil([&] { result.wait(); });
    throw;
  }
  const jpeg_index::BuildReport report = result.get();
  py::list bad_files;
  for (const auto& [position, reason] : report.bad_files) {
    bad_files.append(py::make_tuple(position, decode(reason)));
  }
  return py::make_tuple(report.indexed, report.already_indexed, report.not_kept, report.not_jpeg,
                        bad_files);
}

}  // namespace

void bind_jpeg_index(py::module_& module) {
  module.def("set_jpeg_index_memory_budget",
             [](size_t bytes) { without_gil([&] { jpeg_index::set_memory_budget(bytes); }); });
  module.def("set_jpeg_index_directory", [](const std::string& path) {
    without_gil([&] { jpeg_index::set_directory(path); });
  });
  module.def("jpeg_index_status", [] {
    const jpeg_index::Status status = made_without_gil(jpeg_index::status);
    return py::make_tuple(status.memory_budget, status.memory_bytes, status.memory_files,
                          decode(status.directory), status.directory_bytes, status.directory_files);
  });
  module.def("flush_jpeg_index", [] { without_gil([] { jpeg_index::flush(); }); });
  module.def("build_jpeg_index", build);
}

}  // namespace stoker::python
