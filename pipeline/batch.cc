#include <stoker/pipeline/batch.h>

namespace stoker {
namespace {

const Batch::Field& field_at(const Batch& batch, int output) {
  require(output >= 0 && output < std::ssize(batch.fields), "there is no output ", output,
          ", since the batch has ", batch.fields.size());
  return batch.fields[output];
}

}  // namespace

Tensor Batch::tensor(int output) const {
  const Field& field = field_at(*this, output);
  const auto* dense = std::get_if<Tensor>(&field);
  return dense != nullptr ? *dense : std::get<TensorList>(field).as_tensor();
}

TensorList Batch::samples(int output) const {
  const Field& field = field_at(*this, output);
  const auto* dense = std::get_if<Tensor>(&field);
  if (dense == nullptr) {
    return std::get<TensorList>(field);
  }
  const std::string_view names = dense->layout().names();
  return TensorList::split(*dense, names.empty() ? names : names.substr(1));
}

LoaderStats& LoaderStats::operator+=(const LoaderStats& other) {
  batches += other.batches;
  samples += other.samples;
  bad_samples += other.bad_samples;
  sequences += other.sequences;
  truncated_sequences += other.truncated_sequences;
  tokens += other.tokens;
  truncated_tokens += other.truncated_tokens;
  padding_tokens += other.padding_tokens;
  jpeg_index_hits += other.jpeg_index_hits;
  jpeg_index_misses += other.jpeg_index_misses;
  seconds += other.seconds;
  waiting_seconds += other.waiting_seconds;
  return *this;
}

}  // namespace stoker
