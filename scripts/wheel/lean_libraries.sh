# shellcheck shell=bash
# Rebuilds the system's packages of a few libraries without the features that Stoker never uses.
# Those would add over twenty libraries to the wheel, among them libjbig and libgomp, which are under
# the GPL. The versions stay the same, so the system's headers fit. Source setup.sh first.

LEAN=$ROOT/build/lean-libraries

# CMake's options for each source package.
declare -A LEAN_OPTIONS=(
  [curl]='HTTP_ONLY=ON CURL_USE_OPENSSL=ON CURL_BROTLI=ON CURL_ZSTD=ON USE_LIBIDN2=OFF
    CURL_USE_LIBPSL=OFF CURL_USE_LIBSSH2=OFF CURL_DISABLE_COOKIES=ON CURL_CA_BUNDLE=none
    CURL_CA_PATH=none CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON BUILD_CURL_EXE=OFF ENABLE_MANUAL=OFF
    BUILD_TESTING=OFF'
  [libsoxr]='WITH_OPENMP=OFF WITH_LSR_BINDINGS=OFF BUILD_TESTS=OFF'
  [tiff]='jbig=OFF cxx=OFF tiff-contrib=OFF tiff-docs=OFF tiff-tests=OFF tiff-tools=OFF'
)
declare -A LEAN_TARGETS=([curl]=libcurl [libsoxr]=soxr [tiff]=tiff)

lean_library_path() { printf "$LEAN/%s/lib\n" "${!LEAN_OPTIONS[@]}" | paste -s -d :; }

# apt-get for source packages. It has lists of its own, so it needs no root and changes no setting.
apt_for_sources() {
  apt-get -qq -o "Dir::Etc::SourceList=$LEAN/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o "Dir::State::Lists=$LEAN/apt/lists" -o "Dir::Cache=$LEAN/apt" \
    -o "APT::Sandbox::User=$(id -un)" "$@" </dev/null
}

list_source_packages() {
  mkdir -p "$LEAN/apt/lists/partial"
  # shellcheck disable=SC2016  # These are apt's variables.
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Identifier: Packages' |
    grep -E " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)(-updates|-security)? " |
    sort -u >"$LEAN/apt/sources.list"
  # One unreachable repository fails the update, though the sources may not need it.
  apt_for_sources update || true
}

build_lean_library() {
  local name=$1 folder=$LEAN/$1 options
  read -d '' -ra options <<<"${LEAN_OPTIONS[$name]}" || true
  # The hardening is the distribution's own.
  CFLAGS="$(dpkg-buildflags --get CPPFLAGS) $(dpkg-buildflags --get CFLAGS) -g0" \
  LDFLAGS="$(dpkg-buildflags --get LDFLAGS) -s" \
    cmake -S "$folder/source" -B "$folder/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_C_FLAGS_RELEASE=-DNDEBUG \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "-DCMAKE_C_COMPILER_LAUNCHER=$(command -v ccache)" \
    "${options[@]/#/-D}" &&
    cmake --build "$folder/build" --target "${LEAN_TARGETS[$name]}" &&
    mkdir "$folder/lib" &&
    find "$folder/build" -name 'lib*.so*' ! -type d -exec cp -P -t "$folder/lib" {} +
}

# Gives each package the folder $LEAN/NAME, with its `source` and its `lib`.
build_lean_libraries() {
  local name folder wanted
  list_source_packages
  for name in "${!LEAN_OPTIONS[@]}"; do
    folder=$LEAN/$name
    # A new version of the package, such as a security update, has other files.
    wanted=$(apt_for_sources source --print-uris "$name" && cat "${BASH_SOURCE[0]}") ||
      fail "apt has no source package of $name. This step needs a network connection."
    if [[ ! -f $folder/built || $(<"$folder/built") != "$wanted" ]]; then
      step "Building a lean $name"
      rm -rf "$folder"
      mkdir "$folder"
      (cd "$folder" && apt_for_sources source --download-only "$name")
      logged "lean-$name" dpkg-source --extract "$folder"/*.dsc "$folder/source"
      logged "lean-$name" build_lean_library "$name"
      echo "$wanted" >"$folder/built"
    fi
  done
}
