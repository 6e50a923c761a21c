// What the process that owns the workers calls.

#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/pipeline.h>

#include "bindings.h"
#include "gil.h"
#include "worker_pool.h"

namespace stoker::python {
namespace {

/// For a node's name, its job and how many outputs it has.
using Routes = std::map<std::string, std::pair<int64_t, int>>;

std::chrono::milliseconds as_duration(double seconds) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

bool submit(WorkerPool& pool, int64_t ticket, int64_t job, int64_t epoch,
            std::vector<int64_t> indices, std::vector<uint64_t> seeds, int output_count,
            std::optional<int> worker) {
  return pool.submit(
      {ticket, {job, epoch, std::move(indices), std::move(seeds)}, output_count, worker});
}

/// Gives the pool the requests of the nodes in `routes`, and returns the first that it cannot take.
/// The pipeline must outlive the pool's `discard`.
Holder<ExternalRequest> forward(WorkerPool& pool, const Pipeline& pipeline, const Routes& routes) {
  ExternalQueue& queue = pipeline.executor().externals();
  const auto take = [&](const ExternalRequest& request) {
    const auto route = routes.find(request.name);
    const int64_t ticket = request.ticket;
    return route != routes.end() &&
           pool.submit({.ticket = ticket,
                        .task = {route->second.first, 0, request.indices, request.seeds},
                        .output_count = route->second.second,
                        .is_wanted = [&queue, ticket] { return queue.is_wanted(ticket); },
                        .deliver =
                            [&queue, ticket](std::vector<TensorList> lists) {
                              queue.answer(ticket, {std::move(lists)});
                            }});
  };
  return Holder<ExternalRequest>(new ExternalRequest(made_without_gil([&] {
    while (true) {
      std::optional<ExternalRequest> request = queue.next(std::chrono::minutes(1));
      if (request && !take(*request)) {
        return *std::move(request);
      }
    }
  })));
}

py::list collect(WorkerPool& pool, double seconds) {
  py::list results;
  for (WorkResult& result : made_without_gil([&] { return pool.collect(as_duration(seconds)); })) {
    results.append(std::move(result));
  }
  return results;
}

std::vector<TensorList> outputs(const WorkResult& result) {
  if (result.error) {
    std::rethrow_exception(result.error);
  }
  return result.outputs;
}

py::list messages(const WorkResult& result) {
  py::list list;
  for (const auto& [place, message] : result.messages) {
    list.append(py::make_tuple(place, py::bytes(message)));
  }
  return list;
}

py::list activities(WorkerPool& pool) {
  py::list list;
  for (const std::optional<WorkerPool::Activity>& activity : pool.activities()) {
    list.append(activity ? py::make_tuple(activity->job, activity->index, activity->progress)
                         : py::tuple());
  }
  return list;
}

}  // namespace

void bind_workers(py::module_& module) {
  py::class_<WorkResult>(module, "WorkResult")
      .def_readonly("job", &WorkResult::job)
      .def_readonly("ticket", &WorkResult::ticket)
      .def("outputs", outputs)
      .def("messages", messages);
  py::class_<WorkerPool>(module, "WorkerPool")
      .def(py::init<const std::vector<int>&, const std::vector<std::vector<int>>&,
                    std::vector<std::string>>())
      .def("submit", submit)
      .def("forward", forward)
      .def("collect", collect)
      .def("lost_worker", &WorkerPool::lost_worker)
      .def("activities", activities)
      .def("stop", &WorkerPool::stop)
      .def("discard", &WorkerPool::discard);
}

}  // namespace stoker::python
