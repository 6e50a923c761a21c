#include <stoker/core/random.h>
#include <stoker/kernels/elementwise/loops.h>

#include <support/simd_targets.h>

#include <cmath>
#include <numbers>

namespace stoker::kernels {
namespace {

using Exact = long double;

struct Function {
  const char* name;
  Opcode opcode;
  double ulps;
  Exact (*unary)(Exact);
  Exact (*binary)(Exact, Exact) = nullptr;
};

const Function kFunctions[] = {
    {"floor", Opcode::Floor, 0, floorl},
    {"ceil", Opcode::Ceil, 0, ceill},
    {"sqrt", Opcode::Sqrt, 0.501, sqrtl},
    {"rsqrt", Opcode::Rsqrt, 2, [](Exact x) { return 1 / sqrtl(x); }},
    {"cbrt", Opcode::Cbrt, 4, cbrtl},
    {"exp", Opcode::Exp, 4, expl},
    {"log", Opcode::Log, 4, logl},
    {"log2", Opcode::Log2, 4, log2l},
    {"log10", Opcode::Log10, 4, log10l},
    {"sin", Opcode::Sin, 4, sinl},
    {"cos", Opcode::Cos, 4, cosl},
    {"tan", Opcode::Tan, 6, tanl},
    {"asin", Opcode::Asin, 4, asinl},
    {"acos", Opcode::Acos, 4, acosl},
    {"atan", Opcode::Atan, 4, atanl},
    {"sinh", Opcode::Sinh, 4, sinhl},
    {"cosh", Opcode::Cosh, 4, coshl},
    {"tanh", Opcode::Tanh, 4, tanhl},
    {"asinh", Opcode::Asinh, 4, asinhl},
    {"acosh", Opcode::Acosh, 4, acoshl},
    {"atanh", Opcode::Atanh, 4, atanhl},
    {"atan2", Opcode::Atan2, 4, nullptr, atan2l},
    {"pow", Opcode::Power, 1, nullptr, powl},
    {"fmod", Opcode::Remainder, 0, nullptr, fmodl},
};

template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {0, 0.5, 1, 2, 3, 20, 88, 89, 104, 700, 710, 39000, 0x1p24, 0x1p53};
  values.insert(values.end(), {Limits::denorm_min(), Limits::min(), Limits::max(),
                               Limits::infinity(), Limits::quiet_NaN()});
  for (const T value : std::vector(values)) {
    values.insert(values.end(),
                  {std::nextafter(value, T{0}), std::nextafter(value, Limits::max())});
  }
  for (const T value : std::vector(values)) {
    values.push_back(-value);
  }
  return values;
}

/// Any bits, ordinary sizes, whole numbers, and the neighbours of 1 and of the sine's zeros.
template <class T>
T random_value(Rng& rng) {
  const double unit = static_cast<double>(rng.below(1ULL << 53)) * 0x1p-52 - 1;
  switch (rng.below(6)) {
    case 0:
      return std::bit_cast<T>(static_cast<hwy::MakeUnsigned<T>>(rng.below(UINT64_MAX)));
    case 1:
      return static_cast<T>(std::round(unit * 30));
    case 2:
      return static_cast<T>(1 + std::ldexp(unit, -static_cast<int>(rng.below(30))));
    case 3:
      return static_cast<T>(std::round(std::ldexp(unit, static_cast<int>(rng.below(16)))) *
                                std::numbers::pi / 2 +
                            std::ldexp(1.0, -static_cast<int>(rng.below(60))));
    default:
      return static_cast<T>(std::ldexp(unit, static_cast<int>(rng.below(20)) - 3));
  }
}

template <class T>
void apply(Opcode opcode, T* out, const T* a, const T* b, int64_t count) {
  const std::array arguments = {reinterpret_cast<const std::byte*>(a),
                                reinterpret_cast<const std::byte*>(b)};
  find_loop({opcode, dtype_of<T>, dtype_of<T>, dtype_of<T>})(reinterpret_cast<std::byte*>(out),
                                                             arguments.data(), count);
}

/// Infinite unless the two agree on NaN, infinity and sign.
template <class T>
double ulps_between(T actual, Exact exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(rounded) || std::isnan(actual)) {
    return std::isnan(rounded) && std::isnan(actual) ? 0 : HUGE_VAL;
  }
  if (std::isinf(rounded) || std::signbit(rounded) != std::signbit(actual)) {
    return actual == rounded && actual != 0 ? 0 : HUGE_VAL;
  }
  const int exponent = std::max(std::ilogb(rounded), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - 1 - exponent));
}

template <class T>
void check_accuracy(const Function& function) {
  SCOPED_TRACE(concat(function.name, " of ", dtype_of<T>));
  std::vector<T> a;
  std::vector<T> b;
  const std::vector<T> specials = special_values<T>();
  for (const T first : specials) {
    for (const T second : std::span(specials).first(function.unary ? 1 : specials.size())) {
      a.push_back(first);
      b.push_back(second);
    }
  }
  Rng rng(1, 0);
  for (int i = 0; i < 10001; ++i) {
    a.push_back(random_value<T>(rng));
    b.push_back(random_value<T>(rng));
  }
  std::vector<Exact> exact(a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    exact[i] = function.unary ? function.unary(a[i]) : function.binary(a[i], b[i]);
  }

  testing::for_each_simd_target([&] {
    std::vector<T> out = a;
    apply(function.opcode, out.data(), out.data(), b.data(), std::ssize(a));
    for (size_t i = 0; i < a.size(); ++i) {
      ASSERT_LE(ulps_between(out[i], exact[i]), function.ulps) << a[i] << ", " << b[i];
      T alone{};
      apply(function.opcode, &alone, &a[i], &b[i], 1);
      ASSERT_EQ(ulps_between(alone, out[i]), 0) << a[i] << ", " << b[i];
    }
  });
}

TEST(Functions, AreAccurateEverywhereAndIgnoreTheirNeighbours) {
  for (const Function& function : kFunctions) {
    check_accuracy<float>(function);
    check_accuracy<double>(function);
  }
}

template <class T>
void check_whole_results() {
  const auto result = [](Opcode opcode, double a, double b = 0) {
    const std::array<T, 2> in = {static_cast<T>(a), static_cast<T>(b)};
    T out{};
    apply(opcode, &out, in.data(), &in[1], 1);
    return out;
  };
  for (int n = -30; n <= 30; ++n) {
    EXPECT_EQ(result(Opcode::Log2, std::ldexp(1.0, n)), n);
    EXPECT_EQ(result(Opcode::Power, 2, n), std::ldexp(1.0, n));
    EXPECT_EQ(result(Opcode::Power, n, 3), n * n * n);
    EXPECT_EQ(result(Opcode::Cbrt, n * n * n), n);
  }
  for (int n = 0; n <= 10; ++n) {
    EXPECT_EQ(result(Opcode::Log10, std::pow(10.0, n)), n);
  }
  for (const Opcode opcode : {Opcode::Exp, Opcode::Cos, Opcode::Cosh}) {
    EXPECT_EQ(result(opcode, 0), 1);
  }
}

TEST(Functions, GiveWholeResultsExactly) {
  testing::for_each_simd_target([] {
    check_whole_results<float>();
    check_whole_results<double>();
  });
}

}  // namespace
}  // namespace stoker::kernels
