#include <stoker/operators/storage/remote/curl_transfer.h>

#include <stoker/core/strings.h>
#include <stoker/operators/storage/remote/certificates.h>

#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

namespace stoker::operators {
namespace {

// With the default of 16 KiB, a photograph would take several system calls.
constexpr long kReceiveBytes = 120 << 10;
// Less than this within a timeout is a stall, or a trickle could go on for ever.
constexpr size_t kLeastProgress = 1024;
// Older ones sign only some of the headers that S3 wants signed.
constexpr unsigned kOldestSigningCurl = 0x075600;

curl_socket_t open_private_socket(void* /*data*/, curlsocktype /*purpose*/,
                                  curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/// What to do about a failure that no retry would mend, or null for any other.
const char* remedy_for(CURLcode code) {
  switch (code) {
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
      return "Check the URL, and that an HTTP server is there";
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return "Check the host's name, and that the package ca-certificates is installed, or give "
             "the file with its authority's certificate in CURL_CA_BUNDLE, or for s3:// in "
             "AWS_CA_BUNDLE";
    case CURLE_BAD_CONTENT_ENCODING:
      return "Correct the Content-Encoding that the server gives it";
    case CURLE_NOT_BUILT_IN:
    case CURLE_FAILED_INIT:
      return "Check the installation of libcurl, and ~/.netrc";
    default:
      return nullptr;
  }
}

}  // namespace

template <class Value>
void CurlTransfer::set(CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK) {
    throw Error(exchange_.target().failure, "libcurl refuses its option ", static_cast<int>(option),
                ": ", curl_easy_strerror(code));
  }
}

CurlTransfer::CurlTransfer(Exchange& exchange)
    : exchange_(exchange),
      headers_(nullptr, curl_slist_free_all),
      handle_(curl_easy_init(), curl_easy_cleanup) {
  if (!handle_) {
    throw std::bad_alloc();
  }
  const HttpRequest request = exchange.next_request();
  set_request(request);
  set_credentials(request);
  if (!request.url.starts_with("http://")) {
    set_certificates(exchange.target().settings);
  }

  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, take_bytes);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_OPENSOCKETFUNCTION, open_private_socket);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_BUFFERSIZE, kReceiveBytes);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_USERAGENT, "stoker");
  // HTTP/2 would put all requests on one connection, which is slower for bulk data.
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  // With this, libcurl leaves itself time to try a host's other addresses.
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(exchange.target().settings.timeout.count()));
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  // Or giving up a request would wait for its name's look-up, and hold up all the others.
  set(CURLOPT_QUICK_EXIT, 1L);
#endif
}

void CurlTransfer::set_request(const HttpRequest& request) {
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PATH_AS_IS, long{request.keeps_dots});
  set(CURLOPT_NOBODY, long{request.is_head});
  if (!request.range.empty()) {
    set(CURLOPT_RANGE, request.range.c_str());
  }
  if (request.decodes) {
    // This asks for no encoding, and has libcurl undo any that comes all the same.
    set(CURLOPT_ACCEPT_ENCODING, "identity");
  }
  for (const std::string& header : request.headers) {
    curl_slist* const list = curl_slist_append(headers_.get(), header.c_str());
    if (list == nullptr) {
      throw std::bad_alloc();
    }
    if (!headers_) {
      headers_.reset(list);
    }
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void CurlTransfer::set_credentials(const HttpRequest& request) {
  if (!request.netrc_file.empty()) {
    set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
    set(CURLOPT_NETRC_FILE, request.netrc_file.c_str());
  }
  if (request.signing_region.empty()) {
    return;
  }
  const curl_version_info_data& library = *curl_version_info(CURLVERSION_NOW);
  if (library.version_num < kOldestSigningCurl) {
    throw Error(exchange_.target().failure, "libcurl ", library.version,
                " cannot sign requests for S3. Install 7.86 or later");
  }
#if CURL_AT_LEAST_VERSION(7, 75, 0)
  set(CURLOPT_AWS_SIGV4, concat("aws:amz:", request.signing_region, ":s3").c_str());
#endif
  set(CURLOPT_USERNAME, request.access_key.c_str());
  set(CURLOPT_PASSWORD, request.secret_key.c_str());
}

void CurlTransfer::set_certificates(const RemoteSettings& settings) {
  const char* file = settings.ca_file.empty() ? nullptr : settings.ca_file.c_str();
#if CURL_AT_LEAST_VERSION(7, 84, 0)
  if (file == nullptr) {
    curl_easy_getinfo(handle(), CURLINFO_CAINFO, &file);
    file = file != nullptr && access(file, R_OK) == 0 ? file : nullptr;
  }
#endif
  if (file == nullptr) {
    file = find_certificate_bundle();
  }
  if (file != nullptr) {
    set(CURLOPT_CAINFO, file);
  }
  // With a folder too, libcurl would parse the whole file again for each connection. Not every TLS
  // library has folders, so this may fail.
  if (file != nullptr || !settings.ca_folder.empty()) {
    curl_easy_setopt(handle(), CURLOPT_CAPATH,
                     settings.ca_folder.empty() ? nullptr : settings.ca_folder.c_str());
  }
}

size_t CurlTransfer::take_header(char* line, size_t /*one*/, size_t size, void* self) noexcept {
  CurlTransfer& transfer = *static_cast<CurlTransfer*>(self);
  const std::string_view text(line, size);
  if (transfer.has_head_) {
    return size;  // A trailer.
  }
  if (text != "\r\n" && text != "\n") {
    try {
      transfer.head_.add_line(text);
    } catch (const std::bad_alloc&) {
      return 0;
    }
  } else if (transfer.head_.status >= 200) {
    transfer.has_head_ = true;
    transfer.last_progress_ = Clock::now();
    transfer.was_stopped_ = !transfer.exchange_.take_head(transfer.head_);
  }
  return transfer.was_stopped_ ? 0 : size;
}

size_t CurlTransfer::take_bytes(char* bytes, size_t /*one*/, size_t size, void* self) noexcept {
  CurlTransfer& transfer = *static_cast<CurlTransfer*>(self);
  if (!transfer.has_head_ || transfer.was_stopped_) {
    return 0;
  }
  transfer.bytes_since_progress_ += size;
  if (transfer.bytes_since_progress_ >= kLeastProgress) {
    transfer.bytes_since_progress_ = 0;
    transfer.last_progress_ = Clock::now();
  }
  transfer.was_stopped_ = !transfer.exchange_.take_body({bytes, size});
  return transfer.was_stopped_ ? 0 : size;
}

bool CurlTransfer::is_stalled(Clock::time_point now) const {
  return now - last_progress_ > exchange_.target().settings.timeout;
}

HttpEnding CurlTransfer::ending(CURLcode code) const {
  HttpEnding ending;
  const char* redirect = nullptr;
  curl_easy_getinfo(handle(), CURLINFO_REDIRECT_URL, &redirect);
  ending.redirect_url = redirect == nullptr ? "" : redirect;
  curl_off_t retry_after = 0;
  curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &retry_after);
  ending.retry_after_seconds = retry_after;
  if (was_stopped_ || (code == CURLE_OK && has_head_)) {
    return ending;
  }

  ending.kind = HttpEnding::Kind::Broken;
  long proxy_status = 0;
  curl_easy_getinfo(handle(), CURLINFO_HTTP_CONNECTCODE, &proxy_status);
  // libcurl's longer messages may quote a proxy's URL, with its password.
  ending.cause = concat("the request failed with \"", curl_easy_strerror(code), '"');
  if (code == CURLE_OPERATION_TIMEDOUT) {
    ending.kind = HttpEnding::Kind::TimedOut;
    ending.cause = concat("it timed out, since next to nothing came for ",
                          exchange_.target().settings.timeout.count() / 1000.0, " s");
  } else if (code == CURLE_OK || code == CURLE_PARTIAL_FILE) {
    ending.cause = "the connection closed early, leaving a partial download";
  } else if (proxy_status >= 300) {
    ending.kind = proxy_status < 500 ? HttpEnding::Kind::Hopeless : ending.kind;
    ending.cause = concat("the proxy answered with HTTP status ", proxy_status);
  } else if (const char* remedy = remedy_for(code)) {
    ending.kind = HttpEnding::Kind::Hopeless;
    ending.cause += concat(". ", remedy);
  } else if (long number = 0;
             curl_easy_getinfo(handle(), CURLINFO_OS_ERRNO, &number) == CURLE_OK && number != 0) {
    ending.cause += concat(": ", std::generic_category().message(static_cast<int>(number)));
  }
  return ending;
}

}  // namespace stoker::operators
