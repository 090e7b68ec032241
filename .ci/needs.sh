# shellcheck shell=bash
# Installs what a check needs, unless it is there. Source it from the root of the checkout.

builds=$(realpath -m "${CARGO_TARGET_DIR:-target}")

export CFGSCOPE_SHARED="${CFGSCOPE_SHARED:-$(realpath -m ../shared)}"

need_packages() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
}

need_display() {
  need_packages xvfb xdotool libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libfontconfig1 libgl1 libglx-mesa0 libgl1-mesa-dri
}

# For a PROGRAM that Debian 12 lacks. It comes from conda-forge, or with no micromamba from the COMMAND, which fills $tool.
#   need_program PROGRAM PACKAGE [COMMAND]
need_program() {
  local tool=$builds/tools/${2/=/-}
  PATH=$PATH:$tool/bin
  if command -v "$1" >/dev/null; then
    return
  elif command -v micromamba >/dev/null; then
    micromamba create -qy -p "$tool" -c conda-forge "$2"
  elif [ $# -gt 2 ]; then
    "${@:3}"
  else
    echo "install $1, or micromamba to fetch it" >&2
    return 1
  fi
}

# Puts on PATH a Rust that has this target's standard library.
need_target() {
  local rust=$builds/tools/rust
  if [ -d "$(rustc --print target-libdir --target "$1")" ]; then
    return
  elif command -v micromamba >/dev/null; then
    # conda-forge has no 1.95 for all three.
    [ -x "$rust/bin/cargo" ] || micromamba create -qy -p "$rust" -c conda-forge rust=1.96 \
      rust-std-{x86_64-pc-windows-msvc,aarch64-apple-darwin,wasm32-unknown-unknown}
    PATH=$rust/bin:$PATH
  else
    rustup target add "$1"
  fi
}
