#pragma once

#include <stoker/pipeline/data_node.h>
#include <stoker/pipeline/operator.h>

namespace stoker {

/// The operators "_to_gpu" and "_to_cpu", which the executor carries out itself.
const OperatorSchema& upload_schema();
const OperatorSchema& download_schema();

/// `data` on the pipeline's GPU, or on the host. It is `data` itself if it is there already.
DataNode upload(const DataNode& data, const std::string& origin);
DataNode download(const DataNode& data, const std::string& origin);

/// `upload` for data that must be a scalar, or else fails with `message` once its rank is known.
DataNode upload_scalar(const DataNode& data, const std::string& origin, const std::string& message);

}  // namespace stoker
