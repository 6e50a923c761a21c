#include <stoker/c_api/batches.h>
#include <stoker/c_api/boundary.h>
#include <stoker/c_api/handles.h>
#include <stoker/c_api/tensors.h>
#include <stoker/pipeline/dlpack.h>

namespace stoker::c_api {
namespace {

/// All that the descriptions of one batch point into.
class HeldBatch {
 public:
  static constexpr std::string_view kName = "batch";

  explicit HeldBatch(Batch batch) : valid_count_(batch.valid_count) {
    for (int number = 0; number < std::ssize(batch.fields); ++number) {
      Output& output = outputs_.emplace_back(Output{batch.samples(number)});
      output.samples.wait();
      output.sample_layout = output.samples.layout().names();
    }
    indices_ = std::move(batch.indices);
  }

  stoker_batch_info info() const {
    return {.output_count = std::ssize(outputs_),
            .sample_count = outputs_.front().samples.size(),
            .valid_count = valid_count_,
            .indices = indices_.empty() ? nullptr : indices_.data()};
  }

  stoker_tensor sample(int64_t number, int64_t index) {
    const Output& output = output_at(number);
    require(index >= 0 && index < output.samples.size(), "there is no sample ", index,
            ", since the batch has ", output.samples.size());
    return describe(output.samples[static_cast<int>(index)], output.sample_layout);
  }

  stoker_tensor whole(int64_t number) {
    const Output& output = gathered(number);
    return describe(output.whole, output.whole_layout);
  }

  DLManagedTensor* exported(int64_t number) { return to_dlpack(gathered(number).whole); }

 private:
  struct Output {
    TensorList samples;
    std::string sample_layout;
    bool is_gathered = false;
    Tensor whole;
    std::string whole_layout;
  };

  Output& output_at(int64_t number) {
    require(number >= 0 && number < std::ssize(outputs_), "there is no output ", number,
            ", since the batch has ", outputs_.size());
    return outputs_[number];
  }

  const Output& gathered(int64_t number) {
    Output& output = output_at(number);
    const std::lock_guard lock(gathering_);
    if (!output.is_gathered) {
      output.whole = output.samples.as_tensor();
      output.whole.wait();
      output.whole_layout = output.whole.layout().names();
      output.is_gathered = true;
    }
    return output;
  }

  std::vector<Output> outputs_;
  std::vector<int64_t> indices_;
  int valid_count_;
  std::mutex gathering_;
};

using Batches = Handles<HeldBatch>;

}  // namespace

stoker_batch hand_over(Batch batch) {
  return {Batches::add(std::make_shared<HeldBatch>(std::move(batch)))};
}

extern "C" {

stoker_status stoker_batch_get_info(stoker_batch batch, stoker_batch_info* info) {
  return guarded(__func__, [&] {
    write_struct(Batches::find(batch.id)->info(), info, "info");
    return STOKER_OK;
  });
}

stoker_status stoker_batch_get_sample(stoker_batch batch, int64_t output, int64_t sample,
                                      stoker_tensor* tensor) {
  return guarded(__func__, [&] {
    write_struct(Batches::find(batch.id)->sample(output, sample), tensor, "tensor");
    return STOKER_OK;
  });
}

stoker_status stoker_batch_get_output(stoker_batch batch, int64_t output, stoker_tensor* tensor) {
  return guarded(__func__, [&] {
    write_struct(Batches::find(batch.id)->whole(output), tensor, "tensor");
    return STOKER_OK;
  });
}

stoker_status stoker_batch_export_output(stoker_batch batch, int64_t output,
                                         DLManagedTensor** tensor) {
  return guarded(__func__, [&] {
    *not_null(tensor, "tensor") = nullptr;
    *tensor = Batches::find(batch.id)->exported(output);
    return STOKER_OK;
  });
}

stoker_status stoker_batch_destroy(stoker_batch batch) {
  return guarded(__func__, [&] {
    if (batch.id != 0) {
      Batches::remove(batch.id);
    }
    return STOKER_OK;
  });
}

}  // extern "C"
}  // namespace stoker::c_api
