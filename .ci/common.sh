# shellcheck shell=bash
# What the scripts in this folder share. Each runs from the root of a copy of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly minimum_rust=1.94.0
# Tools and builds are kept outside the checkout, so that a fresh clone starts warm.
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/throng
readonly checkout=$PWD copy=$cache/copy/throng
# Flags for a build that does little work, and so need not be optimised as the tests' is.
# shellcheck disable=SC2034
readonly unoptimised=(--config=profile.dev.package.throng{,-bake,-formats}.opt-level=0)

step() {
    printf '\n== %d s: %s\n' "$SECONDS" "$*"
    "$@"
}

# `.ci/run` names a file, to list them all at its end.
skip() {
    printf '\n== skipped: %s\n' "$1"
    echo "$1" >>"${THRONG_SKIPPED:-/dev/null}"
}

# wants_all ARGUMENT...: whether a script was given its one flag.
wants_all() {
    if [[ $* != "" && $* != --all ]]; then
        echo "usage: $0 [--all]" >&2
        exit 2
    fi
    [[ $* == --all ]]
}

have() {
    command -v "$1" >/dev/null
}

# provide FOLDER PACKAGE...: installs conda-forge packages in the cache, once.
provide() {
    local prefix=$cache/$1
    # Marked when done, so that an interrupted install is not taken for a whole one.
    if [[ ! -e $prefix/.installed ]]; then
        rm -rf "$prefix"
        step micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${@:2}"
        touch "$prefix/.installed"
    fi
}

# provide_debian PACKAGE...: installs the Debian packages that are missing.
provide_debian() (
    local package missing=() as_root=()
    # apt refuses to run twice at once.
    exec {turn}>"$cache/apt.lock"
    flock "$turn"
    for package; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]})); then
        ((EUID == 0)) || as_root=(sudo)
        step "${as_root[@]}" apt-get update --quiet
        step "${as_root[@]}" apt-get install --yes --quiet --no-install-recommends "${missing[@]}"
    fi
)

# Puts the oldest Rust that we support first on the path, with its ARM and WebAssembly targets.
use_minimum_rust() {
    provide "rust-$minimum_rust" "rust=$minimum_rust" \
        "rust-std-"{aarch64-unknown-linux-gnu,wasm32-unknown-unknown}"=$minimum_rust"
    export PATH=$cache/rust-$minimum_rust/bin:$PATH
    export CARGO_TARGET_DIR=$cache/target/rust-$minimum_rust
    step rustc --version
}

# The same graphics driver on every machine, whatever else it has.
use_software_vulkan() {
    provide_debian libvulkan1 mesa-vulkan-drivers
    VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.$(uname --machine).json
    export VK_ICD_FILENAMES WGPU_BACKEND=vulkan
}

# The copy is always in one place, and its files keep their dates until they change. So a fresh clone
# rebuilds only what it must.
enter_copy() {
    mkdir -p "$copy"
    have rsync || provide_debian rsync
    exec {lock}>"$cache/copy.lock"
    flock "$lock"
    rsync --recursive --links --executability --checksum --delete --filter ':- .gitignore' \
        --exclude .git ./ "$copy"
    ln --symbolic --force --no-target-directory "$checkout/../shared" "$copy/../shared"
    cd "$copy"
}

[[ $checkout -ef $copy ]] || enter_copy
