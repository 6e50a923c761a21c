#include <stoker/operators/storage/remote/refusal.h>

namespace stoker::operators {
namespace {

std::string_view s3_remedy(const S3Address& address, const Refusal& refusal) {
  if (refusal.code == "NoSuchBucket") {
    return ". There is no such bucket; check its name and the endpoint";
  }
  if (refusal.code == "RequestTimeTooSkewed") {
    return ". Set this machine's clock";
  }
  if (refusal.code == "ExpiredToken" || refusal.code == "InvalidToken") {
    return ". Renew the AWS session token";
  }
  if (refusal.code == "InvalidAccessKeyId" || refusal.code == "SignatureDoesNotMatch") {
    return ". Check the AWS access key and its secret";
  }
  if (refusal.code == "InvalidObjectState") {
    return ". The object is archived; restore it first";
  }
  if (refusal.status != 401 && refusal.status != 403) {
    return ". Check the endpoint and the region";
  }
  if (address.aws.access_key.empty()) {
    return ". No AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
           "AWS_PROFILE. The role of a machine or container is never used";
  }
  return ". Check that it exists, and that the AWS credentials may read and list the bucket";
}

std::string_view web_remedy(const Refusal& refusal) {
  switch (refusal.status) {
    case 401:
    case 403:
      return ". If it needs a password, put that in ~/.netrc; if the URL is signed, it may have "
             "expired";
    case 407:
      return ". Give the proxy's password in the variable that names it, such as https_proxy";
    default:
      return ". Check the URL";
  }
}

}  // namespace

bool Refusal::is_temporary() const {
  return status == 408 || status == 425 || status == 429 || code == "RequestTimeout" ||
         (status >= 500 && status != 501 && status != 505 && status != 511);
}

std::string to_string(const Refusal& refusal) {
  return concat("the server answered with HTTP status ", std::to_string(refusal.status),
                refusal.code.empty() ? "" : concat(", ", refusal.code));
}

void throw_refusal(const RemoteTarget& target, const Refusal& refusal) {
  if ((refusal.status == 404 || refusal.status == 410) && refusal.code != "NoSuchBucket") {
    throw DataError(target.failure, "it was not found (", refusal, ")");
  }
  const std::string_view remedy = target.s3 ? s3_remedy(*target.s3, refusal) : web_remedy(refusal);
  if (refusal.status == 403) {
    throw ForbiddenError(target.failure, refusal, remedy);
  }
  throw Error(target.failure, refusal, remedy);
}

}  // namespace stoker::operators
