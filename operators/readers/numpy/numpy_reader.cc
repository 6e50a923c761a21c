#include <stoker/kernels/copy/fill.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/numpy/array_dataset.h>
#include <stoker/operators/readers/numpy/array_paths.h>
#include <stoker/operators/readers/numpy/roi_arguments.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/readers/read_ahead.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {

struct NumpyReader : ReaderArguments, RoiArguments {
  std::string file_root;
  std::optional<std::string> file_filter;
  std::optional<std::vector<std::string>> files;
  std::optional<std::string> file_list;
  std::vector<std::string> keys;
  bool rows = false;
  std::optional<DType> dtype;

  static void describe(Schema<NumpyReader>& schema) {
    using Self = NumpyReader;
    schema
        .doc(
            "Reads arrays from NumPy's .npy and .npz files.\n\n"
            "The files are those in `files`, those in `file_list`, or else those at any depth "
            "under `file_root`. They must agree in rank and, without `dtype`, in dtype. Any byte "
            "order and Fortran order are read. Pickled objects are refused.")
        .arg("file_root", &Self::file_root,
             "The folder to search, or the folder that the paths in `files` or `file_list` are "
             "relative to.")
        .arg("file_filter", &Self::file_filter,
             "A shell pattern that the names under `file_root` must match. By default \"*.npy\", "
             "or with `keys` \"*.npz\", in any letter case.")
        .arg("files", &Self::files, "The paths to read, in order.")
        .arg("file_list", &Self::file_list,
             "A text file with a path on each line. Without `file_root`, paths are relative to "
             "the list's own folder.")
        .arg("keys", &Self::keys,
             "The names of the arrays to read from each .npz file, which give one output each. "
             "Without it, a file must hold one array.")
        .arg("rows", &Self::rows,
             "Make a sample of each index along the first axis, rather than of each file. A "
             "region is then part of a row.")
        .arg("dtype", &Self::dtype,
             "The dtype of all outputs. By default, the files' own. Values are rounded and "
             "saturated.");
    describe_roi(schema);
    ReaderArguments::describe(schema);
    schema.hints({"cache_header_information", "register_buffers", "use_o_direct"});
  }

  void validate() const {
    require(!file_root.empty() || files || file_list,
            "give 'file_root', 'files' or 'file_list' to say which files to read");
    require(!files || !file_list, "give 'files' or 'file_list', not both");
    require(!files || !files->empty(), "'files' is empty. Give at least one path");
    require(std::ssize(keys) <= OperatorSchema::kMaxInputs, "'keys' has more than ",
            OperatorSchema::kMaxInputs, " names, which is the limit");
    require(filter().find_first_of(std::string_view("/\0", 2)) == std::string::npos,
            "'file_filter' is matched against names, not paths, so it cannot have a slash or NUL");
    check_location("file_root", file_root);
    check_location("file_list", file_list.value_or(""));
    for (const std::string& path : files ? std::span(*files) : std::span<const std::string>()) {
      check_location("files", path);
    }
    validate_roi();
  }

  int output_count() const { return std::max(static_cast<int>(keys.size()), 1); }

  void prepare() {
    const std::string root =
        file_list && file_root.empty() ? parent_location(*file_list) : absolute_location(file_root);
    FileTable paths = list_files(root);
    const std::string first = join_location(root, paths.path(0));
    offer_read_ahead(*this, first, [this](int64_t index, std::vector<Extent>& extents) {
      add_extents(index, extents);
    });
    dataset_.emplace(root, std::move(paths),
                     ArrayDataset::Options{keys, dtype, rows, has_roi(), fetch != nullptr});
    fingerprint = dataset_->fingerprint();
  }

  /// Nothing is known until `prepare` has seen a file.
  std::vector<TensorSpec> infer() const {
    std::vector<TensorSpec> specs = dataset_ ? dataset_->specs() : std::vector<TensorSpec>();
    for (TensorSpec& spec : specs) {
      check_roi(spec.dtype, spec.rank());
      spec.shape = roi_extents(spec.shape);
    }
    return specs;
  }

  int64_t size() const { return dataset_->size(); }

  void read(Sample& sample, int64_t index) const {
    const auto [file, row] = dataset_->place(index);
    const std::string location = dataset_->location(file);
    sample.set_source(rows ? concat(public_name(location), ", row ", row)
                           : std::string(public_name(location)));
    Scratchpad& scratchpad = sample.cpu().scratchpad();
    if (dataset_->reads_whole_files()) {
      std::span<std::byte> bytes;
      read_whole_file(location,
                      [&](int64_t size) { return bytes = scratchpad.allocate<std::byte>(size); });
      if (!is_npz({reinterpret_cast<const char*>(bytes.data()), bytes.size()})) {
        read_array(sample, 0, NpyArray(bytes), row);
        return;
      }
    }
    std::optional<ArrayFile> opened_now;
    const ArrayFile* opened = dataset_->opened(file);
    const ArrayFile& arrays =
        opened != nullptr ? *opened : opened_now.emplace(dataset_->open(file));
    for (int output = 0; output < arrays.size(); ++output) {
      const Scratchpad::Scope scope(scratchpad);
      read_array(sample, output, arrays.array(output, scratchpad), row);
    }
  }

 private:
  std::string filter() const { return file_filter.value_or(keys.empty() ? "*.npy" : "*.npz"); }

  FileTable list_files(const std::string& root) {
    if (file_list) {
      return read_array_list(*file_list);
    }
    FileTable paths;
    if (files) {
      for (const std::string& path : *files) {
        if (public_name(path).find_first_of("{*") == std::string::npos) {
          paths.add(path, 0);
          continue;
        }
        for (const std::string& match :
             expand_path_patterns("files", {join_location(root, path)})) {
          paths.add(match, 0);
        }
      }
      files.reset();  // The table holds the same in far less memory.
      return paths;
    }
    paths = find_array_files(root, NameFilter({filter()}, file_filter.has_value()));
    require(paths.size() > 0, "no file under \"", public_name(root), "\" matches \"", filter(),
            "\"; check 'file_root' and 'file_filter', and give 'keys' for .npz files");
    return paths;
  }

  /// A box of a sample, as a box of its array.
  Box in_array(Box box, int64_t row) const {
    if (rows) {
      box.start.insert(0, row);
      box.shape.insert(0, 1);
    }
    return box;
  }

  void read_array(Sample& sample, int output, const NpyArray& array, int64_t row) const {
    const Shape shape = dataset_->sample_shape(output, array.header());
    const Box region = roi(&sample, shape);
    const Overlap overlap(region, shape);
    const int64_t bytes = overlap.in_image.shape.volume() * size_of(array.header().dtype);
    if (bytes > kMaxSampleBytes) {
      throw DataError("the sample has ", bytes, " bytes, and the limit is ", kMaxSampleBytes >> 30,
                      " GiB; read its 'rows', or a region");
    }
    const TensorView out = sample.output(output, region.shape);
    if (overlap.in_window.shape != region.shape) {
      const TensorView fill = sample.storage().tensor(out.dtype, {});
      fill.set(0, fill_value);
      kernels::run(sample.cpu(), kernels::FillTask{out, overlap.in_window, fill});
    }
    MutableStridedView inside = MutableStridedView(out).crop(overlap.in_window);
    if (rows) {
      inside.shape.insert(0, 1);
      inside.strides.insert(0, out.size_bytes());
    }
    array.read(sample.cpu(), in_array(overlap.in_image, row), inside);
  }

  void add_extents(int64_t index, std::vector<Extent>& extents) const {
    const auto [file, row] = dataset_->place(index);
    if (dataset_->reads_whole_files()) {
      extents.push_back({dataset_->location(file)});
    }
    const ArrayFile* arrays = dataset_->opened(file);
    for (int output = 0; arrays != nullptr && output < arrays->size(); ++output) {
      const std::optional<NpyArray> array = arrays->array_in_place(output);
      if (!array) {
        extents.push_back(arrays->packed_extent(output));
      } else if (roi_is_constant()) {
        try {
          const Shape shape = dataset_->sample_shape(output, array->header());
          array->add_extents(in_array(Overlap(roi(nullptr, shape), shape).in_image, row), extents);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading the sample reports it.
        }
      }
    }
  }

  std::optional<ArrayDataset> dataset_;
};

template OperatorSchema schema_of<NumpyReader>(std::string_view);

}  // namespace stoker::operators
