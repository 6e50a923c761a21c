#include <pybind11/numpy.h>
#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/loader.h>

#include <algorithm>

#include "bindings.h"
#include "buffers.h"
#include "gil.h"

namespace stoker::python {
namespace {

/// A `Loader`, which refuses a second thread while the first is waiting without the GIL.
class GuardedLoader {
 public:
  GuardedLoader(Pipeline& pipeline, LastBatch last_batch) : loader_(pipeline, last_batch) {}

  Loader& get() {
    require(!is_busy_, "two threads used one Loader at once; give each its own");
    return loader_;
  }

  /// What another thread may ask at any time, since waiting changes none of it.
  const Loader& peek() const { return loader_; }

  /// Waiting adds to the statistics, so others see them as they were before.
  const LoaderStats& stats() const { return is_busy_ ? stats_before_ : loader_.stats(); }

  void wait_for_batch() {
    // Giving up the GIL for a batch that is ready could mean waiting for another thread's turn.
    if (get().wait({})) {
      return;
    }
    stats_before_ = loader_.stats();
    is_busy_ = true;
    try {
      wait_until([&](std::chrono::milliseconds patience) { return loader_.wait(patience); });
    } catch (...) {
      is_busy_ = false;
      throw;
    }
    is_busy_ = false;
  }

 private:
  Loader loader_;
  LoaderStats stats_before_;
  bool is_busy_ = false;
};

LastBatch last_batch_named(std::string_view name) {
  require(name == "partial" || name == "drop" || name == "pad",
          R"('last_batch' must be "partial", "drop" or "pad", not ")", name, '"');
  const LastBatch kept = name == "pad" ? LastBatch::Pad : LastBatch::Partial;
  return name == "drop" ? LastBatch::Drop : kept;
}

py::object export_field(Batch& batch, int output) {
  constexpr std::string_view kObjectsLayout = "N@";
  auto* const dense = std::get_if<Tensor>(&batch.fields[output]);
  if (dense == nullptr) {
    return py::cast(std::get<TensorList>(std::move(batch.fields[output])));
  }
  if (dense->layout().names() == kObjectsLayout) {
    return py::cast(batch.samples(output));
  }
  return fits_numpy(*dense) ? to_numpy(*dense) : py::cast(std::move(*dense));
}

py::object next(GuardedLoader& self) {
  self.wait_for_batch();
  std::optional<Batch> batch = self.get().next();
  release_dropped_references();
  if (!batch) {
    return py::none();
  }
  py::list fields(batch->fields.size());
  for (int output = 0; output < std::ssize(batch->fields); ++output) {
    fields[output] = export_field(*batch, output);
  }
  py::array_t<int64_t> indices(batch->size());
  std::ranges::copy(batch->indices, indices.mutable_data());
  py::array_t<bool> valid(batch->size());
  std::fill(std::fill_n(valid.mutable_data(), batch->valid_count, true),
            valid.mutable_data() + batch->size(), false);
  return py::make_tuple(std::move(fields), std::move(indices), std::move(valid));
}

py::dict describe_stats(const LoaderStats& stats) {
  py::dict described;
  described["batches"] = stats.batches;
  described["samples"] = stats.samples;
  described["bad_samples"] = stats.bad_samples;
  described["sequences"] = stats.sequences;
  described["truncated_sequences"] = stats.truncated_sequences;
  described["tokens"] = stats.tokens;
  described["truncated_tokens"] = stats.truncated_tokens;
  described["padding_tokens"] = stats.padding_tokens;
  described["jpeg_index_hits"] = stats.jpeg_index_hits;
  described["jpeg_index_misses"] = stats.jpeg_index_misses;
  described["seconds"] = stats.seconds;
  described["waiting_seconds"] = stats.waiting_seconds;
  return described;
}

/// For a pipeline without a reader: a batch, its samples' serial numbers, and its counts.
py::tuple run_counted(const Pipeline& pipeline) {
  std::optional<Delivery> delivery;
  wait_until([&](std::chrono::milliseconds patience) {
    delivery = pipeline.executor().next(patience);
    return delivery.has_value();
  });
  return py::make_tuple(std::move(delivery->outputs), delivery->batch.indices,
                        describe_stats(delivery->stats));
}

}  // namespace

void bind_loader(py::module_& module) {
  module.def("run_counted", run_counted);
  py::class_<GuardedLoader>(module, "Loader")
      .def(py::init([](Pipeline& pipeline, std::string_view last_batch) {
             return std::make_unique<GuardedLoader>(pipeline, last_batch_named(last_batch));
           }),
           py::keep_alive<1, 2>())
      .def("epoch", [](const GuardedLoader& self) { return self.peek().epoch(); })
      .def("size", [](const GuardedLoader& self) { return self.peek().size(); })
      .def("remaining", [](const GuardedLoader& self) { return self.peek().remaining(); })
      .def("failed_steps", [](const GuardedLoader& self) { return self.peek().failed_steps(); })
      .def("checkpoint", [](const GuardedLoader& self) { return self.peek().checkpoint(); })
      .def("stats", [](const GuardedLoader& self) { return describe_stats(self.stats()); })
      .def("set_epoch", [](GuardedLoader& self, int64_t epoch) { self.get().set_epoch(epoch); })
      .def("start_epoch", [](GuardedLoader& self) { self.get().start_epoch(); })
      .def("next", next)
      .def("restore", [](GuardedLoader& self, std::string_view text) { self.get().restore(text); })
      .def("reset_stats", [](GuardedLoader& self) { self.get().reset_stats(); });
}

}  // namespace stoker::python
