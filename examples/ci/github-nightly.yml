# .github/workflows/schemagloss-nightly.yml, for a configuration with schema = "db/schema.json".
name: Refresh the schema snapshot

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  refresh:
    # The runner must reach the database.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/schemagloss@main
        with:
          check: false
          audit: false
      - run: schemagloss pull --schema env:SCHEMAGLOSS_DB --out db/schema.json
        env:
          SCHEMAGLOSS_DB: ${{ secrets.SCHEMAGLOSS_DB }}
      - name: Open a pull request if anything changed
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          schemagloss check --format markdown > "$RUNNER_TEMP/changes.md" || [ $? -eq 1 ]
          schemagloss build
          git add db/schema.json out
          git diff --cached --quiet && exit
          git -c user.name=schemagloss -c user.email=schemagloss@example.invalid commit -m "Refresh the schema"
          git push --force origin HEAD:refs/heads/refresh-schema
          gh pr create --head refresh-schema --title "Refresh the schema" --body-file "$RUNNER_TEMP/changes.md" ||
            gh pr edit refresh-schema --body-file "$RUNNER_TEMP/changes.md"
