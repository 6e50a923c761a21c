#include <stoker/operators/tensor/subscript_key.h>

#include <charconv>

namespace stoker::operators {
namespace {

using OptionalIndex = std::optional<int64_t>;

void check_step(OptionalIndex step) {
  require(step != 0, "a slice's step is 0; use a positive step, or a negative one to go backwards");
}

AxisSelection select_index(int64_t index, int64_t extent, int axis) {
  require(index >= -extent && index < extent, "the index ", index, " is out of range for axis ",
          axis, ", whose extent is ", extent);
  return {.first = index < 0 ? index + extent : index};
}

AxisSelection select_range(OptionalIndex start, OptionalIndex stop, OptionalIndex given_step,
                           int64_t extent) {
  check_step(given_step);
  // A longer step takes the same single element, and could overflow a stride.
  const int64_t step = std::clamp(given_step.value_or(1), -extent - 1, extent + 1);
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + extent;
  const auto place = [&](OptionalIndex bound, int64_t otherwise) {
    return bound ? std::clamp(*bound < 0 ? *bound + extent : *bound, lowest, highest) : otherwise;
  };
  const int64_t first = place(start, step > 0 ? lowest : highest);
  const int64_t end = place(stop, step > 0 ? highest : lowest);
  const int64_t distance = step > 0 ? end - first : first - end;
  return {first, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

}  // namespace

SubscriptKey::SubscriptKey(std::span<const std::string> entries) {
  int ellipses = 0;
  for (const std::string& text : entries) {
    const Kind kind = entries_.emplace_back(parse_entry(text)).kind;
    ellipses += kind == Kind::Ellipsis;
    indexed_axes_ += kind == Kind::Index || kind == Kind::Range;
  }
  require(ellipses <= 1, "a subscript may have one ellipsis ('...'), but this has ", ellipses);
  if (ellipses == 0) {
    entries_.push_back({.kind = Kind::Ellipsis});
  }
}

SubscriptKey::Operand SubscriptKey::parse_operand(std::string_view text) {
  if (text.empty()) {
    return {};
  }
  const bool is_input = text.starts_with('$');
  const char* const end = text.data() + text.size();
  int64_t number = 0;
  const auto parsed = std::from_chars(text.data() + (is_input ? 1 : 0), end, number);
  const bool is_valid = parsed.ec == std::errc() && parsed.ptr == end &&
                        (!is_input || (number > 0 && number <= std::numeric_limits<int>::max()));
  require(is_valid, "the subscript has \"", text.substr(0, 80),
          "\", which is not an integer of 64 bits");
  return is_input ? Operand{.input = static_cast<int>(number)} : Operand{.value = number};
}

SubscriptKey::Entry SubscriptKey::parse_entry(std::string_view text) {
  if (text == "...") {
    return {.kind = Kind::Ellipsis};
  }
  if (text.starts_with('+')) {
    const Layout name(text.substr(1));
    require(name.size() <= 1, "a new axis' name must be one letter, but is ", name);
    return {.kind = Kind::NewAxis, .name = name.empty() ? '\0' : name[0]};
  }
  require(!text.empty(), "the subscript has an empty entry");
  Entry entry{.kind = Kind::Index};
  size_t part = 0;
  for (; part < 2 && text.find(':') != std::string_view::npos; ++part) {
    entry.kind = Kind::Range;
    entry.operands[part] = parse_operand(text.substr(0, text.find(':')));
    text.remove_prefix(text.find(':') + 1);
  }
  entry.operands[part] = parse_operand(text);
  check_step(entry.operands[2].value);
  return entry;
}

TensorSpec SubscriptKey::infer(const InputSpecs& inputs) const {
  const TensorSpec& in = inputs[0];
  require(indexed_axes_ <= in.rank(), "too many indices: the subscript has ", indexed_axes_,
          ", but the input has ", in.rank(), " axes");
  int rank = 0;
  for_each_entry(in.rank(), [&](const Entry& entry, int axis) {
    rank += entry.kind != Kind::Index;
    for (const auto& [value, input] : entry.operands) {
      if (input == 0) {
        continue;
      }
      require(input < inputs.size(), "the subscript uses input ", input, ", which is not given");
      require(is_integer(inputs[input].dtype), "the subscript of axis ", axis,
              " must be an integer, but is ", inputs[input].dtype, "; cast it");
      require(inputs[input].rank() == 0, "the subscript of axis ", axis,
              " must be a scalar, but has ", inputs[input].rank(),
              " axes; take one element of it, as in x[index[0]]");
    }
  });
  require(rank <= kMaxRank, "the output would have ", rank, " axes, but at most ", kMaxRank,
          " are supported");
  return {in.dtype, select(in.shape, nullptr).shape, output_layout(in)};
}

Selection SubscriptKey::select(Sample& sample) const {
  return select(sample.input_shape(0), &sample);
}

void SubscriptKey::for_each_entry(int rank, FunctionRef<void(const Entry&, int)> visit) const {
  int axis = 0;
  for (const Entry& entry : entries_) {
    if (entry.kind == Kind::Ellipsis) {
      for (int left = rank - indexed_axes_; left > 0; --left) {
        visit(Entry(), axis++);
      }
    } else {
      visit(entry, entry.kind == Kind::NewAxis ? -1 : axis++);
    }
  }
}

Selection SubscriptKey::select(const Shape& extents, Sample* sample) const {
  Selection selection;
  for_each_entry(extents.rank(), [&](const Entry& entry, int axis) {
    if (entry.kind == Kind::NewAxis) {
      selection.shape.push_back(1);
      return;
    }
    bool is_known = extents[axis] != kUnknownExtent;
    std::array<OptionalIndex, 3> numbers;
    std::ranges::transform(entry.operands, numbers.begin(), [&](const Operand& operand) {
      is_known &= operand.input == 0 || sample != nullptr;
      return operand.input > 0 && is_known ? sample->input(operand.input).get<int64_t>(0)
                                           : operand.value;
    });
    AxisSelection& selected = selection.axes[axis];
    if (!is_known) {
      selected.count = kUnknownExtent;
    } else if (entry.kind == Kind::Index) {
      selected = select_index(*numbers[0], extents[axis], axis);
    } else {
      selected = select_range(numbers[0], numbers[1], numbers[2], extents[axis]);
    }
    if (entry.kind == Kind::Range) {
      selected.out_axis = selection.shape.rank();
      selection.shape.push_back(selected.count);
    }
  });
  return selection;
}

Layout SubscriptKey::output_layout(const TensorSpec& in) const {
  std::string names;
  bool adds_unnamed = false;
  bool keeps_unnamed = false;
  for_each_entry(in.rank(), [&](const Entry& entry, int axis) {
    if (entry.kind == Kind::NewAxis) {
      adds_unnamed |= entry.name == 0;
      names += entry.name;
    } else if (entry.kind == Kind::Range && in.layout.empty()) {
      keeps_unnamed = true;
    } else if (entry.kind == Kind::Range) {
      names += in.layout[axis];
    }
  });
  if (adds_unnamed) {
    return {};
  }
  require(!keeps_unnamed || names.empty(), "a new axis is named \"", names.substr(0, 1),
          "\", but the input has no layout to add it to; give it one, or leave the name out");
  return {names};
}

}  // namespace stoker::operators
