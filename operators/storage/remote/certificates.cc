#include <stoker/operators/storage/remote/certificates.h>

#include <unistd.h>

namespace stoker::operators {

const char* find_certificate_bundle(const std::string& root) {
  for (const char* path : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Arch, Gentoo, NixOS
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, Red Hat, Amazon
           "/etc/pki/tls/certs/ca-bundle.crt",                   // Their older name
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem",                                  // Alpine, Void
       }) {
    if (access((root + path).c_str(), R_OK) == 0) {
      return path;
    }
  }
  return nullptr;
}

}  // namespace stoker::operators
