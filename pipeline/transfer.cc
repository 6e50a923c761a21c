#include <stoker/pipeline/node.h>
#include <stoker/pipeline/schema.h>
#include <stoker/pipeline/transfer.h>

namespace stoker {
namespace {

struct ToGpu {
  static constexpr OperatorKind kKind = OperatorKind::Upload;

  std::string unless_scalar;

  static void describe(Schema<ToGpu>& schema) {
    schema.doc("Moves each sample to the pipeline's GPU, for `x.gpu()`.")
        .input("data", "Any tensor.")
        .arg("unless_scalar", &ToGpu::unless_scalar, "An error to raise if the data has any axes.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(unless_scalar.empty() || in.rank() == 0, unless_scalar);
    return in;
  }
};

struct ToCpu {
  static constexpr OperatorKind kKind = OperatorKind::Download;

  static void describe(Schema<ToCpu>& schema) {
    schema.doc("Moves each sample to the host, for `x.cpu()`.")
        .input("data", "Any tensor on a GPU.");
  }

  static TensorSpec infer(const TensorSpec& in) { return in; }
};

}  // namespace

const OperatorSchema& upload_schema() {
  static const auto* const schema = new OperatorSchema(Schema<ToGpu>::make("_to_gpu"));
  return *schema;
}

const OperatorSchema& download_schema() {
  static const auto* const schema = new OperatorSchema(Schema<ToCpu>::make("_to_cpu"));
  return *schema;
}

DataNode upload(const DataNode& data, const std::string& origin) {
  return data.is_on_gpu()
             ? data
             : make_node(upload_schema(), {data}, {}, origin, data.producer().get())[0];
}

DataNode download(const DataNode& data, const std::string& origin) {
  return data.is_on_gpu() ? make_node(download_schema(), {data}, {}, origin)[0] : data;
}

DataNode upload_scalar(const DataNode& data, const std::string& origin,
                       const std::string& message) {
  return make_node(upload_schema(), {data}, {{"unless_scalar", message}}, origin)[0];
}

}  // namespace stoker
