#include <stoker/operators/readers/numpy/npy_header.h>

#include <stoker/core/accidents.h>
#include <stoker/core/strings.h>
#include <stoker/kernels/codecs/bytes.h>
#include <stoker/operators/storage/data_file.h>

#include <charconv>
#include <optional>

namespace stoker::operators {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr int64_t kLongestNpyHeader = int64_t{1} << 20;
constexpr int64_t kMostNpyElements = int64_t{1} << 56;

constexpr std::pair<std::string_view, DType> kNpyTypes[] = {
    {"b1", DType::Bool},   {"u1", DType::UInt8},   {"u2", DType::UInt16},  {"u4", DType::UInt32},
    {"u8", DType::UInt64}, {"i1", DType::Int8},    {"i2", DType::Int16},   {"i4", DType::Int32},
    {"i8", DType::Int64},  {"f2", DType::Float16}, {"f4", DType::Float32}, {"f8", DType::Float64},
};

template <class... Parts>
[[noreturn]] void refuse_short_npy(const Parts&... evidence) {
  throw DataError("the .npy file is truncated: ", evidence...,
                  "; if it is a partial download, fetch it again");
}

/// What an array holds if no tensor can, and what to do about it.
std::string_view explain_npy_kind(char kind) {
  switch (kind) {
    case 'O':
      return "pickled Python objects, which are refused since loading them can run any code; save "
             "numeric arrays, and ragged ones separately";
    case 'c':
      return "complex numbers, which tensors cannot; save `np.stack([a.real, a.imag], -1)`";
    case 'U':
    case 'S':
      return "strings, which tensors cannot; save their bytes as uint8, or numbers for them";
    case 'M':
    case 'm':
      return "dates or durations, which tensors cannot; save `a.view(\"int64\")`";
    case 'V':
      return "raw bytes, as NumPy saves types such as bfloat16; save a view of it as integers, and "
             "use `reinterpret`";
    default:
      return "a type that tensors cannot; save booleans, or integers or floats of up to 64 bits";
  }
}

void set_npy_type(std::string_view descr, NpyHeader& header) {
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const std::string_view code = descr.substr(has_order ? 1 : 0);
  for (const auto& [name, dtype] : kNpyTypes) {
    if (code == name) {
      header.dtype = dtype;
      header.is_swapped = size_of(dtype) > 1 &&
                          descr.starts_with(std::endian::native == std::endian::little ? '>' : '<');
      return;
    }
  }
  throw DataError("the array's dtype is ", excerpt(descr), ", so it holds ",
                  explain_npy_kind(code.empty() ? ' ' : code[0]));
}

/// Reads the Python dictionary that is a header's text.
class NpyDictionary {
 public:
  explicit NpyDictionary(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    bool has_type = false;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!take("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr" && !std::exchange(has_type, true)) {
        if (take("[") || take("(")) {
          throw DataError(
              "the array is structured, and a tensor has one dtype; save its fields as "
              "the arrays of a .npz file");
        }
        set_npy_type(string(), header);
      } else if (key == "fortran_order" && !std::exchange(has_order, true)) {
        header.is_fortran = take("True");
        expect(header.is_fortran ? "" : "False");
      } else if (key == "shape" && !std::exchange(has_shape, true)) {
        header.shape = shape();
      } else {
        refuse(concat("it has the unknown or repeated key ", excerpt(key)));
      }
      end_item('}');
    }
    if (!has_type || !has_order || !has_shape) {
      refuse("it lacks one of 'descr', 'fortran_order' and 'shape'");
    }
    // Otherwise a wrong length would have moved the elements.
    if (!trim_text(rest_).empty()) {
      refuse("more than padding follows it");
    }
    return header;
  }

 private:
  [[noreturn]] static void refuse(std::string_view cause) {
    throw DataError("the .npy header is damaged: ", cause, "; save or fetch the file again");
  }

  [[noreturn]] void refuse_instead_of(std::string_view expected) const {
    refuse(concat("expected ", expected, " at ", excerpt(rest_)));
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool is_next = rest_.starts_with(token);
    rest_.remove_prefix(is_next ? token.size() : 0);
    return is_next;
  }

  void expect(std::string_view token) {
    if (!take(token)) {
      refuse_instead_of(token);
    }
  }

  void end_item(char closing) {
    if (!take(",") && !rest_.starts_with(closing)) {
      refuse_instead_of("a comma");
    }
  }

  std::string_view string() {
    take("u");  // Python 2's prefix.
    const size_t end = rest_.find_first_of("'\"") == 0 ? rest_.find(rest_[0], 1) : rest_.npos;
    if (end == std::string_view::npos) {
      refuse_instead_of("a string");
    }
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Shape shape() {
    Shape extents;
    // Zeros are left out, so that the strides of an empty array cannot overflow either.
    int64_t volume = 1;
    expect("(");
    while (!take(")")) {
      int64_t extent = -1;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
      if (extent < 0) {
        refuse_instead_of("an extent");
      }
      if (extent > kMostNpyElements / volume) {
        refuse("its shape has more than 2^56 elements");
      }
      if (extents.rank() == kMaxRank) {
        throw DataError("the array has more than ", kMaxRank,
                        " axes, which is the limit; reshape it");
      }
      volume *= std::max<int64_t>(extent, 1);
      extents.push_back(extent);
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2's suffix.
      end_item(')');
    }
    return extents;
  }

  std::string_view rest_;
};

/// The bytes before the dictionary.
int64_t npy_preamble_size(std::string_view head) { return head[6] == 1 ? 10 : 12; }

}  // namespace

Strides NpyHeader::strides() const {
  Strides steps = shape;
  int64_t step = size_of(dtype);
  for (int count = 0; count < shape.rank(); ++count) {
    const int axis = is_fortran ? count : shape.rank() - 1 - count;
    steps[axis] = step;
    step *= shape[axis];
  }
  return steps;
}

int64_t npy_header_size(std::string_view head, int64_t file_size) {
  if (head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5) {
    throw DataError(
        "the file is a pickle, which is refused since loading one can run any code; "
        "save the array with `np.save`");
  }
  if (head.empty() || !kNpyMagic.starts_with(head.substr(0, kNpyMagic.size()))) {
    throw DataError(explain_wrong_content(bytes_of(head), "a NumPy file"));
  }
  if (head.size() < 12) {
    refuse_short_npy("it ends inside its header");
  }
  if (head[6] < 1 || head[6] > 3 || head[7] != 0) {
    throw DataError("the .npy file has version ", int{bytes_of(head)[6]}, ".",
                    int{bytes_of(head)[7]},
                    ", and only 1.0, 2.0 and 3.0 are known; save it again with `np.save`");
  }
  const int64_t preamble = npy_preamble_size(head);
  const int64_t size = preamble + kernels::read_unsigned(bytes_of(head.substr(8, preamble - 8)),
                                                         /*big_endian=*/false);
  if (size > kLongestNpyHeader) {
    throw DataError("the .npy header declares ", size, " bytes, and the limit is ",
                    kLongestNpyHeader, "; save or fetch the file again");
  }
  if (size > file_size) {
    refuse_short_npy("it ends inside its header");
  }
  return size;
}

NpyHeader parse_npy_header(std::string_view head, int64_t file_size) {
  const int64_t size = npy_header_size(head, file_size);
  NpyHeader header = NpyDictionary(head.substr(0, size).substr(npy_preamble_size(head))).parse();
  header.size = size;
  const int64_t needed = header.shape.volume() * size_of(header.dtype);
  if (needed > file_size - size) {
    refuse_short_npy(header.dtype, " of shape ", header.shape, " takes ", needed,
                     " bytes, and it holds ", file_size - size);
  }
  constexpr int64_t kShortestNpy = 64;
  if (file_size - size - needed >= kShortestNpy) {
    throw DataError("another ", file_size - size - needed,
                    " bytes follow the array, as when `np.save` is called several times on one "
                    "file; save each array in a file of its own, or use `np.savez`");
  }
  return header;
}

bool is_npz(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

}  // namespace stoker::operators
