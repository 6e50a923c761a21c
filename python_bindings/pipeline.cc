#include <stoker/operators/builtin.h>
#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/trusted_serialization.h>

#include "bindings.h"
#include "devices.h"
#include "external.h"
#include "gil.h"

namespace stoker::python {
namespace {

using Feeds = std::vector<std::pair<std::string, Fed>>;

Holder<Pipeline> build_pipeline(const PipelineDefinition& definition, bool seed_is_given) {
  Holder<Pipeline> pipeline;
  interruptibly_without_gil(
      [&] { pipeline.reset(new Pipeline(definition.graph, definition.options)); });
  if (!seed_is_given) {
    pipeline->executor().allow_other_seed();
  }
  return pipeline;
}

py::tuple run(const Pipeline& pipeline) {
  std::optional<Delivery> delivery;
  wait_until([&](std::chrono::milliseconds patience) {
    delivery = pipeline.executor().next(patience);
    return delivery.has_value();
  });
  return py::make_tuple(std::move(delivery->outputs), delivery->batch.valid_count);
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

py::list class_names(const Pipeline& pipeline, std::string_view reader) {
  py::list names;
  for (const std::string& name : pipeline.class_names(reader)) {
    names.append(decode(name));
  }
  return names;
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

py::tuple bad_samples(const Pipeline& pipeline) {
  const BadSamples found = pipeline.bad_samples();
  py::list recent;
  for (const BadSample& sample : found.recent) {
    recent.append(py::make_tuple(sample.epoch, sample.index, decode(sample.reason)));
  }
  return py::make_tuple(found.count, recent);
}

std::optional<std::pair<int, int>> reader_shards(const Pipeline& pipeline) {
  const Plan& plan = pipeline.executor().plan();
  if (plan.readers.empty()) {
    return std::nullopt;
  }
  const ReaderArguments& arguments = *plan.steps[plan.readers[0]].op->reader_arguments();
  return std::pair(arguments.shard_id, arguments.num_shards);
}

int64_t steps_left_in_epoch(const Pipeline& pipeline) {
  const BatchPosition position = pipeline.executor().position();
  require(position.rule.has_value(), "the pipeline's batches are not divided into epochs");
  return steps_left(*pipeline.executor().schedule(), position);
}

// By the numbers of `OnError`.
constexpr std::array<std::string_view, 3> kPolicies{"raise", "skip", "substitute"};

PipelineOptions make_options(int batch_size, int threads, std::optional<int64_t> seed, int depth,
                             GpuIndex device, std::string_view on_error, int64_t max_bad_samples) {
  const auto* const policy = std::ranges::find(kPolicies, on_error);
  require(policy != kPolicies.end(), R"('on_error' must be "raise", "skip" or "substitute", not ")",
          on_error, '"');
  return {batch_size,     threads, seed,
          depth,          device,  static_cast<OnError>(policy - kPolicies.begin()),
          max_bad_samples};
}

void bind_definition(py::module_& module) {
  py::class_<PipelineOptions>(module, "Options")
      .def(py::init(&make_options), py::arg("batch_size"), py::arg("num_threads"), py::arg("seed"),
           py::arg("prefetch_queue_depth"), py::arg("device_id"), py::arg("on_error") = "raise",
           py::arg("max_bad_samples") = PipelineOptions().max_bad_samples)
      .def_property_readonly("on_error",
                             [](const PipelineOptions& self) {
                               return kPolicies.at(static_cast<size_t>(self.on_error));
                             })
      .def_readonly("max_bad_samples", &PipelineOptions::max_bad_samples)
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
      .def_static(
          "deserialize_trusted",
          [](std::string_view bytes) { return deserialize_trusted(bytes, default_registry()); })
      .def("serialize", [](const PipelineDefinition& self) { return py::bytes(serialize(self)); })
      .def("uses_gpu", uses_gpu)
      .def("output_count", [](const PipelineDefinition& self) { return self.graph.outputs.size(); })
      .def("build", build_pipeline, py::arg("seed_is_given") = true);
}

}  // namespace

void bind_pipeline(py::module_& module) {
  bind_definition(module);
  py::class_<Pipeline, Holder<Pipeline>> pipeline(module, "Pipeline");
  bind_externals(module, pipeline);
  pipeline.def("run", run)
      .def("seed", [](const Pipeline& self) { return *self.options().seed; })
      .def("checkpoint", &Pipeline::checkpoint)
      .def("restore", [](Pipeline& self,
                         const std::string& text) { without_gil([&] { self.restore(text); }); })
      .def("steps_left", steps_left_in_epoch)
      .def("bad_samples", bad_samples)
      .def("reader_shards", reader_shards)
      .def("feed", feed)
      .def("copy_for", copy_for)
      .def("describe_reader", describe_reader)
      .def("class_names", class_names)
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
      .def("drop_feeds",
           [](const Pipeline& self, const std::vector<std::string>& names) {
             self.executor().drop_feeds(names);
           })
      .def("resume", [](const Pipeline& self) { self.executor().resume(); })
      .def("prefetch", [](const Pipeline& self) { self.executor().prefetch(); })
      .def("delivered_count",
           [](const Pipeline& self) { return self.executor().delivered_count(); })
      .def("is_inherited", [](const Pipeline& self) { return self.executor().is_inherited(); })
      .def("close", [](const Pipeline& self) { without_gil([&] { self.executor().close(); }); });
  bind_loader(module);
  module.def("available_cpus", available_cpus);
}

}  // namespace stoker::python
