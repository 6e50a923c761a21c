#pragma once

#include <gmock/gmock.h>
#include <stoker/c_api.h>
#include <stoker/stoker.h>

namespace stoker::testing {

/// Owns the handle of a pipeline with two samples in a batch and the seed 1.
class CPipeline {
 public:
  explicit CPipeline(std::vector<DataNode> outputs, std::vector<stoker_option> options = {}) {
    const std::string bytes = serialize({Graph::collect(std::move(outputs)), {2, 2, 1}});
    EXPECT_EQ(stoker_pipeline_create(bytes.data(), bytes.size(), options.data(), options.size(),
                                     &handle_),
              STOKER_OK)
        << stoker_last_error();
  }
  CPipeline(const CPipeline&) = delete;
  CPipeline& operator=(const CPipeline&) = delete;
  ~CPipeline() {
    stoker_pipeline_destroy(handle_);
    std::ranges::for_each(batches_, stoker_batch_destroy);
  }

  operator stoker_pipeline() const { return handle_; }

  /// The next batch, which lives as long as this does.
  stoker_batch run() {
    EXPECT_EQ(stoker_pipeline_run(handle_, STOKER_NO_TIMEOUT, &batches_.emplace_back()), STOKER_OK)
        << stoker_last_error();
    return batches_.back();
  }

 private:
  stoker_pipeline handle_{};
  std::vector<stoker_batch> batches_;
};

/// It points into both arguments.
inline stoker_tensor c_tensor(const std::vector<int32_t>& values, const Shape& shape) {
  return {.struct_size = sizeof(stoker_tensor),
          .data = values.data(),
          .size_bytes = values.size() * sizeof(int32_t),
          .shape = shape.begin(),
          .rank = shape.rank(),
          .dtype = STOKER_INT32};
}

inline stoker_tensor output_of(stoker_batch batch, int64_t output = 0) {
  stoker_tensor tensor{sizeof(tensor)};
  EXPECT_EQ(stoker_batch_get_output(batch, output, &tensor), STOKER_OK) << stoker_last_error();
  return tensor;
}

inline std::vector<int32_t> elements_of(const stoker_tensor& tensor) {
  const auto* first = static_cast<const int32_t*>(tensor.data);
  return {first, first + Shape(std::span(tensor.shape, tensor.rank)).volume()};
}

}  // namespace stoker::testing
