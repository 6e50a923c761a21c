#include <stoker/operators/builtin.h>
#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/serialization.h>

#include "bindings.h"
#include "devices.h"
#include "gil.h"

namespace stoker::python {
namespace {

// How long a wait goes on before it looks for Ctrl-C.
constexpr std::chrono::milliseconds kSignalInterval{50};

using Feeds = std::vector<std::pair<std::string, Fed>>;

Holder<Pipeline> build(const PipelineDefinition& definition) {
  Holder<Pipeline> pipeline;
  without_gil([&] { pipeline.reset(new Pipeline(definition.graph, definition.options)); });
  return pipeline;
}

py::tuple run(const Pipeline& pipeline) {
  std::optional<Executor::Delivery> delivery;
  while (true) {
    without_gil([&] { delivery = pipeline.executor().next(kSignalInterval); });
    if (delivery) {
      return py::make_tuple(std::move(delivery->outputs), delivery->valid_count);
    }
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
  }
}

/// Uses the batches in place. Those on a GPU are read after what is queued on `stream`.
void feed(const Pipeline& pipeline, const std::vector<std::pair<std::string, TensorList>>& batches,
          uintptr_t stream) {
  Feeds feeds;
  for (const auto& named : batches) {
    const auto prepare = [&] {
      return pipeline.executor().prepare_feed(named.first, named.second, /*may_borrow=*/true,
                                              stream_at(stream));
    };
    feeds.emplace_back(named.first,
                       named.second.device().is_gpu() ? made_without_gil(prepare) : prepare());
  }
  pipeline.executor().feed(std::move(feeds));
}

void feed_each(const Pipeline& pipeline, const std::vector<std::string>& names, const Fed& fed) {
  Feeds feeds;
  for (const std::string& name : names) {
    feeds.emplace_back(name, fed);
  }
  pipeline.executor().feed(std::move(feeds));
}

TensorList copy_for(const Pipeline& pipeline, const std::string& name, const TensorList& batch,
                    uintptr_t stream) {
  return made_without_gil([&] {
    return pipeline.executor()
        .prepare_feed(name, batch, /*may_borrow=*/false, stream_at(stream))
        .batch;
  });
}

bool uses_gpu(const PipelineDefinition& definition) {
  return std::ranges::any_of(definition.graph.entries,
                             [](const auto& entry) { return entry.node->is_on_gpu; });
}

py::dict describe_reader(const Pipeline& pipeline, std::string_view name) {
  const ReaderMeta meta = pipeline.reader_meta(name);
  py::dict described;
  described["epoch_size"] = meta.epoch_size;
  described["epoch_size_padded"] = meta.epoch_size_padded;
  described["number_of_shards"] = meta.number_of_shards;
  described["shard_id"] = meta.shard_id;
  described["pad_last_batch"] = meta.pad_last_batch;
  described["stick_to_shard"] = meta.stick_to_shard;
  return described;
}

py::list reader_names(const Pipeline& pipeline) {
  const Plan& plan = pipeline.executor().plan();
  py::list names;
  for (const int reader : plan.readers) {
    names.append(decode(plan.steps[reader].node->name));
  }
  return names;
}

int64_t iterate_by_epoch(const Pipeline& pipeline, std::string_view reader,
                         std::string_view last_batch) {
  const Remainder kept = last_batch == "wrap" ? Remainder::Wrap : Remainder::Pad;
  Executor& executor = pipeline.executor();
  return executor.iterate_by_epoch(
      {executor.find_reader(reader), last_batch == "drop" ? Remainder::Drop : kept});
}

void bind_definition(py::module_& module) {
  py::class_<PipelineOptions>(module, "Options")
      .def(py::init<int, int, std::optional<int64_t>, int, GpuIndex>())
      .def_readonly("batch_size", &PipelineOptions::batch_size)
      .def_readonly("num_threads", &PipelineOptions::num_threads)
      .def_readonly("seed", &PipelineOptions::seed)
      .def_readonly("prefetch_queue_depth", &PipelineOptions::prefetch_queue_depth)
      .def_readonly("device_id", &PipelineOptions::device_id);
  py::class_<PipelineDefinition>(module, "Definition")
      .def(py::init([](std::vector<DataNode> outputs, const std::vector<DataNode>& others) {
        return PipelineDefinition{Graph::collect(std::move(outputs), others)};
      }))
      .def_readwrite("options", &PipelineDefinition::options)
      .def_static("deserialize",
                  [](std::string_view bytes) { return deserialize(bytes, default_registry()); })
      .def("serialize", [](const PipelineDefinition& self) { return py::bytes(serialize(self)); })
      .def("uses_gpu", uses_gpu)
      .def("build", build);
}

}  // namespace

void bind_pipeline(py::module_& module) {
  bind_definition(module);
  py::class_<Pipeline, Holder<Pipeline>>(module, "Pipeline")
      .def("run", run)
      .def("feed", feed)
      .def("copy_for", copy_for)
      .def("describe_reader", describe_reader)
      .def("reader_names", reader_names)
      .def("iterate_by_epoch", iterate_by_epoch)
      .def("feed_error",
           [](const Pipeline& self, const std::vector<std::string>& names, py::handle error) {
             feed_each(self, names, {{}, std::make_exception_ptr(PythonException(error.ptr()))});
           })
      .def("feed_end",
           [](const Pipeline& self, const std::vector<std::string>& names) {
             feed_each(self, names, {.is_end = true});
           })
      .def("borrows",
           [](const Pipeline& self, std::string_view name) {
             return self.executor().feed_arguments(name).no_copy;
           })
      .def("await_feeds",
           [](const Pipeline& self, const std::vector<std::string>& names) {
             return self.executor().await_feeds(names);
           })
      .def("gpu_index", [](const Pipeline& self) { return index_of(self.executor().device()); })
      .def("resume", [](const Pipeline& self) { self.executor().resume(); })
      .def("prefetch", [](const Pipeline& self) { self.executor().prefetch(); })
      .def("delivered_count",
           [](const Pipeline& self) { return self.executor().delivered_count(); })
      .def("is_inherited", [](const Pipeline& self) { return self.executor().is_inherited(); })
      .def("close", [](const Pipeline& self) { without_gil([&] { self.executor().close(); }); });
  module.def("available_cpus", available_cpus);
}

}  // namespace stoker::python
