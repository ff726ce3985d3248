#!/usr/bin/env bash
# The first step of action.yml, which documents SOURCE. REPOSITORY is the action's own.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 1
}

# The nearest tool manifest that names one decides, since `check` must build as the team does.
wanted_version() {
  local folder=$PWD manifest entry='"schemagloss":\{[^}]*"version":"([^"]+)"'
  while :; do
    for manifest in "$folder"/{.config/,}dotnet-tools.json; do
      if [[ -f $manifest && $(tr -d '[:space:]' <"$manifest") =~ $entry ]]; then
        echo "${BASH_REMATCH[1]}"
        return
      fi
    done
    [[ -n $folder && ! -e $folder/.git ]] || break
    folder=${folder%/*}
  done
  sed -n 's/^version = "\(.*\)"/\1/p' <"$GITHUB_ACTION_PATH/Cargo.toml"
}

fetch() {
  if [[ $source == *://* ]]; then
    curl --fail --silent --show-error --location --retry 3 "$source/$1"
  else
    cat "$source/$1"
  fi >"$1" || fail "Cannot get $1 from $source. Set the input \`source\` to a folder or an address with the release's files."
}

case $RUNNER_OS-$RUNNER_ARCH in
  Windows-X64 | Windows-ARM64) archive=schemagloss-x86_64-pc-windows-msvc.zip ;;
  Linux-X64) archive=schemagloss-x86_64-unknown-linux-gnu.tar.gz ;;
  Linux-ARM64) archive=schemagloss-aarch64-unknown-linux-gnu.tar.gz ;;
  macOS-X64) archive=schemagloss-x86_64-apple-darwin.tar.gz ;;
  macOS-ARM64) archive=schemagloss-aarch64-apple-darwin.tar.gz ;;
  *) fail "schemagloss has no binary for $RUNNER_OS on $RUNNER_ARCH." ;;
esac

version=$(wanted_version)
source=${SOURCE:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version}
if [[ $source != *://* ]]; then
  source=$(cd "$GITHUB_WORKSPACE" && cd "$source" && pwd) || fail "The input \`source\` names no folder: $SOURCE"
fi

folder=$RUNNER_TEMP/schemagloss
mkdir -p "$folder"
cd "$folder"
fetch "$archive"
fetch SHA256SUMS
sum=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$archive")
grep -qxF "${sum%% *}  $archive" SHA256SUMS || fail "$archive from $source does not match SHA256SUMS."
if [[ $archive == *.zip ]]; then unzip -oq "$archive"; else tar -xzf "$archive"; fi

found=$(./schemagloss --version) || fail "$archive does not run here. On Linux it needs glibc 2.35 or later."
[[ $found == "schemagloss $version" ]] || fail "$source has $found, and $version is wanted."
echo "$folder" >>"$GITHUB_PATH"
echo "Installed $found"
