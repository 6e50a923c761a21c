#include "table_files.h"

#include <stoker/core/accidents.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/pipeline/tensor_list.h>
#include <unistd.h>

#include <system_error>

#include "gil.h"

namespace stoker::python {
namespace {

std::vector<py::str> expand_paths(std::string_view argument,
                                  const std::vector<std::string>& patterns) {
  std::vector<std::string> paths;
  interruptibly_without_gil([&] {
    for (const std::string& pattern : patterns) {
      operators::check_location(argument, pattern);
    }
    paths = operators::expand_path_patterns(argument, patterns);
  });
  std::vector<py::str> decoded;
  std::ranges::transform(paths, std::back_inserter(decoded), decode);
  return decoded;
}

/// Gives up the GIL only once, since each time costs milliseconds if the trainer is busy in Python.
std::vector<py::bytes> read_ranges(int descriptor,
                                   const std::vector<std::pair<int64_t, size_t>>& ranges) {
  std::vector<py::bytes> pieces;
  std::vector<std::span<char>> places;
  places.reserve(ranges.size());
  for (const auto& [offset, size] : ranges) {
    places.emplace_back(PyBytes_AS_STRING(pieces.emplace_back(nullptr, size).ptr()), size);
  }
  without_gil([&] {
    for (size_t piece = 0; piece < places.size(); ++piece) {
      int64_t offset = ranges[piece].first;
      for (std::span<char> rest = places[piece]; !rest.empty();) {
        const ssize_t count = pread(descriptor, rest.data(), rest.size(), offset);
        if (count > 0) {
          rest = rest.subspan(count);
          offset += count;
        } else if (count == 0 || errno != EINTR) {
          throw Error("cannot read a temporary file: ",
                      std::generic_category().message(count == 0 ? EIO : errno));
        }
      }
    }
  });
  return pieces;
}

void set_sources(const std::vector<TensorList*>& lists, const std::vector<std::string>& sources) {
  std::vector<SourceInfo> shared;
  shared.reserve(sources.size());
  for (const std::string& source : sources) {
    shared.push_back(std::make_shared<const std::string>(source));
  }
  for (TensorList* const list : lists) {
    require(list->size() == std::ssize(shared), "give one source for each sample");
    std::vector<Tensor> samples(list->begin(), list->end());
    for (size_t index = 0; index < samples.size(); ++index) {
      samples[index].set_source(shared[index]);
    }
    *list = TensorList(std::move(samples));
  }
}

}  // namespace

void bind_table_files(py::module_& module) {
  module.def("expand_paths", expand_paths);
  module.def("read_ranges", read_ranges);
  module.def("set_sources", set_sources);
  module.def("read_whole_file", [](const std::string& path) {
    return py::bytes(made_without_gil([&] { return operators::read_whole_file(path); }));
  });
  module.def("explain_wrong_content", [](std::string_view head, std::string_view expected) {
    return explain_wrong_content(operators::bytes_of(head), expected);
  });
}

}  // namespace stoker::python
