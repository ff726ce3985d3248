#!/usr/bin/env bash
# The last step of action.yml, which documents OUT, CHECK, ACCEPT and AUDIT. BASE is the commit of
# a pull request's target branch, or empty.
set -euo pipefail

status=0

# Both reports are wanted, even when the first fails.
report() {
  schemagloss "$@" --format markdown | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
  echo >>"$GITHUB_STEP_SUMMARY"
}

check() {
  local flags=(--out "$OUT") target name
  if [[ -n $BASE ]]; then
    git cat-file -e "$BASE" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$BASE"
    # The pull request that first adds the artifacts has nothing to be compared with.
    if git cat-file -e "$BASE:./$OUT/schema.json" 2>/dev/null; then
      target=$(mktemp -d)/target-branch
      mkdir "$target"
      for name in schema.json manifest.json; do
        git show "$BASE:./$OUT/$name" >"$target/$name"
      done
      flags+=(--against "$target")
      while read -r name; do
        [[ -z $name ]] || flags+=(--accept "$name")
      done <<<"$ACCEPT"
    else
      echo "::notice::The target branch has no $OUT/schema.json, so meanings are not compared with it."
    fi
  fi
  report check "${flags[@]}"
}

if [[ $CHECK == true ]]; then check; fi
if [[ $AUDIT == true ]]; then report audit; fi
exit "$status"
