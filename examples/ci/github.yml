# .github/workflows/schemagloss.yml
name: Schema prompt

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The repository that you get schemagloss from, and one of its releases.
      - uses: &schemagloss OWNER/schemagloss@v0.1.0

  # Refreshes the configured snapshot and profile, with a secret SCHEMAGLOSS_DB. In Settings >
  # Actions > General, allow GitHub Actions to create and approve pull requests.
  refresh:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    permissions:
      contents: write
      pull-requests: write
    # The runner must reach the database.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: *schemagloss
        with:
          check: false
          audit: false
      - name: Read the database
        env:
          SCHEMAGLOSS_DB: ${{ secrets.SCHEMAGLOSS_DB }}
        run: |
          snapshot=$(schemagloss path snapshot)
          profile=$(schemagloss path profile)
          if [ -z "$snapshot$profile" ]; then echo "No snapshot or profile is configured." >&2; exit 1; fi
          if [ -n "$snapshot" ]; then schemagloss pull --schema env:SCHEMAGLOSS_DB --out "$snapshot"; git add "$snapshot"; fi
          if [ -n "$profile" ]; then schemagloss profile --schema env:SCHEMAGLOSS_DB; git add "$profile"; fi
      - name: Open a pull request if anything changed
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          schemagloss check --format markdown > "$RUNNER_TEMP/changes.md" || [ $? -eq 1 ]
          schemagloss build
          git add "$(schemagloss path out)"
          git diff --cached --quiet && exit
          git -c user.name=schemagloss -c user.email=schemagloss@example.invalid commit -m "Refresh the schema"
          git push --force origin HEAD:refs/heads/refresh-schema
          gh pr create --head refresh-schema --title "Refresh the schema" --body-file "$RUNNER_TEMP/changes.md" ||
            gh pr edit refresh-schema --body-file "$RUNNER_TEMP/changes.md"
