#pragma once

#include <stoker/operators/storage/remote/exchange.h>

namespace stoker::operators {

/// Hands the exchange to the process's one thread for the network. If that cannot be had, the
/// exchange fails.
void start_exchange(std::unique_ptr<Exchange> exchange);

}  // namespace stoker::operators
