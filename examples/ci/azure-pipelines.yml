# azure-pipelines.yml. In Azure Repos, a branch policy runs it on pull requests.
trigger: [main]
pr: [main]

schedules:
  - cron: "17 3 * * *"
    branches:
      include: [main]
    always: true

pool:
  vmImage: windows-latest

steps:
  - checkout: self
    fetchDepth: 2
    persistCredentials: true

  - pwsh: cargo install --locked --git https://github.com/OWNER/schemagloss
    displayName: Install schemagloss

  # A pull request is built as a merge, whose first parent is the target branch.
  - pwsh: |
      $target = "$env:AGENT_TEMPDIRECTORY/target"
      $against = @()
      if ($env:BUILD_REASON -eq 'PullRequest') {
        git worktree add --quiet --detach $target HEAD~1
        if (Test-Path "$target/out") { $against = '--against', "$target/out" }
      }
      schemagloss check @against
    displayName: Check
    condition: and(succeeded(), ne(variables['Build.Reason'], 'Schedule'))

  - pwsh: schemagloss audit
    displayName: Audit
    condition: and(succeededOrFailed(), ne(variables['Build.Reason'], 'Schedule'))

  # For schema = "db/schema.json", with a secret variable SchemaglossDb. The build service needs
  # leave to create and force-push the branch.
  - pwsh: |
      $PSNativeCommandUseErrorActionPreference = $true
      schemagloss pull --schema env:SCHEMAGLOSS_DB --out db/schema.json
      schemagloss build
      git add db/schema.json out
      if (git diff --cached --name-only) {
        git -c user.name=schemagloss -c user.email=schemagloss@example.invalid commit -m 'Refresh the schema'
        git push --force origin HEAD:refs/heads/refresh-schema
      }
    displayName: Refresh the snapshot
    condition: and(succeeded(), eq(variables['Build.Reason'], 'Schedule'))
    env:
      SCHEMAGLOSS_DB: $(SchemaglossDb)
