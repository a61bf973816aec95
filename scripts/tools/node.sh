#!/bin/sh
# Prints the directory that holds the pinned Node.js, installing it first if need be.
set -eu
major=$(sed -n 's/^ *node: "\(.*\)",$/\1/p' "$(dirname "$0")/versions.ts")
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/steppe/node-$major

fits() { "$1" --version 2>/dev/null | grep -q "^v$major\."; }

from_conda() {
  conda=$(command -v micromamba || command -v conda) || return
  echo "Installing Node.js $major from conda-forge (under a minute)" >&2
  # A conda environment cannot be moved, so it is made in place.
  "$conda" create -qy -p "$prefix" --override-channels -c conda-forge "nodejs=$major" >&2
}

from_release() {
  url=${STEPPE_RELEASE_MIRROR:-https://nodejs.org}/dist/latest-v$major.x
  platform=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  echo "Downloading Node.js $major from $url (under a minute)" >&2
  published=$(curl -fsSL "$url/SHASUMS256.txt" | grep -e "-$platform\.tar\.gz\$") || return
  archive=$prefix/${published##* }
  mkdir -p "$prefix" && curl -fsSL -o "$archive" "$url/${published##* }" || return
  actual=$( (sha256sum || shasum -a 256) <"$archive" 2>/dev/null)
  if [ "${actual%% *}" != "${published%% *}" ]; then
    echo "${published##* } does not match its published checksum" >&2
    return 1
  fi
  tar -xzf "$archive" -C "$prefix" --strip-components=1 && rm "$archive"
}

if fits node; then
  dirname "$(command -v node)"
  exit
fi

if [ -e "$prefix.partial" ] || ! fits "$prefix/bin/node"; then
  # The marker outlives an interrupted installation, which is then done again.
  mkdir -p "$prefix.partial"
  rm -rf "$prefix"
  from_conda || { rm -rf "$prefix" && from_release; } || {
    rm -rf "$prefix" "$prefix.partial"
    echo "Could not get Node.js $major. Put it on PATH and try again." >&2
    exit 1
  }
  rm -rf "$prefix.partial"
fi
echo "$prefix/bin"
