# shellcheck shell=bash
# SeaweedFS, the S3 server of the tests in tests/python/remote/. Source setup.sh first.

# Installs it from conda-forge if it can. Without it, the tests that need it skip themselves.
offer_seaweedfs() {
  local prefix=$ROOT/build/seaweedfs log=$ROOT/build/install-seaweedfs.log installer
  if [[ -x $prefix/bin/weed ]] || command -v weed >/dev/null; then
    return
  fi
  if ! installer=$(type -P micromamba || type -P mamba || type -P conda); then
    step "Skipping the tests against an S3 server: installing one needs micromamba, mamba or conda"
    return
  fi
  step "Installing SeaweedFS"
  rm -rf "$prefix"
  if ! "$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge \
    'seaweedfs=4.18' </dev/null &>"$log"; then
    step "Skipping the tests against an S3 server: SeaweedFS could not be installed; see $log"
  fi
}
