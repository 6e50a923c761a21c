#include <stoker/operators/readers/numpy/array_dataset.h>

#include <stoker/core/hash.h>
#include <stoker/core/interrupt.h>
#include <stoker/operators/storage/for_each_file.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {
namespace {

constexpr int64_t kMostFilesTried = 100;
// Copying this much costs less than opening a file again for its elements.
constexpr int64_t kSmallArrayFile = int64_t{64} << 10;
constexpr int64_t kMostRows = int64_t{1} << 56;

}  // namespace

ArrayDataset::ArrayDataset(std::string root, FileTable paths, Options options)
    : root_(std::move(root)), paths_(std::move(paths)), options_(std::move(options)) {
  paths_.shrink_to_fit();
  if (options_.has_rows) {
    open_all();
    count_rows();
    return;
  }
  model_ = find_model();
  if (options_.is_read_ahead && !model_.is_read_whole) {
    open_all();
  }
}

std::string ArrayDataset::location(int64_t file) const {
  return join_location(root_, paths_.path(file));
}

ArrayFile ArrayDataset::open(int64_t file) const {
  return {location(file), options_.keys, options_.has_rows || options_.has_regions};
}

ArrayDataset::Place ArrayDataset::place(int64_t index) const {
  if (!options_.has_rows) {
    return {index};
  }
  const int64_t file = std::ranges::upper_bound(first_rows_, index) - first_rows_.begin() - 1;
  return {file, index - first_rows_[file]};
}

uint64_t ArrayDataset::fingerprint() const {
  uint64_t hash = 0;
  for (int64_t file = 0; file < paths_.size(); ++file) {
    // Not the folders above, since a dataset may be mounted anywhere.
    hash = derive_key(hash, hash_bytes(file_name_of(paths_.path(file))));
    hash = derive_key(hash, options_.has_rows ? first_rows_[file + 1] : 0);
  }
  return hash;
}

Shape ArrayDataset::sample_shape(int output, const NpyHeader& header) const {
  const int leading = options_.has_rows ? 1 : 0;
  const TensorSpec& spec = model_.specs[output];
  const auto array = [&] {
    return options_.keys.empty() ? "the array" : concat("the array \"", options_.keys[output], '"');
  };
  if (header.shape.rank() != spec.rank() + leading) {
    throw DataError(array(), " has the shape ", header.shape, ", but ", spec.rank() + leading,
                    " axes in \"", model_.name, "\"; give each kind of array its own reader");
  }
  if (!options_.dtype && header.dtype != spec.dtype) {
    throw DataError(array(), " is ", header.dtype, ", but ", spec.dtype, " in \"", model_.name,
                    "\"; give 'dtype' to convert them all");
  }
  return header.shape.slice(leading, header.shape.rank());
}

void ArrayDataset::with_file_name(int64_t file, FunctionRef<void()> use) const {
  try {
    use();
  } catch (DataError& error) {
    const std::string name(public_name(location(file)));
    if (std::string_view(error.what()).find(name) == std::string::npos) {
      error.add_context(name);
    }
    throw;
  }
}

ArrayDataset::Model ArrayDataset::model_of(const ArrayFile& arrays) const {
  Model model{.name = std::string(arrays.file().name())};
  for (int index = 0; index < arrays.size(); ++index) {
    Scratchpad memory;
    const NpyHeader header = arrays.array(index, memory).header();
    const int rank = header.shape.rank();
    model.is_empty = model.is_empty || header.shape.volume() == 0;
    model.specs.push_back({options_.dtype.value_or(header.dtype),
                           options_.has_rows ? header.shape.slice(std::min(rank, 1), rank)
                                             : Shape::filled(rank, kUnknownExtent)});
  }
  model.is_read_whole = !arrays.is_archive() && !options_.has_rows && !options_.has_regions &&
                        (options_.is_read_ahead || arrays.file().size() <= kSmallArrayFile);
  return model;
}

ArrayDataset::Model ArrayDataset::find_model() const {
  std::vector<Model> models;
  std::exception_ptr first_error;
  for (int64_t file = 0; file < std::min(paths_.size(), kMostFilesTried); ++file) {
    poll_interrupt();
    try {
      with_file_name(file, [&] { models.push_back(model_of(open(file))); });
    } catch (const DataError&) {
      first_error = first_error ? first_error : std::current_exception();
      continue;
    }
    // `np.save(path, [])` writes float64 with one axis, whatever the others are.
    if (models.back().is_empty) {
      continue;
    }
    // Two must agree, so that a stray file at the start does not make all others bad.
    const auto same = std::ranges::find(models, models.back().specs, &Model::specs);
    if (same != models.end() - 1) {
      return *same;
    }
  }
  if (models.empty()) {
    std::rethrow_exception(first_error);
  }
  const auto filled = std::ranges::find(models, false, &Model::is_empty);
  return filled == models.end() ? models.front() : *filled;
}

void ArrayDataset::open_all() {
  files_.resize(paths_.size());
  for_each_file(paths_.size(), is_slow(location(0)), [&](int64_t file) {
    try {
      with_file_name(file, [&] { files_[file] = std::make_unique<ArrayFile>(open(file)); });
    } catch (const DataError&) {
      // Without rows it is one bad sample, which fails again when its turn comes.
      if (options_.has_rows) {
        throw;
      }
    }
  });
}

void ArrayDataset::count_rows() {
  int64_t packed = 0;
  for (const std::unique_ptr<ArrayFile>& file : files_) {
    packed += file->packed_size();
  }
  require(packed <= kMaxSampleBytes, "rows of compressed arrays are read from memory, and these ",
          "would take ", packed, " bytes where the limit is ", kMaxSampleBytes >> 30,
          " GiB; save them with `np.savez` or `np.save`");
  for_each_file(packed > 0 ? paths_.size() : 0, is_slow(location(0)),
                [&](int64_t file) { with_file_name(file, [&] { files_[file]->unpack(); }); });

  model_ = model_of(*files_[0]);
  first_rows_ = {0};
  for (int64_t file = 0; file < paths_.size(); ++file) {
    with_file_name(file, [&] {
      int64_t rows = 0;
      for (int output = 0; output < std::ssize(model_.specs); ++output) {
        const NpyHeader header = files_[file]->array_in_place(output)->header();
        if (header.shape.rank() == 0) {
          throw DataError("an array is a scalar, which has no rows; leave out 'rows'");
        }
        const Shape shape = sample_shape(output, header);
        for (int axis = 0; axis < shape.rank(); ++axis) {
          int64_t& shared = model_.specs[output].shape[axis];
          shared = shared == shape[axis] ? shared : kUnknownExtent;
        }
        if (output > 0 && header.shape[0] != rows) {
          throw DataError("the array \"", options_.keys[0], "\" has ", rows, " rows and \"",
                          options_.keys[output], "\" has ", header.shape[0],
                          "; choose 'keys' that have a row for each sample");
        }
        rows = header.shape[0];
      }
      require(rows <= kMostRows - first_rows_.back(), "the files have more than 2^56 rows");
      first_rows_.push_back(first_rows_.back() + rows);
    });
  }
}

}  // namespace stoker::operators
